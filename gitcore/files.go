package gitcore

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Exists reports whether there is anything at path, even a dangling link.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// ReplaceFile swaps in new content in one step, without waiting for the disk.
// Only one writer at a time may use it on a path.
func ReplaceFile(path string, data []byte) error {
	temp := path + ".new"
	if err := os.WriteFile(temp, data, 0o666); err != nil {
		return err
	}
	return os.Rename(temp, path)
}

// RemoveAll also removes read-only directories, such as Go's module cache.
func RemoveAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(dir string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(dir, 0o700)
		}
		return nil
	})
	return os.RemoveAll(path)
}

// pointedAt reads a file that holds one path, which may be relative to the file.
func pointedAt(file, prefix string) string {
	data, _ := os.ReadFile(file)
	path, ok := strings.CutPrefix(strings.TrimSuffix(string(data), "\n"), prefix)
	if !ok || path == "" {
		return ""
	}
	return absolute(filepath.Dir(file), path)
}

func absolute(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}
