package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"sdj/hooks/shell/argv"
)

func (c call) checkGitHub() {
	a := c.parse("-R --repo -X --method -f -F --field --raw-field -H --header -q --jq --input -t --template --hostname -p --preview --cache -b --body --subject")
	switch a.Operand(0) + " " + a.Operand(1) {
	case "pr merge":
		c.reportIf(!a.Has("--disable-auto -h"), rulePRMerge)
	case "pr update-branch":
		c.reportIf(!a.Has("--rebase -h"), ruleMergeMain)
	case "repo sync":
		c.reportIf(a.Has("--force") && len(a.Operands) > 2, ruleForcePush)
		c.reportIf(a.Has("--force") && len(a.Operands) == 2, ruleHardReset)
	case "auth setup-git":
		c.checkGlobalConfig()
	case "codespace ssh", "cs ssh":
		c.report(ruleRemoteShell)
	}
	if a.Operand(0) == "co" || a.Operand(0) == "pr" && argv.Set("checkout co").Has(a.Operand(1)) {
		c.run([]string{"git", "switch", unknown})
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
		c.reportIf(strings.Contains(url, "/pulls/") && path.Base(url) == "update-branch", ruleMergeMain)
		c.reportIf(strings.Contains(url, "/git/refs/sdj/"), ruleLedgerWrite)
		c.reportIf(strings.Contains(url, "/git/refs/") && slices.Contains(body, "force=true"), ruleForcePush)
	}
}
