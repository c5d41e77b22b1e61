package hooks

import (
	"os"
	"regexp"
	"runtime"
	"slices"
	"time"

	"github.com/pkg/browser"

	"sdj/hooks/shell"
)

// openerPatience bounds the wait for xdg-open, which may last as long as the browser.
const openerPatience = time.Second

// openPullRequest holds HOOK-007.
func (p *Project) openPullRequest(c *call, analysis shell.Analysis) {
	if !slices.ContainsFunc(analysis.Commands, createsPullRequest) || !p.Settings().OpenPR || !userIsWatching() {
		return
	}
	address := c.newPullRequest()
	if address == "" {
		return
	}
	browser.Stdout, browser.Stderr = nil, nil // ours belong to the agent CLI
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = browser.OpenURL(address) // a missing browser is nothing that the agent could mend
	}()
	select {
	case <-done:
	case <-time.After(openerPatience):
	}
}

func createsPullRequest(c shell.Command) bool {
	i := slices.Index(c.Args, "pr")
	if c.Program != "gh" || i < 0 {
		return false
	}
	rest := c.Args[i+1:]
	if len(rest) > 2 && (rest[0] == "-R" || rest[0] == "--repo") {
		rest = rest[2:]
	}
	return len(rest) > 0 && (rest[0] == "create" || rest[0] == "new") && !slices.Contains(rest, "--dry-run")
}

func userIsWatching() bool {
	switch ci := os.Getenv("CI"); {
	case underRunner() || ci != "" && ci != "false" && ci != "0":
		return false
	case runtime.GOOS == "darwin":
		return os.Getenv("SSH_CONNECTION") == ""
	}
	return os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != ""
}

// newPullRequest is the address that gh printed, if it succeeded. Some CLIs
// give the exit status only as text and codex gives none, so gh's own refusal,
// which names the existing pull request, counts as a failure too.
func (c *call) newPullRequest() string {
	output := c.response.Str + first(c.response, "stdout", "llmContent", "textResultForLlm", "output").Str +
		first(c.payload, "tool_result.text_result_for_llm").Str
	failed := regexp.MustCompile(`(?i)exit(?:ed with)? code:? -?[1-9]|a pull request for branch .* already exists`)
	if first(c.response, "exit_code", "exitCode", "metadata.exit").Int() != 0 || c.response.Get("interrupted").Bool() ||
		c.response.Get("resultType").Str == "failure" || failed.MatchString(output) {
		return ""
	}
	found := regexp.MustCompile(`(?m)^(?:Output: )?(https://\w[\w.:-]*/[\w.-]+/[\w.-]+/pull/\d+)\s*$`).FindAllStringSubmatch(output, -1)
	if found == nil {
		return ""
	}
	return found[len(found)-1][1]
}
