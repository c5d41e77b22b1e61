package shell

import (
	"slices"
	"strings"

	"sdj/hooks/shell/argv"
)

// checkDisks covers the tools that write to the device they are given.
func (c call) checkDisks() {
	const (
		formatters argv.Set = "mkfs mke2fs mkswap mkdosfs mkntfs newfs blkdiscard pvcreate"
		editors    argv.Set = "fdisk sfdisk cfdisk gdisk sgdisk parted"
	)
	name, _, _ := strings.Cut(c.program, ".")
	if !(formatters + " " + editors + " wipefs cryptsetup badblocks diskutil ddrescue").Has(name) {
		return
	}
	a := c.parse("")
	writes, targets := true, a.Operands
	switch {
	case editors.Has(name):
		writes = !a.Has("-l --list -p --print -d --dump -J") && !slices.Contains(targets, "print") || name == "sgdisk" && a.Has("-d -Z -n") || slices.Contains(targets, "mklabel")
	case name == "wipefs":
		writes = a.Has("-a --all -o --offset") && !a.Has("-n --no-act")
	case name == "cryptsetup":
		writes = argv.Set("luksFormat luksErase erase reencrypt").Has(a.Operand(0))
	case name == "badblocks":
		writes = a.Has("-w")
	case name == "ddrescue":
		targets = a.From(1)
	case name == "diskutil":
		c.reportIf(argv.Set("erasedisk erasevolume zerodisk partitiondisk secureerase").Has(strings.ToLower(a.Operand(0))), ruleDeviceWrite)
		return
	}
	c.reportIf(writes && slices.ContainsFunc(targets, func(name string) bool { return isDevice(c.abs(name)) }), ruleDeviceWrite)
}
