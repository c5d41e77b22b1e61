package agent

import (
	"cmp"
	"strconv"
	"strings"
	"time"
)

// longestWait is the longest delay that is believed.
const longestWait = 366 * 24 * time.Hour

const (
	amount      = `(\d+(?:\.\d+)?) ?(milliseconds?|ms|seconds?|secs?|s|minutes?|mins?|m|hours?|hrs?|h|days?|d)`
	beforeReset = `\b(?:resets?|again|until)(?: at| on)? `
)

var (
	amountWords = pattern(amount)
	delayWords  = pattern(`\b(?:(?:retry|again|resets?)[ _-](?:in|after)|please wait)[:=" ]+(?:about |~)?((?:` + amount + `(?:,? and |,? )?)+\b|\d+(?:\.\d+)?)`)
	stampWords  = pattern(beforeReset + `(\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d))`)
	clockWords  = pattern(beforeReset + `(?:([a-z]{3})[a-z]* (\d\d?)(?:st|nd|rd|th)?,? (?:(\d{4}),? )?(?:at )?)?` +
		`(\d\d?)(?::(\d\d))?\pZ?([ap]m)?(?: \(([\w/+-]+)\)| (UTC))?`)
)

// resumeTime reads the reset time or the delay that text states; zero if none.
func resumeTime(text string, now time.Time) time.Time {
	if found := stampWords().FindStringSubmatch(text); found != nil {
		at, _ := time.Parse(time.RFC3339, found[1]) // zero if it is no time
		return at
	}
	if clock, ok := statedClock(text, now.Location()); ok {
		// A weekly limit may well end at this time tomorrow; a shorter one cannot.
		justPassed := time.Hour
		if strings.Contains(text, "weekly") {
			justPassed = 5 * time.Minute
		}
		return clock.nearest(now, justPassed)
	}
	if delay, ok := statedDelay(text); ok {
		return now.Add(delay)
	}
	return time.Time{}
}

// statedDelay takes the last delay, since a CLI adds its own after the service's.
func statedDelay(text string) (time.Duration, bool) {
	all := delayWords().FindAllStringSubmatch(text, -1)
	if all == nil {
		return 0, false
	}
	stated := strings.ToLower(all[len(all)-1][1])
	seconds, _ := strconv.ParseFloat(stated, 64) // a bare number, as in Retry-After
	for _, part := range amountWords().FindAllStringSubmatch(stated, -1) {
		count, _ := strconv.ParseFloat(part[1], 64)
		seconds += count * unit(part[2]).Seconds()
	}
	return time.Duration(seconds * float64(time.Second)), seconds <= longestWait.Seconds()
}

func unit(name string) time.Duration {
	if name == "ms" || strings.HasPrefix(name, "milli") {
		return time.Millisecond
	}
	return map[byte]time.Duration{'s': time.Second, 'm': time.Minute, 'h': time.Hour, 'd': 24 * time.Hour}[name[0]]
}

// wallClock is a time as a CLI prints it. The year, or the whole date, may be 0.
type wallClock struct {
	year, day, hour, minute int
	month                   time.Month
	zone                    *time.Location
}

func statedClock(text string, local *time.Location) (c wallClock, ok bool) {
	found := clockWords().FindStringSubmatch(text)
	if found == nil {
		return c, false
	}
	month, minute, half, zone := found[1], found[5], strings.ToLower(found[6]), found[7]+found[8]
	c = wallClock{year: number(found[3]), day: number(found[2]), hour: number(found[4]), minute: number(minute), zone: local}
	if c.hour > 23 || c.minute > 59 || c.day > 31 || minute == "" && half == "" {
		return c, false
	}
	if half != "" {
		c.hour %= 12
	}
	if half == "pm" {
		c.hour += 12
	}
	// Without a zone database the local zone serves: it is the one that a CLI names.
	if named, err := time.LoadLocation(zone); zone != "" && err == nil {
		c.zone = named
	}
	if month == "" {
		return c, true
	}
	date, err := time.Parse("Jan", month)
	c.month = date.Month()
	return c, err == nil
}

// nearest fills in what the clock leaves out. A time of day that passed longer
// ago than justPassed means tomorrow.
func (c wallClock) nearest(now time.Time, justPassed time.Duration) (best time.Time) {
	for _, at := range c.readings(now) {
		if c.month == 0 && now.Sub(at) > justPassed {
			continue
		}
		if best.IsZero() || at.Sub(now).Abs() < best.Sub(now).Abs() {
			best = at
		}
	}
	return best
}

// readings lists the moments around now at which the clock shows this time.
func (c wallClock) readings(now time.Time) (moments []time.Time) {
	year, month, day := now.In(c.zone).Date()
	for shift := -1; shift <= 1; shift++ {
		at := time.Date(year, month, day+shift, c.hour, c.minute, 0, 0, c.zone)
		if c.month != 0 {
			at = time.Date(cmp.Or(c.year, year+shift), c.month, c.day, c.hour, c.minute, 0, 0, c.zone)
		}
		// When summer time ends, an hour comes twice. The first counts until it has passed.
		first, second := at, at
		if earlier := at.Add(-time.Hour); earlier.Hour() == at.Hour() {
			first = earlier
		} else if later := at.Add(time.Hour); later.Hour() == at.Hour() {
			second = later
		}
		if now.Sub(first) > time.Minute {
			first = second
		}
		moments = append(moments, first)
	}
	return moments
}
