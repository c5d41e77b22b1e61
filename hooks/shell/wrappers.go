package shell

import (
	"cmp"
	"slices"
	"strings"

	"sdj/gitcore"
	"sdj/hooks/shell/argv"
)

// wrapper is a program that runs the command in its arguments.
type wrapper struct {
	names     argv.Set
	verbs     argv.Set // the subcommands that wrap, if not all do
	valued    argv.Set
	skip      int      // operands before the command
	chdir     argv.Set // options that name its directory
	script    argv.Set // options that hold shell source
	inert     argv.Set // options with which nothing runs
	shell     argv.Set // options that start a shell if there is no command
	joins     bool     // the operands are joined and given to a shell
	container bool
}

const containerOptions = "-e --env --env-file -u --user -w --workdir -v --volume -p --publish --name --network --net --entrypoint " +
	"--mount --platform -l --label -m --memory --cpus --add-host -h --hostname --restart --link --device --cap-add --cap-drop " +
	"--security-opt --tmpfs --ulimit --pull --gpus --index --volumes-from --shm-size --dns --pid --ipc --userns --group-add " +
	"-f --file --project-name --project-directory --profile -H --host -c --context"

var wrappers = [...]wrapper{
	{names: "sudo doas", valued: "-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir", chdir: "-D --chdir", inert: "-l --list -v -K -V", shell: "-s -i --shell --login"},
	{names: "env", valued: "-u -C -S -P --unset --chdir --split-string", chdir: "-C --chdir", script: "-S --split-string"},
	{names: "command", inert: "-v -V"},
	{names: "builtin nohup setsid busybox unbuffer chronic caffeinate pkexec fakeroot noglob cross-env proxychains proxychains4 torsocks"},
	{names: "exec", valued: "-a"},
	{names: "time", valued: "-f -o --format --output"},
	{names: "timeout gtimeout", valued: "-k -s --kill-after --signal", skip: 1},
	{names: "nice ionice", valued: "-n -c --adjustment --class --classdata"},
	{names: "stdbuf", valued: "-i -o -e"},
	{names: "taskset chrt chroot gosu su-exec", skip: 1},
	{names: "flock", valued: "-w -E -c --timeout --command", skip: 1, script: "-c --command"},
	{names: "strace ltrace", valued: "-e -o -p -s -u"},
	{names: "sshpass", valued: "-p -f -d -P"},
	{names: "dotenv", valued: "-e -v -f"},
	{names: "xvfb-run", valued: "-s -n --server-args"},
	{names: "watch", valued: "-n --interval", joins: true},
	{names: "su runuser", valued: "-c --command -s --shell -u -g", script: "-c --command"},
	{names: "script nix-shell", valued: "-c --command --run", script: "-c --command --run"},
	{names: "npx bunx pnpx uvx", valued: "-p --package -c --call --from --with --python", script: "-c --call"},
	{names: "npm pnpm yarn bun", verbs: "exec dlx x", valued: "-p --package -c --call -C --dir --prefix --cwd --filter -F -w --workspace", chdir: "-C --dir --cwd", script: "-c --call"},
	{names: "uv poetry pipenv pipx pdm hatch rye conda mamba micromamba pixi", verbs: "run", valued: "--with --python -p --project --directory --extra --group --env-file --package -n --name --spec", chdir: "--directory"},
	{names: "bundle asdf rbenv pyenv", verbs: "exec"},
	{names: "direnv mise aws-vault", verbs: "exec x", skip: 1},
	{names: "op doppler", verbs: "run", valued: "--env-file -p -c"},
	{names: "tmux", verbs: "new new-session new-window split-window", valued: "-s -n -t -c -e -x -y -L -S", joins: true},
	{names: "screen", valued: "-S -c -p", inert: "-r -X"},
	{names: "docker podman nerdctl docker-compose podman-compose", verbs: "exec run", valued: containerOptions, skip: 1, container: true},
	{names: "kubectl oc", verbs: "exec run", valued: "-n --namespace -c --container --context --kubeconfig --image --env --restart", skip: 1, container: true},
}

// unwrap follows the command inside a wrapper, if the call is one.
func (c call) unwrap() (out string, ok bool) {
	switch c.program {
	case "eval":
		return c.script(strings.Join(c.args, " ")), true
	case "trap":
		if a := leading("", c.args); len(a.Operands) > 1 {
			c.subshell().script(a.Operand(0))
		}
		return "", true
	case "xargs":
		return c.xargs(), true
	case "parallel":
		return c.parallel(), true
	case "find", "gfind":
		return c.find(), true
	case "fd", "fdfind":
		return c.fd(), true
	case "pnpm", "yarn": // these also run a package's program by its bare name
		if len(c.args) > 0 && argv.Set("rimraf lt localtunnel ngrok").Has(c.args[0]) {
			return c.run(c.args), true
		}
	}
	for i := range wrappers {
		if wrappers[i].names.Has(c.program) {
			return c.wrapped(&wrappers[i])
		}
	}
	return "", false
}

