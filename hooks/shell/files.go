package shell

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"sdj/hooks/shell/argv"
)

const rsyncOptions = "-e --rsh -f --filter --exclude --include --exclude-from --include-from --files-from --chmod --chown --port --link-dest --log-file --out-format"

// changeFiles notes what a call visibly does to files.
func (c call) changeFiles() {
	switch c.program {
	case "rm", "grm":
		a := argv.Syntax{Abbrev: true}.Parse(c.args)
		c.changeAll(Remove, a.Operands, a.Has("-r -R --recursive") || c.sweeping)
	case "rimraf", "del-cli":
		c.changeAll(Remove, c.parse("").Operands, true)
	case "unlink", "rmdir", "trash", "trash-put":
		c.changeAll(Remove, c.parse("").Operands, false)
	case "shred":
		c.changeAll(Write, c.parse("-n -s --iterations --size --random-source").Operands, false)
	case "touch", "truncate", "mkdir", "mkfifo":
		c.changeAll(Write, c.parse("-d -t -r -s -m --date --reference --size --mode").Operands, false)
	case "vi", "vim", "nvim", "nano", "emacs", "ed", "ex":
		c.changeAll(Write, c.parse("-c -u").Operands, false)
	case "tee", "sponge":
		for _, name := range c.parse("").Operands {
			c.save(name, c.content("-"))
		}
	case "chmod", "chown", "chgrp", "chattr":
		c.changeAttributes()
	case "cp", "mv", "ln", "install":
		c.copy(c.parse("-t -S -m -o -g --target-directory --suffix --mode --owner --group"))
	case "rsync":
		c.rsync()
	case "sed", "gsed":
		a := argv.Syntax{Valued: "-e -f --expression --file", Attached: "-i"}.Parse(c.args)
		c.editInPlace(a, a.Has("-i --in-place"), a.Has("-e -f --expression --file"))
	case "awk", "gawk":
		a := c.parse("-i -f -v -F")
		c.editInPlace(a, a.Value("-i") == "inplace", a.Has("-f"))
	case "yq":
		a := c.parse("")
		c.editInPlace(a, a.Has("-i --inplace"), false)
	case "sort":
		c.changeAll(Write, c.parse("-o --output -k -t").Values("-o --output"), false)
	case "dd", "dcfldd":
		for _, arg := range c.args {
			if name, ok := strings.CutPrefix(arg, "of="); ok {
				c.change(Write, c.homeRelative(name), false)
			}
		}
	case "patch":
		c.patch()
	case "tar":
		c.tar()
	case "unzip":
		c.changeAll(Write, c.parse("-d").Values("-d"), false)
	}
}

func (f frame) homeRelative(name string) string {
	if strings.HasPrefix(name, "~/") {
		return f.tilde(name)
	}
	return name
}

func (f frame) save(name, content string) {
	f.change(Write, name, false)
	f.files[f.abs(name)] = content
}

func (c call) changeAttributes() {
	a := c.parse("")
	names := a.From(1)
	if a.Has("-x -w -r -i --reference") { // "chmod -x" has its mode among the options
		names = a.Operands
	}
	for _, name := range names {
		c.reportIf(a.Has("-x") && strings.Contains(c.abs(name), "/.git/hooks/"), ruleSkipHooks)
		if !isDevice(c.abs(name)) {
			c.change(Write, name, a.Has("-R --recursive"))
		}
	}
}

func (c call) editInPlace(a argv.Args, inPlace, scriptInOption bool) {
	names := slices.DeleteFunc(a.Operands, func(name string) bool { return name == "" }) // BSD's -i ''
	if !scriptInOption && len(names) > 0 {
		names = names[1:]
	}
	if inPlace {
		c.changeAll(Write, names, false)
	}
}

func (c call) copy(a argv.Args) {
	sources, target := a.Operands, a.Value("-t --target-directory")
	switch {
	case c.program == "install" && a.Has("-d --directory"):
		c.changeAll(Write, sources, false)
		return
	case target != "":
		target += "/"
	case len(sources) == 1 && c.program == "ln":
		target = "."
	case len(sources) < 2:
		return
	default:
		sources, target = sources[:len(sources)-1], sources[len(sources)-1]
	}
	intoDir := !a.Has("-T --no-target-directory") && (len(sources) > 1 || c.isDir(target))
	moves := c.program == "mv"
	for _, source := range sources {
		destination := target
		if intoDir {
			destination += "/" + path.Base(source)
		}
		if moves {
			c.change(Move, source, true)
		}
		c.change(Write, destination, moves || a.Has("-r -R -a --recursive --archive"))
		c.files[c.abs(destination)] = c.content(source)
	}
}

func (f frame) isDir(name string) bool {
	full := f.abs(name)
	if strings.HasSuffix(name, "/") || full == f.cwd() || full == f.ctx.Home || slices.Contains(f.ctx.TempDirs, full) {
		return true
	}
	info, err := f.stat(full)
	return err == nil && info.IsDir()
}

// diskCost is the work counted for a look at the file system.
const diskCost = 1024

func (f frame) stat(full string) (os.FileInfo, error) {
	f.spend(diskCost)
	return os.Stat(full)
}

func (c call) rsync() {
	a := c.parse(rsyncOptions)
	if len(a.Operands) < 2 || a.Has("-n --dry-run") || slices.ContainsFunc(a.Operands, isRemote) {
		return
	}
	last := len(a.Operands) - 1
	for _, source := range a.Operands[:last] {
		target := a.Operand(last)
		if !strings.HasSuffix(source, "/") && c.isDir(target) {
			target += "/" + path.Base(source)
		}
		c.change(Write, target, a.Has("-a -r --archive --recursive"))
		if a.Has("--delete --delete-before --delete-after --delete-during --delete-excluded") {
			c.change(Remove, target+"/*", true)
		}
	}
}

func (c call) patch() {
	a := c.parse("-p -i -o -d -r --input --output --directory --strip")
	f := c.in(a.Value("-d --directory"))
	switch name := cmp.Or(a.Value("-o --output"), a.Operand(0)); {
	case a.Has("--dry-run"):
	case name != "":
		f.change(Write, name, false)
	default:
		f.applyDiff(c.content(cmp.Or(a.Value("-i --input"), "-")), a.Value("-p --strip") != "0")
	}
}

// applyDiff notes the files in the headers of a unified diff.
func (f frame) applyDiff(diff string, prefixed bool) {
	previous := ""
	for line := range strings.Lines(diff) {
		if strings.HasPrefix(previous, "--- ") && strings.HasPrefix(line, "+++ ") {
			kind, header := Write, line
			if strings.HasPrefix(line, "+++ /dev/null") {
				kind, header = Remove, previous
			}
			name, _, _ := strings.Cut(strings.TrimSpace(header[4:]), "\t")
			if _, rest, ok := strings.Cut(name, "/"); ok && prefixed {
				name = rest
			}
			f.change(kind, name, false)
		}
		previous = line
	}
}

func (c call) tar() {
	if len(c.args) > 0 && !strings.HasPrefix(c.args[0], "-") {
		c.args = append([]string{"-" + c.args[0]}, c.args[1:]...)
	}
	a := c.parse("-f -C --file --directory")
	if name := a.Value("-f --file"); a.Has("-c -r --create") && name != "-" {
		c.change(Write, name, false)
	} else if a.Has("-x --extract") {
		c.change(Write, a.Value("-C --directory"), false)
	}
}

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
