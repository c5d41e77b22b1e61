package protect

import (
	"bytes"
	"io"
	"slices"
)

// Writer masks a stream in bounded memory. Whole lines are passed on at once,
// unless they may belong to a private key. Close flushes the rest and leaves
// dst open. The writer is not safe for concurrent use.
func (m *Masker) Writer(dst io.Writer) io.WriteCloser {
	return &maskWriter{masker: m, dst: dst}
}

// maxPending is how long a line may grow before its start is passed on.
const maxPending = 8 * maxSecret

type maskWriter struct {
	masker       *Masker
	dst          io.Writer
	pending, out []byte
}

func (w *maskWriter) Write(p []byte) (int, error) {
	written := 0
	for chunk := range slices.Chunk(p, maxPending) {
		w.pending = append(w.pending, chunk...)
		limit := 0
		if newline := bytes.LastIndexByte(chunk, '\n'); newline >= 0 {
			limit = len(w.pending) - len(chunk) + newline + 1
		}
		if len(w.pending)-limit > maxPending {
			limit = len(w.pending) - maxSecret
		}
		if err := w.flush(limit, true); err != nil {
			return written, err
		}
		written += len(chunk)
	}
	return written, nil
}

func (w *maskWriter) Close() error { return w.flush(len(w.pending), false) }

func (w *maskWriter) flush(limit int, more bool) error {
	if limit == 0 {
		return nil
	}
	var used int
	w.out, used = w.masker.appendMasked(w.out[:0], w.pending, limit, more)
	w.pending = slices.Delete(w.pending, 0, used)
	_, err := w.dst.Write(w.out)
	return err
}