func (c call) wrapped(w *wrapper) (out string, ok bool) {
	a := leading(w.valued, c.args)
	if w.container && argv.Set("compose container").Has(a.Operand(0)) {
		a = leading(w.valued, a.From(1))
	}
	dir := a.Value(w.chdir)
	if w.verbs != "" {
		if !w.verbs.Has(a.Operand(0)) {
			return "", false
		}
		a = leading(w.valued, a.From(1))
	}
	if a.Has(w.inert) || a.Has("--help") {
		return strings.Join(a.Operands, "\n"), true
	}
	f := c.frame
	if c.program != "command" && c.program != "builtin" {
		f = f.in(cmp.Or(a.Value(w.chdir), dir))
	}
	if argv.Set("su runuser script nix-shell").Has(c.program) && !a.Has("-u") {
		a = c.parse(w.valued)
		a.Operands = nil
	}
	if a.Has(w.script) {
		return f.script(a.Value(w.script) + " " + Quote(a.From(w.skip))), true
	}
	words := a.From(w.skip)
	if w.skip > 0 && len(words) > 0 && strings.HasPrefix(words[0], "-") && !a.Has("--entrypoint") {
		after := leading(w.valued, words)
		if after.Has(w.script) {
			return f.script(after.Value(w.script)), true
		}
		words = after.Operands
	}
	if w.container {
		f, words = f.enterContainer(a, words)
	}
	if c.program == "env" {
		for _, name := range a.Values("-u --unset") {
			f.scope.put(name, variable{})
		}
	}
	if c.program == "uv" && len(words) > 0 && (words[0] == "-" || strings.HasSuffix(words[0], ".py")) { // a script, not a program
		f.reportIf(isURL(words[0]), rulePipeToShell)
		words = append([]string{"python"}, words...)
	}
	words = f.exportAssignments(words)
	switch {
	case len(words) == 0 && (a.Has(w.shell) || c.program == "su"):
		return f.run([]string{"sh"}), true
	case w.joins:
		return f.script(strings.Join(words, " ")), true
	}
	return f.run(words), true
}

func (f frame) enterContainer(a argv.Args, words []string) (frame, []string) {
	f.container = true
	f.scope.set("PWD", cmp.Or(a.Value("-w --workdir"), unknown))
	f.exportAssignments(a.Values("-e --env"))
	if entry := a.Value("--entrypoint"); entry != "" {
		return f, append([]string{entry}, words...)
	}
	if image := programName(a.Operand(0)); strings.Contains(a.Operand(0), "/") {
		image, _, _ = strings.Cut(image, ":")
		f.reportIf(opensTunnel(image, append(slices.Clone(a.From(1)), "--")), ruleTunnel)
	}
	return f, words
}

func (f frame) exportAssignments(words []string) []string {
	for ; len(words) > 0; words = words[1:] {
		name, value, ok := strings.Cut(words[0], "=")
		if !ok && words[0] != "-" {
			break
		}
		f.scope.export(name, value)
	}
	return words
}

// Quote makes shell source of words.
func Quote(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = gitcore.ShellWord(word)
	}
	return strings.Join(quoted, " ")
}

func (f frame) replaced(words []string, placeholder, item string) []string {
	out := make([]string, len(words))
	for i, word := range words {
		f.spend(len(word) + strings.Count(word, placeholder)*len(item))
		out[i] = strings.ReplaceAll(word, placeholder, item)
	}
	return out
}

// runEach runs a command once for each item, which takes the placeholder's place.
func (f frame) runEach(words []string, placeholder string, items []string) string {
	var out strings.Builder
	f.stdin = ""
	for _, item := range items {
		out.WriteString(f.subshell().run(f.replaced(words, placeholder, item)))
	}
	return out.String()
}

func (c call) xargs() string {
	a := argv.Syntax{Valued: "-I -J -n -P -L -d -E -s -a --max-args --max-procs --delimiter --arg-file", Attached: "-i -l -e", Leading: true}.Parse(c.args)
	input := cmp.Or(strings.TrimSpace(c.content(cmp.Or(a.Value("-a --arg-file"), "-"))), unknown)
	if len(a.Operands) == 0 {
		return input
	}
	if replace := argv.Set("-I -J -i --replace"); a.Has(replace) {
		return c.runEach(a.Operands, cmp.Or(a.Value(replace), "{}"), lines(input))
	}
	if a.Value("-n --max-args") == "1" {
		return c.runEach(append(a.Operands, "{}"), "{}", strings.Fields(input))
	}
	c.stdin = ""
	return c.subshell().run(append(a.Operands, strings.Fields(input)...))
}

func (c call) parallel() string {
	a := leading("-j --jobs -n -N -I -a --delay --timeout --halt --joblog --colsep -S --sshlogin", c.args)
	if a.Has("--dry-run") {
		return unknown
	}
	c.reportIf(a.Has("-S --sshlogin"), ruleRemoteShell)
	words, items := a.Operands, lines(cmp.Or(c.content("-"), unknown))
	if i := slices.Index(words, ":::"); i >= 0 {
		words, items = words[:i], words[i+1:]
	}
	source, placeholder := strings.Join(words, " "), cmp.Or(a.Value("-I"), "{}")
	if !strings.Contains(source, placeholder) {
		source += " " + placeholder
	}
	return c.runEach([]string{"sh", "-c", source}, placeholder, items)
}
