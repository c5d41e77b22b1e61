package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"sdj/hooks/shell/argv"
)

const (
	sshOptions  = "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w -B"
	curlOptions = "-o --output --output-dir -H --header -d --data --data-raw --data-binary --json -X --request -u --user -A --user-agent " +
		"-w --write-out -m --max-time -F --form -T -e -b -c -x -K -D -r --retry --proto --connect-timeout --url"
)

func (c call) checkNetwork() {
	switch c.program {
	case "ssh", "autossh", "slogin":
		a := leading(sshOptions+" -M", c.args)
		if c.program == "ssh" {
			a = leading(sshOptions, c.args)
		}
		c.reportIf(slices.ContainsFunc(c.args, isTunnelHost), ruleTunnel)
		c.reportIf(len(a.Operands) > 0 && !a.Has("-G -V -Q"), ruleRemoteShell)
	case "sftp", "mosh", "ssh-copy-id", "sshfs", "rsh", "rlogin", "pssh", "parallel-ssh":
		c.reportIf(len(c.parse("").Operands) > 0, ruleRemoteShell)
	case "scp":
		operands := c.parse("-c -F -i -J -l -o -P -S").Operands
		c.reportIf(slices.ContainsFunc(operands, isRemote) || slices.ContainsFunc(operands, startsUnknown), ruleRemoteShell)
	case "rsync":
		c.reportIf(slices.ContainsFunc(c.parse(rsyncOptions).Operands, isRemote), ruleRemoteShell)
	case "gcloud", "az", "fly", "flyctl", "tailscale", "doctl":
		operands := c.parse("").Operands
		c.reportIf(slices.ContainsFunc(operands[:min(3, len(operands))], argv.Set("ssh scp").Has), ruleRemoteShell)
	case "gh":
		c.checkGitHub()
	case "glab":
		a := c.parse("-R --repo")
		c.reportIf(a.Operand(0) == "mr" && argv.Set("merge accept").Has(a.Operand(1)), rulePRMerge)
	case "curl":
		a := c.parse(curlOptions)
		c.checkAPI(a.Value("-X --request"), append(a.Operands, a.Values("--url")...), a.Values("-d --data --data-raw --json"))
	case "lefthook", "pre-commit", "husky":
		c.reportIf(c.parse("").Operand(0) == "uninstall", ruleSkipHooks)
	}
	c.reportIf(opensTunnel(c.program, c.args), ruleTunnel)
}

// isRemote reports whether an operand has the form host:path.
func isRemote(operand string) bool {
	host, _, ok := strings.Cut(operand, ":")
	return ok && host != "" && !strings.Contains(host, "/")
}

func isURL(word string) bool {
	return strings.HasPrefix(word, "https://") || strings.HasPrefix(word, "http://")
}

func isTunnelHost(word string) bool {
	host := word[strings.LastIndexByte(word, '@')+1:]
	return argv.Set("serveo.net localhost.run ssh.localhost.run srv.us tuns.sh").Has(host) ||
		strings.HasSuffix(host, "pinggy.io") || strings.HasSuffix(host, ".ngrok-agent.com")
}

// tunnels are programs that publish a local port, with the subcommands that do so if not all do.
var tunnels = [...]struct{ names, verbs argv.Set }{
	{"lt localtunnel tunnelmole tmole frpc pagekite pagekite.py tunnelto pinggy sshuttle tmate", ""},
	{"ngrok", "http tcp tls start tunnel service"},
	{"bore", "local"},
	{"chisel", "client server"},
	{"zrok expose", "share"},
	{"tailscale", "funnel"},
	{"devtunnel upterm", "host"},
	{"code code-insiders loclx untun", "tunnel"},
	{"loophole jprq telebit inlets", "http tcp path client"},
}

