package events

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"sdj/gitcore"
)

// replay writes what only the local ledger has into a transaction on the remote's.
type replay struct {
	tx     *Tx
	local  *State
	report *SyncReport

	fork         gitcore.Commit
	ours, theirs side
	definitions  []definition
	ids          map[string]string // a local id's counterpart, where that differs
}

// side is what one ledger gained since the fork. Both are sound, so whatever
// else changed was a repair of shared damage, which the remote has made too.
type side struct {
	tip    gitcore.OID
	files  map[fileKind][]gitcore.Change
	events []Event
	first  map[string]gitcore.Entry // of a file that was rewritten since; read on demand
}

func replayOnto(tx *Tx, local *State, report *SyncReport) (err error) {
	r := &replay{tx: tx, local: local, report: report, ids: map[string]string{}}
	if r.fork, err = tx.store.forkPoint(local.head, tx.head); err != nil {
		return err
	}
	if r.ours, err = local.since(r.fork); err != nil {
		return err
	}
	if r.theirs, err = tx.since(r.fork); err != nil {
		return err
	}
	for _, step := range []func() error{
		r.readDefinitions, r.matchTasks, r.addTasks, r.editTasks, r.replayEvents, r.settleEstimates, r.replayAttachments, r.copyRepairs,
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (s *State) since(fork gitcore.Commit) (side, error) {
	gained := side{tip: s.head.ID, files: map[fileKind][]gitcore.Change{}}
	changes, err := s.store.repo.DiffTrees(fork.Tree, s.head.Tree)
	if err != nil {
		return gained, err
	}
	var seqs []int
	for _, change := range changes {
		at := locate(change.Path)
		if isRoutine(change) || at.kind == repairFile && change.Old.ID == "" {
			gained.files[at.kind] = append(gained.files[at.kind], change)
			if at.kind == eventFile {
				seqs = append(seqs, at.seq)
			}
		}
	}
	slices.Sort(seqs)
	gained.events, err = s.readEvents(seqs)
	return gained, err
}

func (s side) paths(kind fileKind) (paths []string) {
	for _, change := range s.files[kind] {
		paths = append(paths, change.Path)
	}
	return paths
}

// id is what a local task is called on the remote's ledger.
func (r *replay) id(local string) string {
	if n, ok := r.local.find(local); ok {
		local = r.local.id(n)
	}
	return cmp.Or(r.ids[local], local)
}

// conflict keeps a change that no longer applies as a note, in the name of from if that is an event.
func (r *replay) conflict(from Event, c Conflict, content string) error {
	r.report.Conflicts = append(r.report.Conflicts, c)
	return r.note(from, c.Task, fmt.Sprintf("A local %s was not applied: %s.\n%s", c.Change, c.Why, content))
}

func (r *replay) note(from Event, task, text string) error {
	if len(text) > maxTextBytes {
		text = strings.ToValidUTF8(text[:maxTextBytes-maxWordBytes], "") + "…\nThe whole of it is in " + r.report.Kept
	}
	_, err := r.tx.record(Event{
		V: formatVersion, ID: cmp.Or(from.ID, newID()), Time: cmp.Or(from.Time, r.tx.now), By: cmp.Or(from.By, r.tx.by),
		Type: EventNote, Task: task, Msg: strings.TrimSpace(text),
	})
	return err
}

// replayAttachments renumbers plans and results. Each keeps the unique end of
// its name, by which one that the remote has already is known.
func (r *replay) replayAttachments() error {
	placed := map[string]string{}
	for _, file := range append(r.theirs.paths(planFile), r.theirs.paths(resultFile)...) {
		placed[uniqueName(file)] = file
	}
	for _, kind := range []fileKind{planFile, resultFile} {
		paths := slices.DeleteFunc(r.ours.paths(kind), func(file string) bool { return placed[uniqueName(file)] != "" })
		contents, err := r.local.read(paths)
		if err != nil {
			return err
		}
		for _, file := range paths {
			if placed[uniqueName(file)], err = r.attach(file, contents[file], placed); err != nil {
				return err
			}
		}
	}
	return nil
}

func uniqueName(file string) string {
	name := path.Base(file)
	return name[strings.IndexByte(name, '-')+1:]
}

func (r *replay) attach(file string, content []byte, placed map[string]string) (string, error) {
	at := locate(file)
	id := r.id(at.task)
	n, err := r.tx.lookup(id)
	if err != nil {
		return "", err
	}
	if at.kind == resultFile {
		result, err := decode[Result](content)
		if err != nil {
			return "", err
		}
		result.Task, result.Plan = id, cmp.Or(placed[uniqueName(result.Plan)], result.Plan)
		if content, err = encode(result); err != nil {
			return "", err
		}
	}
	return r.tx.attach(n, at.kind, uniqueName(file), content)
}

// copyRepairs keeps the record of each local repair. What it mended is not replayed at all.
func (r *replay) copyRepairs() error {
	known := r.theirs.paths(repairFile)
	contents, err := r.local.read(slices.DeleteFunc(r.ours.paths(repairFile), func(file string) bool { return slices.Contains(known, file) }))
	for file, content := range contents {
		err = cmp.Or(err, r.tx.write(file, content, "repair"))
	}
	return err
}
