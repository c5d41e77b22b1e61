package protect

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A launcher is a program that runs a script or another command named in its arguments.
type launcher struct {
	valued   string // options whose value is the next word
	noScript string // options after which the operands are data
	skip     int    // operands before the command
	wraps    bool   // the operands are a command
}

func launcherFor(program string) (launcher, bool) {
	switch strings.TrimRight(program, "0123456789.") {
	case "sh", "bash", "zsh", "dash", "ksh", "source", "": // "" is what is left of "."
		return launcher{valued: "-o +o -O -eo -euo -euxo -exo --rcfile", noScript: "-n -s"}, true
	case "python", "pypy":
		return launcher{valued: "-W -X", noScript: "-m -c"}, true
	case "node", "tsx", "ts-node", "zx", "bun", "deno":
		return launcher{valued: "-r --require --import --loader --env-file --config", noScript: "-e --eval -p --print -c --check --test"}, true
	case "ruby", "perl", "php", "lua", "Rscript", "pwsh", "tclsh":
		return launcher{valued: "-I -r -d", noScript: "-e -E -c -l -Command"}, true
	case "env", "cross-env":
		return launcher{valued: "-u --unset -C --chdir", wraps: true}, true
	case "timeout", "flock":
		return launcher{valued: "-s --signal -k --kill-after -w", skip: 1, wraps: true}, true
	case "nice", "nohup", "time", "exec", "command", "sudo", "stdbuf", "setsid", "xvfb-run", "npx":
		return launcher{valued: "-n -u -s --package", wraps: true}, true
	}
	return launcher{}, false
}

// scriptsOf returns the files that argv, run in dir, executes. Files that it
// merely reads, the tests among them, are what agents are there to change.
func scriptsOf(dir string, argv []string) []string {
	for len(argv) > 0 && isAssignment(argv[0]) {
		argv = argv[1:]
	}
	if len(argv) == 0 {
		return nil
	}
	var scripts []string
	if strings.Contains(argv[0], "/") {
		scripts = append(scripts, resolve(dir, argv[0]))
	}
	return append(scripts, scriptsInArgs(dir, path.Base(argv[0]), argv[1:])...)
}

func scriptsInArgs(dir, program string, args []string) []string {
	subcommand := ""
	if len(args) > 0 {
		subcommand = program + " " + args[0]
	}
	switch subcommand {
	case "uv run", "poetry run", "pipenv run", "pdm run", "bundle exec", "pnpm exec", "npm exec", "yarn exec":
		command := launcher{valued: "--with --python --group --extra --project", noScript: "-m"}.operands(args[1:])
		return append(scriptsOf(dir, command), withSuffix(dir, command, ".py")...)
	case "go run":
		return withSuffix(dir, launcher{valued: "-tags -ldflags -modfile"}.operands(args[1:]), ".go")
	case "deno run", "bun run":
		args = args[1:]
	}
	if program == "make" || program == "gmake" {
		return makefiles(dir, args)
	}
	l, known := launcherFor(program)
	operands := l.operands(args)
	if !known || len(operands) == 0 {
		return nil
	}
	options := args[:len(args)-len(operands)]
	switch {
	case l.wraps:
		return scriptsOf(changeDir(dir, optionValues(options, "-C", "--chdir")), operands)
	case strings.HasSuffix(program, "sh") && slices.ContainsFunc(options, isCommandFlag):
		return scriptsInShell(dir, operands[0])
	case (program == "bun" || program == "deno") && path.Ext(operands[0]) == "": // a subcommand
		return nil
	}
	script := resolve(dir, operands[0])
	if program == "node" && path.Ext(script) == "" { // node completes the name as require does
		return []string{script, script + ".js", script + "/index.js"}
	}
	return []string{script}
}

// operands drops the launcher's own options.
func (l launcher) operands(args []string) []string {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case slices.Contains(strings.Fields(l.noScript), arg):
			return nil
		case slices.Contains(strings.Fields(l.valued), arg):
			i++
		case !strings.HasPrefix(arg, "-"):
			return args[min(i+l.skip, len(args)):]
		}
	}
	return nil
}

// scriptsInShell looks at every simple command of a shell program. A cd may or
// may not apply to what follows it, so each directory entered so far is tried.
func scriptsInShell(dir, source string) []string {
	file, err := syntax.NewParser().Parse(strings.NewReader(source), "")
	if err != nil {
		return nil // the shell will refuse it too
	}
	var scripts []string
	dirs := []string{dir}
	for node := range syntax.Preorder(file) {
		call, ok := node.(*syntax.CallExpr)
		if !ok {
			continue
		}
		argv := make([]string, len(call.Args))
		for i, word := range call.Args {
			argv[i] = wordText(word.Parts)
		}
		if len(argv) == 2 && argv[0] == "cd" {
			dirs = append(dirs, resolve(dirs[len(dirs)-1], argv[1]), resolve(dir, argv[1]))
		}
		for _, from := range dirs {
			scripts = append(scripts, scriptsOf(from, argv)...)
		}
	}
	return scripts
}

// wordText removes quotes. An expansion becomes ".", which is right for $PWD
// and $(git rev-parse --show-toplevel), and names no file otherwise.
func wordText(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(strings.ReplaceAll(part.Value, `\`, ""))
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(wordText(part.Parts))
		default:
			text.WriteString(".")
		}
	}
	return text.String()
}

// makefiles includes the default names that do not exist yet: make prefers a new GNUmakefile.
func makefiles(dir string, args []string) []string {
	dir = changeDir(dir, optionValues(args, "-C", "--directory"))
	names := append(optionValues(args, "-f", "--file"), optionValues(args, "-f", "--makefile")...)
	if len(names) == 0 {
		names = []string{"GNUmakefile", "Makefile"}
	}
	for i, name := range names {
		names[i] = resolve(dir, name)
	}
	return names
}

// optionValues understands -C dir, -Cdir, --directory dir and --directory=dir.
func optionValues(args []string, short, long string) []string {
	var values []string
	for i, arg := range args {
		if arg == short || arg == long {
			values = append(values, args[i+1:min(i+2, len(args))]...)
		} else if value, ok := strings.CutPrefix(arg, long+"="); ok {
			values = append(values, value)
		} else if value, ok := strings.CutPrefix(arg, short); ok {
			values = append(values, value)
		}
	}
	return values
}

// withSuffix resolves the leading words that end in suffix.
func withSuffix(dir string, words []string, suffix string) []string {
	var files []string
	for _, word := range words {
		if !strings.HasSuffix(word, suffix) {
			break
		}
		files = append(files, resolve(dir, word))
	}
	return files
}

func changeDir(dir string, steps []string) string {
	for _, step := range steps {
		dir = resolve(dir, step)
	}
	return dir
}

func resolve(dir, name string) string {
	if path.IsAbs(name) {
		return name
	}
	return path.Join(dir, name)
}

func isAssignment(word string) bool {
	name, _, found := strings.Cut(word, "=")
	return found && syntax.ValidName(name)
}

// isCommandFlag recognises -c, also in a cluster such as -ec.
func isCommandFlag(option string) bool {
	return strings.HasPrefix(option, "-") && !strings.HasPrefix(option, "--") && strings.Contains(option, "c")
}
