package protect

import (
	"os"
	"path/filepath"
	"runtime"
)

// TempDirs lists the temporary space that agents may write, the preferred directory first.
func TempDirs() []string {
	dirs := []string{filepath.Clean(os.TempDir()), "/tmp", "/var/tmp", "/dev/shm"}
	if temp := filepath.Clean(os.TempDir()); runtime.GOOS == "darwin" && filepath.Base(temp) == "T" {
		dirs = append(dirs, filepath.Join(temp, "../C")) // compilers' caches
	}
	return dirs
}
