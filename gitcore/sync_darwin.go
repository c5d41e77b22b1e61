package gitcore

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriteback hands the file to the drive, which is all that fsync does on macOS.
func startWriteback(file *os.File) { _ = unix.Fsync(int(file.Fd())) }

// syncFiles flushes the drive's cache, which covers every file handed to it.
func syncFiles(files []*os.File) error {
	if len(files) == 0 {
		return nil
	}
	return files[len(files)-1].Sync()
}
