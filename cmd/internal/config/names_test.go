package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// SEL-001, CFG-001, SEC-001: a nickname is the same however its accents are encoded.
func TestNicknamesMatchInAnyNormalForm(t *testing.T) {
	const composed, decomposed = "zo\u00eb", "ZOE\u0308"
	for written, typed := range map[string]string{composed: decomposed, decomposed: composed} {
		root := t.TempDir()
		write := func(name, text string) {
			t.Helper()
			_ = os.Mkdir(filepath.Join(root, filepath.Dir(name)), 0o777)
			if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		write(MembersFile, "members: [{nickname: "+written+", provider: claude}]")
		write(DefaultsFile, "providers: {claude: {command_params: {by_nickname: {"+typed+": {model: large}}}}}\n"+
			"exceptions: [{rule: SEC-001, member: "+typed+", approved_by: ada, expires: 2999-01-01, reason: r}]")
		c, err := Load(root)
		if err != nil {
			t.Fatal(err)
		}
		member, found := c.Members.Find(typed)
		model := c.Providers["claude"].CommandParams.For(member, Edit)["model"]
		if excepted := c.Exception("SEC-001", member.Nickname, time.Now()) != nil; !found || model != "large" || !excepted {
			t.Errorf("%+q as %+q: found %v, model %q, excepted %v", written, typed, found, model, excepted)
		}
		write(MembersFile, "members: [{nickname: "+written+", type: human}, {nickname: "+typed+", type: human}]")
		if _, err := LoadMembers(root); err == nil || !strings.Contains(err.Error(), "already used") {
			t.Errorf("both spellings as members: %v", err)
		}
	}
}
