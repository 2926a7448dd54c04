package cli

import (
	"os"
	"sync"
	"time"
)

// batchedOutput gathers small writes to standard output for a moment, since a
// system call for each echo would take longer than the rest of a loop. It keeps
// their order with standard error.
type batchedOutput struct {
	stdout, stderr *os.File
	direct         bool // a person is watching

	mu      sync.Mutex
	writes  int
	pending []byte
	timer   *time.Timer
	err     error
}

const (
	batchSize  = 32 << 10
	batchDelay = time.Millisecond
	// unbatchedWrites spares a short script the timer.
	unbatchedWrites = 16
)

func (o *batchedOutput) Write(b []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.writes++
	switch {
	case o.direct || o.writes <= unbatchedWrites || len(b) >= batchSize/8:
		o.sendPending()
		o.send(b)
	case len(o.pending)+len(b) >= batchSize:
		o.pending = append(o.pending, b...)
		o.sendPending()
	default:
		if o.pending = append(o.pending, b...); o.timer == nil {
			o.timer = time.AfterFunc(batchDelay, func() { _ = o.flush() }) // the next write meets the error
		}
	}
	return len(b), o.err
}

func (o *batchedOutput) send(b []byte) {
	if o.err == nil && len(b) > 0 {
		_, o.err = o.stdout.Write(b)
	}
}

func (o *batchedOutput) sendPending() {
	o.send(o.pending)
	o.pending = o.pending[:0]
}

// flush writes what is pending, and returns the first error of any write.
func (o *batchedOutput) flush() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.sendPending()
	o.timer = nil
	return o.err
}

// errorOutput is the standard error that goes with a batchedOutput.
type errorOutput struct{ *batchedOutput }

func (e errorOutput) Write(b []byte) (int, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.sendPending()
	return e.stderr.Write(b)
}