func opensTunnel(program string, args []string) bool {
	parse := func() argv.Args {
		return argv.Syntax{Valued: "--config --log --authtoken --url --loglevel --logfile --token --metrics --origincert --protocol"}.Parse(args)
	}
	if program == "cloudflared" {
		a := parse()
		switch a.Operand(0) {
		case "", "tunnel":
			return !a.Has("-h") && (a.Has("--url --hello-world") || a.Operand(1) == "run")
		case "service":
			return a.Operand(1) == "install"
		}
		return a.Operand(0) == "access" && argv.Set("tcp ssh rdp").Has(a.Operand(1))
	}
	for _, t := range tunnels {
		if t.names.Has(program) {
			a := parse()
			asksOnly := slices.ContainsFunc(a.Operands, argv.Set("status reset off help version verify stop").Has) ||
				len(args) > 0 && argv.Set("-h -v").Has(args[len(args)-1])
			return !asksOnly && (t.verbs == "" || t.verbs.Has(a.Operand(0)) || startsUnknown(a.Operand(0)))
		}
	}
	return false
}

func (c call) checkGitHub() {
	a := c.parse("-R --repo -X --method -f -F --field --raw-field -H --header -q --jq --input -t --template --hostname -b --body --subject")
	switch a.Operand(0) + " " + a.Operand(1) {
	case "pr merge":
		c.reportIf(!a.Has("--disable-auto -h"), rulePRMerge)
	case "repo sync":
		c.reportIf(a.Has("--force") && len(a.Operands) > 2, ruleForcePush)
	case "codespace ssh", "cs ssh":
		c.report(ruleRemoteShell)
	}
	if a.Operand(0) == "api" {
		body := a.Values("-f -F --field --raw-field")
		if a.Has("--input") || slices.Contains(body, "query=@-") {
			body = append(body, c.content(cmp.Or(a.Value("--input"), "-")))
		}
		c.checkAPI(a.Value("-X --method"), a.From(1), body)
	}
}

// checkAPI holds a request to GitHub's API against the rules.
func (c call) checkAPI(method string, urls, body []string) {
	method = strings.ToUpper(method)
	if method == "GET" || method == "HEAD" || method == "" && len(body) == 0 {
		return
	}
	text := strings.Join(body, "\n")
	mutates := strings.Contains(text, "mutation") && containsAny(text, "mergePullRequest", "enablePullRequestAutoMerge", "enqueuePullRequest")
	for _, url := range urls {
		url, _, _ = strings.Cut(url, "?")
		merges := strings.Contains(url, "/pulls/") && path.Base(url) == "merge"
		c.reportIf(merges || mutates && path.Base(url) == "graphql", rulePRMerge)
		c.reportIf(strings.Contains(url, "/git/refs/sdj/"), ruleLedgerWrite)
		c.reportIf(strings.Contains(url, "/git/refs/") && slices.Contains(body, "force=true"), ruleForcePush)
	}
}

// fetch notes where a download lands, and gives what goes to standard output.
func (c call) fetch() string {
	var files, urls []string
	var dir string
	switch c.program {
	case "curl":
		a := c.parse(curlOptions)
		files, dir = a.Values("-o --output"), a.Value("--output-dir")
		if a.Has("-O --remote-name --remote-name-all") {
			urls = append(a.Operands, a.Values("--url")...)
		}
	case "wget", "wget2":
		a := c.parse("-O --output-document -P --directory-prefix -o -t -T -U --header")
		if files = a.Values("-O --output-document"); len(files) == 0 && !a.Has("--spider") {
			urls, dir = a.Operands, a.Value("-P --directory-prefix")
		}
	default:
		files = c.parse("-o --output").Values("-o --output")
	}
	for _, url := range urls {
		url, _, _ = strings.Cut(url, "?")
		files = append(files, path.Base(url))
	}
	if len(files) == 0 || slices.ContainsFunc(files, argv.Set("- /dev/stdout").Has) {
		return download
	}
	for _, name := range files {
		c.save(path.Join(dir, name), download)
	}
	return ""
}
