package cli

import (
	"sdj/cmd/internal/importer"
	"sdj/events"
	"sdj/worktree"
)

type exportCmd struct{}

func (*exportCmd) Help() string {
	return `Prints every task in the format that import reads: YAML, or JSON with --json. Events and results stay on the ledger.

Example:

	git sdj export > plan.yaml`
}

func (*exportCmd) Run(app *App) error {
	return query(app, func(s *events.State) (importer.File, error) {
		entries := s.Entries()
		ids := make([]string, len(entries))
		for i, e := range entries {
			ids[i] = e.ID
		}
		tasks, err := s.Tasks(ids...)
		file := importer.File{Tasks: make([]importer.Exported, len(tasks))}
		var started []string
		for i, t := range tasks {
			state := entries[i].State
			if state != events.Todo && !state.Finished() {
				state, started = events.Todo, append(started, t.ID)
			}
			file.Tasks[i] = importer.Exported{Task: t, State: state}
		}
		if len(started) > 0 {
			app.Warn("doing or blocked here, but exported as todo: %s", worktree.List(started))
		}
		return file, err
	}, importer.WriteYAML)
}
