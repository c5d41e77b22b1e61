package confine

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The Landlock versions that added a right we use. Before the first, a confined
// program cannot move a file to another directory, which breaks most builds.
const (
	abiRefer    = 2
	abiTruncate = 3
)

const (
	fileRights  = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	lockRights  = unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_DIR
	storeRights = unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_REFER
	// deviceRights are never granted: with a device node root could write any disk.
	deviceRights = unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK
	writeRights  = fileRights | lockRights | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE | unix.LANDLOCK_ACCESS_FS_REFER |
		unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SYM |
		unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO
)

// Available says why commands cannot be confined here, or returns nil.
func Available() error {
	_, err := handledRights(landlockABI())
	return err
}

// landlockABI is 0 without Landlock.
func landlockABI() int {
	abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(abi)
}

func handledRights(abi int) (uint64, error) {
	switch {
	case abi < abiRefer:
		return 0, fmt.Errorf("%w (it takes Linux 5.19 or newer with Landlock enabled)", ErrNoSandbox)
	case abi < abiTruncate:
		return (writeRights | deviceRights) &^ unix.LANDLOCK_ACCESS_FS_TRUNCATE, nil
	}
	return writeRights | deviceRights, nil
}

// prepare builds the ruleset in the runner, where a failure can be explained.
// The supervisor only has to enter it.
func (s *Sandbox) prepare(program string, argv []string) (launch, error) {
	handled, err := handledRights(landlockABI())
	if err != nil {
		return launch{}, err
	}
	attr := unix.LandlockRulesetAttr{Handled_access_fs: handled}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return launch{}, fmt.Errorf("create a Landlock ruleset: %w", errno)
	}
	ruleset := os.NewFile(fd, "landlock")
	devices := []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/tty", "/dev/ptmx", "/dev/pts"}
	for _, path := range slices.Concat(devices, s.Writable) {
		err = errors.Join(err, allow(fd, path, handled&writeRights))
	}
	for _, path := range s.Stores {
		err = errors.Join(err, allow(fd, path, storeRights))
	}
	for _, path := range s.Locks {
		err = errors.Join(err, allow(fd, path, lockRights))
	}
	if err != nil {
		ruleset.Close()
		return launch{}, err
	}
	return launch{program, argv, []*os.File{ruleset}}, nil
}

func allow(ruleset uintptr, path string, rights uint64) error {
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if slices.Contains([]error{unix.ENOENT, unix.ENOTDIR, unix.ELOOP, unix.EACCES}, err) {
		return nil
	} else if err != nil {
		return fmt.Errorf("allow writes to %s: %w", path, err)
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if unix.Fstat(fd, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		rights &= fileRights
	}
	if rights == 0 {
		return nil
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: rights, Parent_fd: int32(fd)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	if errno != 0 {
		return fmt.Errorf("allow writes to %s: %w", path, errno)
	}
	return nil
}

// enterSandbox confines the calling thread, and so the command that it forks.
// The other threads stay free, so the command must not be able to trace this one.
func enterSandbox(ruleset int) error {
	if err := errors.Join(unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0), unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)); err != nil {
		return err
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, uintptr(ruleset), 0, 0); errno != 0 {
		return errno
	}
	return nil
}
