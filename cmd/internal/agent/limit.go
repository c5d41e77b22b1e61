package agent

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"sdj/cmd/internal/config"
)

// Limit is a failure that lies with the provider and not with the task (RET-001).
type Limit struct {
	Class    config.LimitClass
	Signal   string    // what the CLI said
	ResumeAt time.Time // the provider's reset time or retry-after; zero if it gave none
}

// apiError is a failure as the CLI itself reported it. Nothing that the agent
// wrote or read may get in here.
type apiError struct {
	text   string
	status int               // the HTTP status, if not part of text
	code   string            // the service's name for the error, or its whole answer
	class  config.LimitClass // set where the CLI has told the classes apart itself
	at     time.Time         // a reset time given as data
	after  time.Duration     // a delay given as data
}

func (e apiError) limit(now time.Time) *Limit {
	limit := &Limit{Class: cmp.Or(e.class, e.classify()), Signal: lastBytes(cmp.Or(e.text, e.code), maxError)}
	switch {
	case limit.Class == "":
		return nil
	case limit.Class == config.LimitQuota || limit.Class == config.LimitAuth: // RET-003: these wait for a human
	case !e.at.IsZero():
		limit.ResumeAt = e.at
	case e.after > 0:
		limit.ResumeAt = now.Add(e.after)
	default:
		limit.ResumeAt = resumeTime(limit.Signal, now)
	}
	if limit.ResumeAt.Sub(now).Abs() > longestWait { // in milliseconds, perhaps
		limit.ResumeAt = time.Time{}
	}
	return limit
}

// pattern compiles on first use, and ignores case.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?i)" + expression) })
}

// The wording of the Anthropic, OpenAI, Google and GitHub services and of their CLIs.
var (
	statusWords = pattern(`(?:^|\bstatus:? |\bHTTP |error: |rejected \()([45]\d\d)\b`)
	quotaWords  = pattern(`credit balance|insufficient[ _](quota|credits?|balance|funds)|out of credits|no (more )?(quota|credits)|billing[ _](error|hard)|` +
		`spend(ing)? (limit|cap)|API usage limits|(daily|monthly) quota|quota_exceeded|quota exceeded\. check|usage_not_included|with your ChatGPT plan`)
	// OpenAI says this of an empty account, Google also of a limit per minute.
	vagueQuotaWords = pattern(`exceeded your current quota|quota exceeded`)
	sessionWords    = pattern(`(usage|session|weekly|hour)[ _](rate[ _])?limit|user_global_rate_limited|(hit|reached) your (opus |sonnet )?limit|quota will reset|out of extra usage`)
	rateWords       = pattern(`rate[ _-]?limit|too many requests|resource[ _](has been )?exhausted`)
	overloadWords   = pattern(`overloaded|at capacity|no capacity|high (demand|load)|service unavailable|internal server error|bad gateway`)
	keyWords        = pattern(`(invalid|incorrect|missing)[ _](x-)?api[ _-]key|api[ _]key (is )?(not valid|invalid|expired|missing)`)
	loginWords      = pattern(`unauthori[sz]ed|unauthenticated|authentication[ _](failed|error|credentials|information)|not (logged|signed) in|/login\b|` +
		`(log|sign) ?in again|token (has |is |was )?(been )?(expired|revoked)|token refresh failed|could not be refreshed|invalid_grant|missing environment variable`)
	timeoutWords = pattern(`(request|operation|connection) timed out|idle timeout`)
)

// classify goes by the status, and by the wording only where a status has
// several meanings or there is none.
func (e apiError) classify() config.LimitClass {
	words := e.text + "\n" + e.code
	says := func(p func() *regexp.Regexp) bool { return p().MatchString(words) }
	status := cmp.Or(e.status, statusIn(e.text))
	open := status == 0 || status == 429
	switch {
	case status == 401:
		return config.LimitAuth
	case status == 408 || status == 504:
		return config.LimitTimeout
	case status >= 500 && status != 501:
		return config.LimitOverloaded
	case status == 402 || says(quotaWords):
		return config.LimitQuota
	case (open || status == 403) && says(sessionWords):
		return config.LimitSession
	case open && says(vagueQuotaWords) && !delayWords().MatchString(words) && !strings.Contains(words, "per minute"):
		return config.LimitQuota
	case open && says(overloadWords):
		return config.LimitOverloaded
	case status == 429 || status == 0 && says(rateWords):
		return config.LimitRate
	case status == 403 || says(keyWords) || status == 0 && says(loginWords):
		return config.LimitAuth
	case status == 0 && says(timeoutWords):
		return config.LimitTimeout
	}
	return ""
}

func statusIn(text string) (status int) {
	if found := statusWords().FindStringSubmatch(text); found != nil {
		return number(found[1])
	}
	return 0
}

// number is 0 for an optional group that did not match.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
