package cli

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"sdj/cmd/internal/textfile"
	"sdj/events"
	"sdj/gitcore"
)

// errNoEditor means that there is nobody to type, or nothing to type in.
var errNoEditor = errors.New("no editor is set (core.editor, $VISUAL or $EDITOR)")

func chooseEditor() string {
	if !onTerminal(os.Stdin) && os.Getenv("VISUAL") == "" {
		return gitChoice("GIT_EDITOR", "TERM=dumb") // no fallback to vi, which would hang a script
	}
	return gitChoice("GIT_EDITOR")
}

// editTask lets the user rewrite a task and hands the result to save. Until
// that succeeds the text stays in a draft, which the same command opens again.
func (a *App) editTask(task events.Task, save func(events.Task) error) error {
	if err := refuseInAgentRun(); err != nil {
		return err
	}
	editor := chooseEditor()
	if editor == "" {
		return errNoEditor
	}
	repo, err := a.Repo()
	if err != nil {
		return err
	}
	// Named after its starting point, a draft never undoes a later change to the task.
	start := taskForm(task)
	name := fmt.Sprintf("task-%.6x", sha256.Sum256([]byte(a.Project+"\n"+start)))
	lock, err := repo.TryLock("drafts", name+".lock")
	if errors.Is(err, gitcore.ErrBusy) {
		return gitcore.Invalid("this task is open in another editor; close that one first")
	} else if err != nil {
		return err
	}
	defer lock.Close()
	path := repo.StateDir("drafts", name+".txt")
	if !gitcore.Exists(path) {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(start), 0o600)); err != nil {
			return err
		}
	}
	err = editDraft(editor, path, task, save)
	if typed, _ := os.ReadFile(path); err != nil && len(typed) > 0 && string(typed) != start {
		return fmt.Errorf("%w\nwhat you typed is kept in %s; the same command opens it again while the task is unchanged", err, path)
	}
	_ = os.Remove(path) // saved, or holding nothing new
	return err
}

func editDraft(editor, path string, task events.Task, save func(events.Task) error) error {
	wait, err := startUserProgram(editor, os.Stdin, editorScreen(), nil, path)
	if err == nil {
		err = wait()
	}
	if err != nil {
		return fmt.Errorf("the editor %q failed (%w), so nothing was changed", editor, err)
	}
	text, err := textfile.ReadFile(path, filepath.Base(path), bodyLimitMiB)
	if err != nil {
		return err
	}
	if task, err = readTaskForm(filepath.Base(path), text, task); err != nil {
		return err
	}
	return save(task)
}

// editorScreen keeps the editor out of the output of id=$(git sdj add).
func editorScreen() *os.File {
	if onTerminal(os.Stdout) {
		return os.Stdout
	}
	return os.Stderr
}
