package gitcore

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// PackLoose gives Git the chance to pack loose objects that it gets after a
// user's commit, under the user's own gc settings. Git does any real work in
// the background, and a failure only means that objects stay loose.
func (r *Repo) PackLoose() {
	r.releaseKept()
	_ = r.asUser("gc", "--auto", "--quiet").config("gc.autoDetach=true", "core.hooksPath="+os.DevNull, "hook.pre-auto-gc.enabled=false").run()
}

// PackRefs puts all that the refs reach into one compressed pack, and removes
// the loose objects and the packs that hold nothing else.
func (r *Repo) PackRefs(refs []Ref) error {
	if len(refs) == 0 {
		return nil
	}
	lock, err := r.Lock("pack")
	if err != nil {
		return err
	}
	defer lock.Close()
	r.releaseKept()
	var tips []byte
	for _, ref := range refs {
		tips = fmt.Appendln(tips, ref.ID)
	}
	base := filepath.Join(r.CommonDir, "objects", "pack", "pack")
	names, err := r.git("pack-objects", "--quiet", "--revs", "--local", "--non-empty", "--delta-base-offset", "--no-reuse-object", base).
		config("core.fsync=all", "pack.packSizeLimit=0", "pack.useBitmaps=false", "pack.writeReverseIndex=false").input(tips).line()
	if err != nil || names == "" {
		return err
	}
	return errors.Join(r.git("prune-packed", "--quiet").run(), r.dropPacksWithin(base+"-"+names+".idx"))
}

func (r *Repo) dropPacksWithin(newest string) error {
	dir := filepath.Dir(newest)
	if Exists(filepath.Join(dir, "multi-pack-index")) || Exists(filepath.Join(dir, "multi-pack-index.d")) {
		return nil // it names the packs, and Git's own maintenance looks after them
	}
	held, err := r.packed(newest)
	if err != nil {
		return err
	}
	limit, err := os.Stat(newest)
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		pack, isIndex := strings.CutSuffix(filepath.Join(dir, entry.Name()), ".idx")
		info, statErr := entry.Info()
		if !isIndex || pack+".idx" == newest || statErr != nil || info.Size() > limit.Size() ||
			slices.ContainsFunc([]string{".keep", ".promisor", ".bitmap", ".mtimes"}, func(mark string) bool { return Exists(pack + mark) }) {
			continue
		}
		ids, listErr := r.packed(pack + ".idx")
		if listErr == nil && !slices.ContainsFunc(ids, func(id string) bool { _, found := slices.BinarySearch(held, id); return !found }) {
			err = errors.Join(err, os.RemoveAll(pack+".idx"), os.RemoveAll(pack+".pack"), os.RemoveAll(pack+".rev"))
		}
	}
	return err
}

// packed lists the objects of a pack's index, sorted.
func (r *Repo) packed(index string) (ids []string, err error) {
	data, err := os.ReadFile(index)
	if err != nil {
		return nil, err
	}
	out, err := r.git("show-index", "--object-format="+r.objectFormat).input(data).output()
	for line := range strings.Lines(string(out)) {
		ids = append(ids, strings.Fields(line)[1])
	}
	return ids, err
}

// AbandonedObjects lists the temporary files of object writes that a crash cut short.
func (r *Repo) AbandonedObjects() (paths []string) {
	dir := filepath.Join(r.CommonDir, "objects")
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasPrefix(entry.Name(), "tmp_obj_") && time.Since(info.ModTime()) > time.Hour {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}
