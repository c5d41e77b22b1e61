package worktree

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"sdj/gitcore"
)

// CopyFiles makes the named files below one directory the same as below another. Those missing there are removed.
func CopyFiles(from, to string, names []string) error {
	if err := os.MkdirAll(to, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(to)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range slices.Backward(slices.Sorted(slices.Values(names))) {
		_ = root.Remove(name) // all first, since a link may stand where a directory belongs
	}
	for _, name := range names {
		if !gitcore.Exists(filepath.Join(from, name)) {
			continue
		}
		if err := copyInto(root, from, name, func(string, string) bool { return true }); err != nil {
			return fmt.Errorf("copy %s: %w", name, err)
		}
	}
	return nil
}

// copyInto copies a file. A symlink stays one if keepLink says so or it leads to no
// file; otherwise that file's content is copied.
func copyInto(root *os.Root, from, name string, keepLink func(name, link string) bool) error {
	if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	_ = root.Remove(name) // if it stays, making it fails
	source := filepath.Join(from, name)
	info, err := os.Stat(source)
	regular := err == nil && info.Mode().IsRegular()
	link, err := os.Readlink(source)
	if err == nil && (!regular || keepLink(name, link)) {
		return root.Symlink(link, name)
	}
	if !regular {
		return nil // gone since it was listed, or a socket or the like
	}
	in, err := os.Open(source)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := root.OpenFile(name, os.O_CREATE|os.O_EXCL|os.O_WRONLY, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}
