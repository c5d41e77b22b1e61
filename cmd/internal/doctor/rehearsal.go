package doctor

import (
	"path"
	"slices"
	"strings"

	"sdj/cmd/internal/config"
	"sdj/cmd/internal/runner"
	"sdj/cmd/internal/scaffold"
	"sdj/worktree"
)

// Rehearsal turns what runner.Rehearse returned into findings.
func Rehearsal(steps []runner.Rehearsed, err error) (found []Finding) {
	for _, step := range steps {
		took := step.Took.Milliseconds()
		f := Finding{Check: step.Name, Status: OK, Detail: step.Summary, DurationMS: &took}
		switch {
		case step.Failure != "":
			f.Status, f.Next = Failure, likelyCause(step)
			f.Detail, f.Output, _ = strings.Cut(step.Failure, "\n")
		case step.Name == "commit" && strings.Contains(step.Output, lefthookMissing):
			f.Status, f.Detail, f.Next = Failure, "the hooks passed only because they found no lefthook in the worktree", lefthookAdvice
		}
		found = append(found, f)
	}
	if err != nil {
		found = append(found, Finding{Check: "rehearsal", Status: Failure, Detail: err.Error()})
	}
	return found
}

func likelyCause(step runner.Rehearsed) string {
	named := slices.DeleteFunc(slices.Clone(step.Lacking), func(name string) bool { return !mentions(step.Output, name) })
	switch env := scaffold.EnvFiles(step.Lacking); {
	case strings.Contains(step.Failure, "sandbox.writable"):
		return "add the directory that was denied to sandbox.writable in " + config.DefaultsFile
	case len(named) > 0:
		return lacks(named)
	case step.Name == "worktree" || step.Name == "change":
		return "mend that, and rehearse again"
	case step.Name == "merge":
		return "all passed in the task's worktree, so look for a check that is flaky, or needs a branch or what an earlier step left"
	case len(env) > 0 && step.Name != "setup": // an installer rarely reads one, and names it if it does
		return lacks(env)
	case step.Name == "commit":
		return "if a hook refuses the message, set commit_message in " + config.DefaultsFile + "; otherwise try a commit in a fresh clone"
	case len(step.Lacking) > 0 && step.Name != "setup":
		return lacks(step.Lacking)
	}
	return "try the command in a fresh clone of the target: a worktree holds only what is committed there"
}

// mentions reports whether output has a file's name as a word, or as part of a path.
func mentions(output, name string) bool {
	words := strings.FieldsFunc(output, func(r rune) bool { return strings.ContainsRune(" \t\r\n/:;,'\"`()[]=", r) })
	return slices.Contains(words, path.Base(name))
}

func lacks(files []string) string {
	return "your checkout has " + worktree.List(files) + ", and a worktree has not; if that is the cause, name it in " +
		worktree.IncludeFile + ", commit it, or have setup make it"
}
