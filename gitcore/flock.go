package gitcore

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// ErrBusy means that another holder has the lock.
var ErrBusy = errors.New("locked by another process")

// Lock waits for the named OS lock of this repository. Closing the file frees
// it, and so does a crash. A child that is handed the file holds the lock too,
// which is why this is a plain file and not a lock library's handle.
func (r *Repo) Lock(name ...string) (*os.File, error) { return r.flock(unix.LOCK_EX, name) }

// TryLock is Lock, but returns ErrBusy instead of waiting.
func (r *Repo) TryLock(name ...string) (*os.File, error) {
	return r.flock(unix.LOCK_EX|unix.LOCK_NB, name)
}

func (r *Repo) flock(how int, name []string) (*os.File, error) {
	path := r.StateDir("locks", filepath.Join(name...))
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, fmt.Errorf("lock: %w", err)
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDONLY, 0o666)
	if err != nil {
		return nil, fmt.Errorf("lock: %w", err)
	}
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		err = unix.Flock(int(file.Fd()), how)
	}
	if err == nil {
		return file, nil
	}
	file.Close()
	if errors.Is(err, unix.EWOULDBLOCK) {
		return nil, ErrBusy
	}
	return nil, fmt.Errorf("lock %s: %w", path, err)
}

// AwaitLock is Lock for a wait that may be long, and ends with ctx.
func (r *Repo) AwaitLock(ctx context.Context, name ...string) (*os.File, error) {
	type outcome struct {
		file *os.File
		err  error
	}
	taken := make(chan outcome)
	go func() {
		file, err := r.Lock(name...)
		select {
		case taken <- outcome{file, err}:
		case <-ctx.Done():
			file.Close()
		}
	}()
	select {
	case o := <-taken:
		return o.file, o.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
