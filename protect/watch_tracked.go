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
func (h *hookFiles) followCheckout(now Fingerprint) (unexplained bool) {
	for _, name := range Changed(h.states, now) {
		path, inside := h.inCheckout(name)
		is, exists := now[name]
		switch {
		case !inside:
		case exists && h.isCommitted(path, is, h.states[name]):
			h.record(name, is)
			h.tracked[name] = true
		case !exists && h.tracked[name] && !h.inHead(path):
			delete(h.states, name)
		default:
			unexplained = true
		}
	}
	return unexplained
}

func (h *hookFiles) inCheckout(name string) (path string, inside bool) {
	path, inside = strings.CutPrefix(name, h.repo.Root+"/")
	return filepath.ToSlash(path), inside && h.repo.Root != "" && !strings.HasPrefix(name, h.repo.CommonDir+"/")
}

func (h *hookFiles) inHead(path string) bool {
	id, _ := h.repo.Resolve("HEAD:" + path)
	return id != ""
}

// isCommitted also knows the commit being merged. A change of mode alone is
// no commit's doing unless HEAD has moved.
func (h *hookFiles) isCommitted(path string, is, was FileState) bool {
	if is.Sum == was.Sum && is.Link == was.Link && h.currentHead() == h.head {
		return false
	}
	for _, commit := range []string{"HEAD", "MERGE_HEAD"} {
		blob, err := h.repo.Read(commit + ":" + path)
		sum := sha256.Sum256(blob.Data)
		if err == nil && (is.Sum == hex.EncodeToString(sum[:]) || is.Link != "" && is.Link == string(blob.Data)) {
			return true
		}
	}
	return false
}

func (h *hookFiles) currentHead() gitcore.OID {
	id, _ := h.repo.Resolve("HEAD") // a branch may be unborn
	return id
}

func (h *hookFiles) noteTracked() {
	for name := range h.states {
		if path, inside := h.inCheckout(name); inside {
			h.tracked[name], h.head = h.inHead(path), h.currentHead()
		}
	}
}

// extended allows for a large checkout, during which Git holds the index's lock.
func (h *hookFiles) extended(deadline time.Time) time.Time {
	index := filepath.Join(h.repo.GitDir, "index")
	if info, err := os.Stat(index); gitcore.Exists(index+".lock") || err == nil && time.Since(info.ModTime()) < settleTime {
		return deadline.Add(settleBusy)
	}
	return deadline
}
