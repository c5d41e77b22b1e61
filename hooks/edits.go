package hooks

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"sdj/hooks/shell"
)

// These bound what one call makes the guard look up.
const (
	maxEdits    = 50_000
	maxPathsMiB = 8
	maxGlobs    = 1000
)

// installation is where agent CLIs are told to call the guard, below a checkout or the home directory.
var installation = []string{
	".claude/settings.json", ".claude/settings.local.json", ".claude/skills/*architect*/**",
	".codex/hooks.json", ".codex/config.toml", ".gemini/settings.json",
	".github/hooks", ".copilot/hooks", ".opencode/plugins/*sdj*",
}

// guardedZone is a set of files, and what is said to an edit of them.
type guardedZone struct {
	zones      []zone
	finding    shell.Finding
	mayRemove  bool
	needRepair bool
}

func checkSize(edits []edit) error {
	if len(edits) > maxEdits {
		return fmt.Errorf("it changes more than the limit of %d files", maxEdits)
	}
	total := 0
	for _, e := range edits {
		if len(e.path) > maxPath {
			return fmt.Errorf("a path is longer than the limit of %d bytes", maxPath)
		}
		if total += len(e.path); total > maxPathsMiB<<20 {
			return fmt.Errorf("its paths together are longer than the limit of %d MiB", maxPathsMiB)
		}
	}
	return nil
}

func (p *Project) judgeEdits(edits []edit, canAsk bool) (findings []shell.Finding) {
	others := map[string]*Project{}
	for _, e := range edits {
		e.locate()
		findings = append(findings, p.judgeEdit(e, canAsk)...)
		if underRunner() {
			findings = append(findings, p.confine(e)...)
		} else if at := checkoutAround(filepath.Dir(e.targets[0])); at.GitDir != "" && at.Root != p.Root {
			// A file in another worktree answers to that one's gate and rules too.
			if others[at.Root] == nil {
				others[at.Root] = p.guard.project(at, p.cwd)
			}
			findings = append(findings, others[at.Root].judgeEdit(e, canAsk)...)
		}
	}
	return findings
}

func (p *Project) judgeEdit(e edit, canAsk bool) (findings []shell.Finding) {
	if namesObligationsFlag(e) {
		return []shell.Finding{e.causes(flagFinding())}
	}
	for _, g := range p.zones() {
		// A CLI that cannot ask would be locked out of the repair.
		if spared := g.mayRemove && e.removes || g.needRepair && !canAsk; !spared && touches(e, g.zones...) {
			findings = append(findings, e.causes(g.finding))
		}
	}
	return findings
}

func (e *edit) causes(f shell.Finding) shell.Finding {
	f.Part = cmp.Or(e.part, e.path)
	return f
}

func (p *Project) guardedZones() []guardedZone {
	zones := append(p.gateZones(), guardedZone{zones: []zone{fileZone(p.path(flagFile))}, finding: flagFinding()})
	for _, rule := range p.Settings().Rules {
		zones = append(zones, guardedZone{zones: globZones(p.Root, rule.Paths...), finding: p.ruleFinding(rule)})
	}
	return append(zones, p.ownZones()...)
}

// ownZones is the guard's configuration and installation (HOOK-002).
func (p *Project) ownZones() []guardedZone {
	s := p.Settings()
	finding := shell.Finding{
		Rule: "HOOK-002 guard-config", Verdict: askOrDeny(),
		Reason:      "This changes the guard's own configuration or installation.",
		Alternative: "Let the user approve or make the change. `git sdj rule add` adds a rule without that.",
	}
	file := func(name string) guardedZone {
		return guardedZone{zones: []zone{fileZone(p.path(name))}, finding: finding, needRepair: len(s.Problems[name]) > 0 && !underRunner()}
	}
	if underRunner() { // the rest is among the protected paths
		finding.Alternative = leaveToHandoff
		return []guardedZone{file(s.RulesFile)}
	}
	own := []guardedZone{file(s.File), {zones: globZones(p.Root, installation...), finding: finding}}
	if home := os.Getenv("HOME"); filepath.IsAbs(home) {
		own = append(own, guardedZone{zones: globZones(home, installation...), finding: finding})
	}
	if len(s.Rules) > 0 { // otherwise the file is only prose, and an edit can lift nothing
		own = append(own, file(s.RulesFile))
	}
	return own
}
