package main

import (
	"fmt"
	"io/fs"
	"path/filepath"
)

func reportSize(l *lab, name string) error {
	dir, err := l.ledger()
	if err != nil {
		return err
	}
	size, err := l.sizeAfterGC(dir)
	if err == nil {
		printSize(name, size, l.events)
	}
	return err
}

// reportSizeGrown gives each event a commit of its own, as everyday use does.
func reportSizeGrown(l *lab, name string) error {
	dir, err := l.imported()
	if err != nil {
		return err
	}
	before, err := l.sizeAfterGC(dir)
	if err != nil {
		return err
	}
	notes := max(1, l.tasks/10)
	for range notes {
		if err := l.run(sdj(dir, "note", taskID(l.random.IntN(l.tasks)), sentence(l.random, 12))); err != nil {
			return err
		}
	}
	after, err := l.sizeAfterGC(dir)
	if err == nil {
		printSize(name, after-before, notes)
	}
	return err
}

func printSize(name string, bytes int64, events int) {
	each := float64(bytes) / float64(events)
	fmt.Printf("%-14s %.1f MB for %d events, %.0f bytes each (at most 1024): %s\n", name, megabytes(bytes), events, each, verdict(each <= 1024))
}

func (l *lab) sizeAfterGC(dir string) (bytes int64, err error) {
	if err := l.run(sdj(dir, "gc")); err != nil {
		return 0, err
	}
	err = filepath.WalkDir(filepath.Join(dir, ".git", "objects"), func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			bytes += info.Size()
		}
		return err
	})
	return bytes, err
}
