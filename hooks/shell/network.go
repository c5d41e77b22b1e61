package shell

import (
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
		a := leading(sshOptions, c.args)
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
