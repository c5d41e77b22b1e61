package config

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"sdj/cmd/internal/textfile"
)

// CustomProvider is the provider of members that bring their own command.
const CustomProvider = "custom"

// Member is a person or an agent.
type Member struct {
	At           textfile.Pos
	Nickname     string      `key:"nickname"`
	Type         MemberType  `key:"type"`
	Email        string      `key:"email"`
	Provider     string      `key:"provider"`
	Modes        []Mode      `key:"mode"`
	Proficiency  Proficiency `key:"proficiency"`
	Priority     *int        `key:"priority"` // nil comes after every number
	Capabilities []string    `key:"capabilities"`
	Disabled     bool        `key:"disabled"`
	Command      Command     `key:"command"`
}

// Members is the roster, in the order of the file.
type Members []Member

// LoadMembers reads agent-members.yaml alone, for commands that need only to
// know who is acting. Without the file it costs one failed open.
func LoadMembers(root string) (Members, error) {
	var file struct {
		Members Members `key:"members"`
	}
	if err := decodeFile(root, MembersFile, &file); err != nil {
		return nil, err
	}
	lines := map[string]int{}
	for i := range file.Members {
		m := &file.Members[i]
		m.fillDefaults()
		if err := m.check(); err != nil {
			return nil, err
		}
		name := foldName(m.Nickname)
		if line, taken := lines[name]; taken {
			return nil, m.At.Errorf("the nickname %q is already used on line %d; rename one of the two", m.Nickname, line)
		}
		lines[name] = m.At.Line
	}
	return file.Members, nil
}

// CleanName is a name as it is recorded. An accent may be typed as part of its
// letter or after it, and both look the same.
func CleanName(name string) string { return norm.NFC.String(strings.TrimSpace(name)) }

// SameName ignores letter case, and how accents are encoded.
func SameName(a, b string) bool { return foldName(a) == foldName(b) }

// foldName goes through upper case, since some letters have two lower-case forms.
func foldName(name string) string { return strings.ToLower(strings.ToUpper(CleanName(name))) }

// Find returns the member with this nickname, as SameName compares them.
func (ms Members) Find(nickname string) (Member, bool) {
	return ms.first(func(m Member) bool { return SameName(m.Nickname, nickname) })
}

// HumanByEmail returns the person with this address, in any letter case.
func (ms Members) HumanByEmail(email string) (Member, bool) {
	return ms.first(func(m Member) bool { return m.Type == Human && email != "" && SameName(m.Email, email) })
}

func (ms Members) first(match func(Member) bool) (Member, bool) {
	if i := slices.IndexFunc(ms, match); i >= 0 {
		return ms[i], true
	}
	return Member{}, false
}

func (m *Member) fillDefaults() {
	m.Nickname = CleanName(m.Nickname)
	m.Provider = strings.ToLower(strings.TrimSpace(m.Provider))
	if m.Command != nil {
		m.Provider = cmp.Or(m.Provider, CustomProvider)
	}
	if m.Provider != "" {
		m.Type = cmp.Or(m.Type, Agent)
	}
	m.Proficiency = cmp.Or(m.Proficiency, Normal)
	if len(m.Modes) == 0 {
		m.Modes = []Mode{Edit}
	}
}

func (m *Member) check() error {
	switch {
	case m.Nickname == "":
		return m.At.Errorf("this member has no nickname; give it one")
	case m.Nickname[0] == '-' || strings.ContainsFunc(m.Nickname, unicode.IsControl):
		return m.At.Errorf("the nickname %q starts with a dash or holds a control character; choose another", m.Nickname)
	case m.Type == "":
		return m.At.Errorf("member %s has no type; add `type: human`, or `type: agent` and a provider", m.Nickname)
	case m.Type == Human && m.Provider != "":
		return m.At.Errorf("member %s is a human, so it takes no provider or command; remove them or set `type: agent`", m.Nickname)
	case m.Type == Agent && m.Provider == "":
		return m.At.Errorf("agent %s has no provider; add one, such as `provider: claude`", m.Nickname)
	case m.Provider == CustomProvider && m.Command == nil:
		return m.At.Errorf("CFG-001: the custom agent %s has no command; add one", m.Nickname)
	case m.Provider != CustomProvider && m.Command != nil:
		return m.At.Errorf("CFG-001: only `provider: custom` members have a command, and %s uses %s; "+
			"change the provider, or set providers.%[2]s.command_template in %s", m.Nickname, m.Provider, DefaultsFile)
	}
	return nil
}
