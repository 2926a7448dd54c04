package binary

import (
	"runtime"

	"github.com/whelk-sh/whelk/internal/tool"
)

const (
	// minConcurrent is the size of a file that repays a goroutine.
	minConcurrent = 128 << 10
	maxConcurrent = 8
)

// summing is the work on one operand.
type summing struct {
	name, sum string
	in        *tool.Input // nil if it could not be opened
	err       error
	wait      func() error // nil unless it runs on another core
}

// eachSum is [tool.Call.EachInput] that sums large files side by side, and shows them in order.
func eachSum(c *tool.Call, sumOf func(*tool.Input) string, show func(name, sum string)) error {
	var pending []*summing
	finishDownTo := func(count int) {
		for ; len(pending) > count; pending = pending[1:] {
			if s := pending[0]; s.finish(sumOf) == nil {
				show(s.name, s.sum)
			} else if c.Stdout.Err() == nil {
				c.Failf("%s: %v", tool.QuoteIfNeeded(s.name), s.err)
			}
		}
	}
	defer func() {
		for _, s := range pending { // only after unwinding
			if s.wait != nil {
				_ = s.wait()
			}
		}
	}()
	names := c.Files()
	for i := 0; i < len(names) && c.Stdout.Err() == nil; i++ {
		s := &summing{name: names[i]}
		s.in, s.err = c.Open(s.name)
		if pending = append(pending, s); s.err != nil || len(names) == 1 || s.name == "-" || !isLarge(s.in) {
			finishDownTo(0)
			continue
		}
		s.in.Detached = true
		s.wait = c.Go(func() error {
			s.sum = sumOf(s.in)
			return nil
		})
		finishDownTo(min(2*runtime.GOMAXPROCS(0), maxConcurrent) - 1)
	}
	finishDownTo(0)
	return c.Stdout.Err()
}

func isLarge(in *tool.Input) bool {
	info, err := in.File().Stat()
	return err == nil && info.Mode.IsRegular() && info.Size >= minConcurrent
}

func (s *summing) finish(sumOf func(*tool.Input) string) error {
	if s.err != nil {
		return s.err
	}
	defer s.in.Close()
	if s.wait == nil {
		s.sum = sumOf(s.in)
	} else if s.err = s.wait(); s.err != nil {
		return s.err
	}
	s.err = s.in.Err()
	return s.err
}
