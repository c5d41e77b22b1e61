package protect

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
	"time"

	"sdj/gitcore"
)

// Git writes a checkout's files first and moves HEAD afterwards, so a change
// there gets this long to turn out to be a switch, a pull or a landing.
const (
	settleTime = time.Second
	settleBusy = 30 * time.Second
	settlePoll = 20 * time.Millisecond
)

// followCheckout moves the baseline of the hooks that the user's checkout
// tracks to what is committed there. It reports whether others in it differ.
func (s *fileSet) followCheckout(now Fingerprint) (unexplained bool) {
	for _, name := range Changed(s.states, now) {
		path, inside := s.inCheckout(name)
		is, exists := now[name]
		switch {
		case !inside:
		case exists && s.isCommitted(path, is, s.states[name]):
			s.record(name, is)
			s.tracked[name] = true
		case !exists && s.tracked[name] && !s.inHead(path):
			delete(s.states, name)
		default:
			unexplained = true
		}
	}
	return unexplained
}

func (s *fileSet) inCheckout(name string) (path string, inside bool) {
	path, inside = strings.CutPrefix(name, s.repo.Root+"/")
	return filepath.ToSlash(path), inside && s.repo.Root != "" && !strings.HasPrefix(name, s.repo.CommonDir+"/")
}

func (s *fileSet) inHead(path string) bool {
	id, _ := s.repo.Resolve("HEAD:" + path)
	return id != ""
}

// isCommitted also knows the commit being merged. A change of mode alone is
// no commit's doing unless HEAD has moved.
func (s *fileSet) isCommitted(path string, is, was FileState) bool {
	if is.Sum == was.Sum && is.Link == was.Link && s.currentHead() == s.head {
		return false
	}
	for _, commit := range []string{"HEAD", "MERGE_HEAD"} {
		blob, err := s.repo.Read(commit + ":" + path)
		sum := sha256.Sum256(blob.Data)
		if err == nil && (is.Sum == hex.EncodeToString(sum[:]) || is.Link != "" && is.Link == string(blob.Data)) {
			return true
		}
	}
	return false
}

func (s *fileSet) currentHead() gitcore.OID {
	id, _ := s.repo.Resolve("HEAD") // a branch may be unborn
	return id
}

func (s *fileSet) noteTracked() {
	for name := range s.states {
		if path, inside := s.inCheckout(name); inside {
			s.tracked[name], s.head = s.inHead(path), s.currentHead()
		}
	}
}

// extended allows for a large checkout, during which Git holds the index's lock.
func (s *fileSet) extended(deadline time.Time) time.Time {
	index := filepath.Join(s.repo.GitDir, "index")
	if info, err := os.Stat(index); gitcore.Exists(index+".lock") || err == nil && time.Since(info.ModTime()) < settleTime {
		return deadline.Add(settleBusy)
	}
	return deadline
}
