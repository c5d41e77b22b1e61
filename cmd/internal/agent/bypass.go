package agent

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"sdj/cmd/internal/config"
	"sdj/gitcore"
)

// bypassFlag matches the ways in which agent CLIs are told to ask no permission.
var bypassFlag = pattern(`--(?:allow-)?dangerously-[\w-]+|--yolo\b|--approval-?mode[= ]yolo|--allow-all[\w-]*|danger-full-access|bypassPermissions|` +
	copilotAllowAll + `=(?:true|1|y|on)`)

func findBypass(argv []string) string {
	for _, p := range builtins() {
		if at := programAt(argv, p.name); at >= 0 && p.bypass != "" {
			if i := slices.IndexFunc(argv[at:], regexp.MustCompile("^(?:"+p.bypass+")$").MatchString); i >= 0 {
				return argv[at+i]
			}
		}
	}
	return bypassFlag().FindString(strings.Join(argv, " "))
}

// checkBypass holds SEC-001, and returns the exception that the command relies on.
func checkBypass(cfg *config.Config, m config.Member, argv []string, now time.Time) (*config.Exception, error) {
	flag := findBypass(argv)
	exception := cfg.Exception("SEC-001", m.Nickname, now)
	if flag == "" {
		exception = nil
	} else if exception == nil {
		return nil, gitcore.Refuse("SEC-001", "the command of member %s skips permission checks (%s) and no unexpired exception covers it; "+
			"remove the flag, or add an entry under exceptions in %s", m.Nickname, flag, config.DefaultsFile)
	}
	return exception, nil
}
