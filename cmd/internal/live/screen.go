package live

import (
	"io"
	"math"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// CanDraw reports whether w is a terminal that can move its cursor.
func CanDraw(w io.Writer) bool {
	file, ok := w.(*os.File)
	kind := os.Getenv("TERM")
	return ok && kind != "" && kind != "dumb" && term.IsTerminal(int(file.Fd()))
}

// screen redraws the last lines of a terminal. Between frames the cursor rests
// on a blank line above them, so erasing needs no count of lines that a resize
// may have wrapped, and an echoed key spoils nothing. No mode is left switched.
type screen struct {
	out    io.Writer
	colour bool
	shown  string
}

const (
	eraseRest = "\x1b[J"
	// The space keeps tmux from taking it for a cleared screen, which it copies to the scrollback.
	eraseBelow = "\r " + eraseRest + "\r"
	// A terminal may think a character wider than we do.
	wrapOff, wrapOn = "\x1b[?7l", "\x1b[?7h"
)

// size is the room for a frame. A background job has none.
func (s *screen) size() (width, height int) {
	width, height = 80, 24
	if file, ok := s.out.(*os.File); ok {
		if group, err := unix.IoctlGetInt(int(file.Fd()), unix.TIOCGPGRP); err == nil && group != unix.Getpgrp() {
			s.shown = "" // what is below the cursor is the shell's by now
			return 0, 0
		}
		if w, h, err := term.GetSize(int(file.Fd())); err == nil && w > 0 && h > 0 {
			width, height = w, h
		}
	}
	return width - 1, height - 2
}

// draw adds lines that stay, and replaces the frame below them.
func (s *screen) draw(staying, frame []line, width int) {
	var above, below strings.Builder
	for _, l := range staying {
		above.WriteString(l.render(math.MaxInt, s.colour) + "\n")
	}
	if len(frame) > 0 {
		below.WriteString(wrapOff)
		for _, l := range frame {
			below.WriteString("\n" + l.render(width, s.colour))
		}
		below.WriteString(wrapOn + "\r\x1b[" + strconv.Itoa(len(frame)) + "A")
	}
	if above.Len() == 0 && below.String() == s.shown {
		return
	}
	erase := eraseBelow
	if s.shown == "" {
		erase = ""
	}
	s.shown = below.String()
	_, _ = io.WriteString(s.out, erase+above.String()+s.shown) // a terminal that has gone away does not stop the work
}

// suspend takes the frame away and stops the process, as Ctrl-Z asks.
func (s *screen) suspend() {
	if s.shown != "" {
		// The shell may have printed its prompt by now, so the cursor stays where it is.
		_, _ = io.WriteString(s.out, eraseRest)
		s.shown = ""
	}
	// Go cannot give SIGTSTP its default action back. SIGTTIN stops us likewise and,
	// unlike SIGSTOP, does nothing where there is no shell to continue the job.
	_ = unix.Kill(os.Getpid(), unix.SIGTTIN)
}
