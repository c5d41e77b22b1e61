package agent

import (
	"regexp"
	"strings"
	"sync"
	"time"

	"sdj/cmd/internal/config"
	"sdj/gitcore"
)

// bypassFlag matches the ways in which agent CLIs are told to ask no permission.
var bypassFlag = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`--(?:allow-)?dangerously-[\w-]+|--yolo\b|--approval-mode[= ]yolo|--allow-all[\w-]*|danger-full-access|bypassPermissions`)
})

// checkBypass holds SEC-001, and returns the exception that the command relies on.
func checkBypass(cfg *config.Config, m config.Member, argv []string, now time.Time) (*config.Exception, error) {
	flag := bypassFlag().FindString(strings.Join(argv, " "))
	exception := cfg.Exception("SEC-001", m.Nickname, now)
	if flag == "" {
		exception = nil
	} else if exception == nil {
		return nil, gitcore.Refuse("SEC-001", "the command of member %s skips permission checks (%s) and no unexpired exception covers it; "+
			"remove the flag, or add an entry under exceptions in %s", m.Nickname, flag, config.DefaultsFile)
	}
	return exception, nil
}
