package events

import (
	"errors"
	"os"
	"strings"
	"testing"

	"sdj/gitcore"
	"sdj/testrepo"
)

// tamper commits on the ledger, with plain Git, what each script does to its files.
func tamper(t *testing.T, r *testrepo.Repo, scripts ...string) {
	dir := t.TempDir()
	r.Git("worktree", "add", "-q", "--detach", dir, Ref("p"))
	checkout := r.At(dir)
	for _, script := range scripts {
		checkout.Shell(`swap() { sed "$1" "$2" >tmp; mv tmp "$2"; }; put() { mkdir -p "$(dirname "$1")"; cat >"$1"; }; ` + script)
		r.Git("update-ref", Ref("p"), checkout.Commit("Tamper"))
	}
}

// STA-001: damage is reported by path with and without the cache, a repair
// brings the state back, and the ledger goes on from there.
func TestDamageIsFoundAndRepaired(t *testing.T) {
	claim, note, next := eventPath(1), eventPath(2), eventPath(3)
	for name, c := range map[string]struct {
		scripts            []string
		path, kind, remedy string
	}{
		"changed event":       {[]string{"swap s/hello/bye/ " + note}, note, "changed", remedyRestore},
		"first event removed": {[]string{"rm " + claim}, claim, "missing", remedyRestore},
		"last event removed":  {[]string{"rm " + note}, note, "missing", remedyRestore},
		"changed, then buried": {[]string{"swap s/hello/bye/ " + note, "echo >>" + taskPath("b")},
			note, "changed", remedyRestore},
		"not JSON":           {[]string{"echo nonsense >" + next}, next, "malformed", remedyVoid},
		"second claim":       {[]string{"cp " + claim + " " + next}, next, "malformed", remedyVoid},
		"far ahead":          {[]string{"put " + eventPath(5000) + " <" + note}, eventPath(5000), "malformed", remedyRemove},
		"stray":              {[]string{"echo {} >events/mine.json"}, "events/mine.json", "malformed", remedyRemove},
		"task removed":       {[]string{"rm " + taskPath("a")}, taskPath("a"), "missing", remedyRestore},
		"task garbled":       {[]string{"echo { >" + taskPath("a")}, taskPath("a"), "changed", remedyRestore},
		"cycle":              {[]string{`swap 's/"id": "a",/"id": "a", "needs": ["b"],/' ` + taskPath("a")}, taskPath("a"), "malformed", remedyRewrite},
		"result of no task":  {[]string{"echo {} | put " + resultDir("x") + "/1.json"}, resultDir("x") + "/1.json", "malformed", remedyRemove},
		"format file absent": {[]string{"rm format"}, formatPath, "missing", remedyRewrite},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := testrepo.New(t)
			repo := r.Open()
			l := open(t, repo, "p", Options{})
			add(t, l, task("a"), task("b", "a"))
			record(t, l, EventClaim, "a", "")
			record(t, l, EventNote, "a", "hello")
			before := look(t, l)
			tamper(t, r, c.scripts...)

			for range 2 { // the first failure drops the cache
				damage, ok := errors.AsType[*DamageError](l.View(func(*State) error { return nil }))
				equal(t, ok && len(damage.Problems) == 1, true)
				p := damage.Problems[0]
				equal(t, []string{p.Path, p.Kind, p.Remedy}, []string{c.path, c.kind, c.remedy})
			}
			_, err := l.Repair("sam", "because")
			must(t, err)
			equal(t, look(t, l), before)

			record(t, l, EventComplete, "a", "")
			must(t, os.RemoveAll(repo.StateDir("cache")))
			equal(t, look(t, open(t, repo, "p", Options{})), look(t, l))
			report, err := l.Check()
			must(t, err)
			equal(t, report.Repairs[0].Reason, "because")
		})
	}
}

// STA-001: a change that the two tips alone do not show is found too.
func TestChangeBetweenTwoReads(t *testing.T) {
	r := testrepo.New(t)
	reader, writer := open(t, r.Open(), "p", Options{}), open(t, r.Open(), "p", Options{})
	add(t, reader, task("a"))
	record(t, writer, EventNote, "a", "hello")
	tamper(t, r, "swap s/hello/bye/ "+eventPath(1))
	equal(t, errors.As(reader.View(func(*State) error { return nil }), new(*DamageError)), true)
}

func TestNewerFormatIsRefused(t *testing.T) {
	r := testrepo.New(t)
	l := open(t, r.Open(), "p", Options{})
	add(t, l, task("a"))
	tamper(t, r, "echo 2 >format")
	_, repairErr := l.Repair("sam", "because")
	for _, err := range []error{repairErr, l.View(func(*State) error { return nil })} {
		equal(t, err != nil && strings.Contains(err.Error(), "upgrade git sdj"), true)
	}
}

// STA-001: a ledger that Git can no longer read is an error, and never an empty ledger.
func TestLostLedgerIsNotEmpty(t *testing.T) {
	const object = `lose() { id=$(git rev-parse "$1"); rm -f ".git/objects/${id%${id#??}}/${id#??}"; }; `
	ref := Ref("p")
	for name, damage := range map[string]string{
		"lost commit":             "lose " + ref,
		"lost commit, packed ref": "git pack-refs --all; lose " + ref,
		"lost tree":               "lose " + ref + "^{tree}; rm -r .git/sdj/cache",
		"lost definition":         "lose " + ref + ":" + taskPath("a") + "; rm -r .git/sdj/cache",
		"emptied ref":             ": > .git/" + ref,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := testrepo.New(t)
			add(t, open(t, repo.Open(), "p", Options{}), task("a"))
			if name == "emptied ref" && gitcore.Exists(repo.Open().CommonDir+"/reftable") {
				t.Skip("a reftable has no file for each ref")
			}
			repo.Shell(object + damage)
			l := open(t, repo.Open(), "p", Options{})
			_, checkErr := l.Check()
			for _, err := range []error{
				checkErr,
				l.View(func(*State) error { return nil }),
				l.Update("sam", func(tx *Tx) error { _, err := tx.Add(task("b")); return err }),
			} {
				if err == nil || !strings.Contains(err.Error(), "STA-001") || !strings.Contains(err.Error(), "git fsck") {
					t.Errorf("got %v, want an error that names the rule and the next step", err)
				}
			}
		})
	}
}
