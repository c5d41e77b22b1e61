package gitcore

import (
	"os"

	"golang.org/x/sys/unix"
)

func startWriteback(file *os.File) {
	_ = unix.SyncFileRange(int(file.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE) // a hint; syncFiles is what counts
}

func syncFiles(files []*os.File) error {
	for _, file := range files {
		if err := file.Sync(); err != nil {
			return err
		}
	}
	return nil
}
