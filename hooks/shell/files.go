package shell

import (
	"cmp"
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
		c.change(removal(a.Has("-r -R --recursive") || c.sweeping), a.Operands...)
	case "rimraf", "del-cli":
		c.change(removedTree, c.parse("").Operands...)
	case "unlink", "rmdir", "trash", "trash-put":
		c.change(removed, c.parse("").Operands...)
	case "shred":
		c.change(written, c.parse("-n -s --iterations --size --random-source").Operands...)
	case "touch", "truncate", "mkdir", "mkfifo":
		c.change(written, c.parse("-d -t -r -s -m --date --reference --size --mode").Operands...)
	case "vi", "vim", "nvim", "nano", "emacs", "ed", "ex":
		c.change(written, c.parse("-c -u").Operands...)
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
		c.change(written, c.parse("-o --output -k -t").Values("-o --output")...)
	case "dd", "dcfldd":
		for _, arg := range c.args {
			if name, ok := strings.CutPrefix(arg, "of="); ok {
				c.change(written, c.homeRelative(name))
			}
		}
	case "npm", "pnpm", "yarn", "bun":
		c.changeManifest()
	case "patch":
		c.patch()
	case "tar":
		c.tar()
	case "unzip":
		c.change(written, c.parse("-d").Values("-d")...)
	}
}

func (f frame) homeRelative(name string) string {
	if strings.HasPrefix(name, "~/") {
		return f.tilde(name)
	}
	return name
}

func (f frame) save(name, content string) {
	f.change(written, name)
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
			c.change(written, name)
		}
	}
}

func (c call) editInPlace(a argv.Args, inPlace, scriptInOption bool) {
	names := slices.DeleteFunc(a.Operands, func(name string) bool { return name == "" }) // BSD's -i ''
	if !scriptInOption && len(names) > 0 {
		names = names[1:]
	}
	if inPlace {
		c.change(written, names...)
	}
}

func (c call) copy(a argv.Args) {
	sources, target := a.Operands, a.Value("-t --target-directory")
	switch {
	case c.program == "install" && a.Has("-d --directory"):
		c.change(written, sources...)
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
	for _, source := range sources {
		destination := target
		if intoDir {
			destination += "/" + path.Base(source)
		}
		if c.program == "mv" {
			c.change(moved, source)
		}
		c.change(written, destination)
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
		c.change(written, target)
		if a.Has("--delete --delete-before --delete-after --delete-during --delete-excluded") {
			c.change(removedTree, target+"/*")
		}
	}
}

// changeManifest covers the commands by which a package manager rewrites package.json.
func (c call) changeManifest() {
	a := c.parse("-C --prefix --dir --cwd -w --workspace -F --filter --omit --include --registry --cache --loglevel --reporter --store-dir --cache-folder")
	verb, rest := a.Operand(0), a.From(1)
	saves := argv.Set("install i add uninstall un remove rm").Has(verb) && len(rest) > 0 && !slices.ContainsFunc(rest, isOptionValue)
	if (saves || verb == "pkg" && argv.Set("set delete").Has(a.Operand(1))) && !a.Has("-g --global --no-save --dry-run") {
		c.in(a.Value("-C --prefix --dir --cwd")).change(written, "package.json")
	}
}

// isOptionValue tells what belongs to an option that is not in the list from the name of a package.
func isOptionValue(word string) bool {
	return word == "true" || word == "false" || strings.Trim(word, "0123456789") == ""
}

func (c call) patch() {
	a := c.parse("-p -i -o -d -r --input --output --directory --strip")
	f := c.in(a.Value("-d --directory"))
	switch name := cmp.Or(a.Value("-o --output"), a.Operand(0)); {
	case a.Has("--dry-run"):
	case name != "":
		f.change(written, name)
	default:
		f.applyDiff(c.content(cmp.Or(a.Value("-i --input"), "-")), a.Value("-p --strip") != "0")
	}
}

// applyDiff notes the files in the headers of a unified diff.
func (f frame) applyDiff(diff string, prefixed bool) {
	previous := ""
	for line := range strings.Lines(diff) {
		if strings.HasPrefix(previous, "--- ") && strings.HasPrefix(line, "+++ ") {
			how, header := written, line
			if strings.HasPrefix(line, "+++ /dev/null") {
				how, header = removed, previous
			}
			name, _, _ := strings.Cut(strings.TrimSpace(header[4:]), "\t")
			if _, rest, ok := strings.Cut(name, "/"); ok && prefixed {
				name = rest
			}
			f.change(how, name)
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
		c.change(written, name)
	} else if a.Has("-x --extract") {
		c.change(written, a.Value("-C --directory"))
	}
}
