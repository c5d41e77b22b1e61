package config

import (
	"maps"
	"slices"

	"sdj/cmd/internal/textfile"
)

// Provider defines a way to start an agent, or overrides keys of a built-in one.
type Provider struct {
	At                 textfile.Pos
	CommandTemplate    Command            `key:"command_template"`
	CommandParams      CommandParams      `key:"command_params"`
	MaxConcurrency     Positive           `key:"max_concurrency"` // 0: unlimited
	RateLimitDetection RateLimitDetection `key:"rate_limit_detection"`
	RateLimitPolicy    RateLimitPolicy    `key:"rate_limit_policy"`
}

// Params holds the values of a template's placeholders, by lower-case name.
type Params map[string]string

// CommandParams gives placeholders their values.
type CommandParams struct {
	ByMode        map[Mode]Params        `key:"by_mode"`
	ByProficiency map[Proficiency]Params `key:"by_proficiency"`
	ByNickname    map[string]Params      `key:"by_nickname"`
}

// For merges the values for one member: nickname beats proficiency beats mode (CFG-001).
func (p CommandParams) For(m Member, mode Mode) Params {
	merged := Params{}
	maps.Copy(merged, p.ByMode[mode])
	maps.Copy(merged, p.ByProficiency[m.Proficiency])
	for _, nickname := range slices.Sorted(maps.Keys(p.ByNickname)) {
		if SameName(nickname, m.Nickname) {
			maps.Copy(merged, p.ByNickname[nickname])
		}
	}
	return merged
}

// All has every name that is given a value for anyone.
func (p CommandParams) All() Params {
	all := Params{}
	copyAll(all, p.ByMode)
	copyAll(all, p.ByProficiency)
	copyAll(all, p.ByNickname)
	return all
}

func copyAll[K comparable](into Params, groups map[K]Params) {
	for _, params := range groups {
		maps.Copy(into, params)
	}
}

// RateLimitDetection lists the signals by which a provider announces a limit.
type RateLimitDetection struct {
	ExitCodes      []int    `key:"exit_codes"`
	StderrPatterns []string `key:"stderr_patterns"`
}
