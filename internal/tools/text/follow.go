package text

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

// The pause between looks grows from one to the other while nothing happens.
// Both are short, since the real tail learns of a change at once.
const shortestPause, longestPause = time.Millisecond, 20 * time.Millisecond

// follower is tail -f. A nil one does nothing.
type follower struct {
	c             *tool.Call
	byName, retry bool
	pid           int
	pause         time.Duration
	files         []*followed
	current       *followed // whose header was written last
	ignoredPipe   bool
}

type followed struct {
	name string
	in   *tool.Input // holds the file; nil while it is missing
}

func newFollower(c *tool.Call) (*follower, error) {
	f := follower{c: c, pause: longestPause}
	follows := false
	for _, option := range c.Options {
		switch option.Name {
		case "F":
			follows, f.byName, f.retry = true, true, true
		case "f", "follow":
			if follows, f.byName = true, false; option.HasValue {
				how, err := c.Choose("follow", option.Value, "descriptor", "name")
				if err != nil {
					return nil, err
				}
				f.byName = how == "name"
			}
		case "retry":
			f.retry = true
		case "pid":
			pid, ok := parseCount(option.Value)
			if f.pid = pid; !ok || pid > math.MaxInt32 {
				return nil, fmt.Errorf("invalid PID: %s", c.QuoteValue(option.Value))
			}
		case "sleep-interval":
			seconds, err := strconv.ParseFloat(option.Value, 64)
			if err != nil || !(seconds >= 0) {
				return nil, fmt.Errorf("invalid number of seconds: %s", c.QuoteValue(option.Value))
			}
			f.pause = max(time.Duration(min(seconds, longestPause.Seconds())*float64(time.Second)), shortestPause)
		case "max-unchanged-stats":
			if _, ok := parseCount(option.Value); !ok {
				return nil, fmt.Errorf("invalid maximum number of unchanged stats between opens: %s", c.QuoteValue(option.Value))
			}
		}
	}
	switch {
	case f.retry && !follows:
		c.Warnf("warning: --retry ignored; --retry is useful only when following")
	case f.retry && !f.byName:
		c.Warnf("warning: --retry only effective for the initial open")
	}
	if f.pid != 0 && !follows {
		c.Warnf("warning: PID ignored; --pid=PID is useful only when following")
	}
	if !follows {
		return nil, nil
	}
	if f.byName && slices.Contains(c.Files(), "-") {
		return nil, errors.New("cannot follow '-' by name")
	}
	return new(f), nil
}

// add follows a file whose end has been written; nil is one that did not open.
func (f *follower) add(name string, file *proc.File) {
	if f == nil {
		return
	}
	entry := &followed{name: name}
	info, err := file.Stat()
	switch {
	case err != nil && !f.retry:
		return
	case err != nil:
	case info.IsDir():
		f.c.Failf("%s: cannot follow end of this type of file; giving up on this name", tool.QuoteIfNeeded(name))
		return
	case name == "-" && file.Stored() == nil:
		f.ignoredPipe = true
		return
	default:
		entry.in, f.current = f.c.NewInput(file.Dup()), entry
	}
	f.files = append(f.files, entry)
}

func (f *follower) follow(headers *banners) error {
	if f == nil || len(f.files) == 0 && f.ignoredPipe {
		return nil
	}
	c := f.c
	c.Must(tool.BlockSize)
	buffer := make([]byte, tool.BlockSize)
	for pause := shortestPause; len(f.files) > 0; pause = min(2*pause, f.pause) {
		// Asked before the last look, so that the writer's last words are not lost.
		writerGone := f.pid != 0 && c.Sys.Kill(f.pid, 0) != nil
		for _, entry := range f.files {
			moved := f.drain(entry, buffer, headers)
			if f.reopen(entry) && f.drain(entry, buffer, headers) || moved {
				pause = shortestPause
			}
		}
		f.files = slices.DeleteFunc(f.files, func(entry *followed) bool { return entry.in == nil && !f.retry })
		if err := c.Stdout.Flush(); err != nil || writerGone {
			return err
		}
		if c.Stdout.File().Broken() {
			c.Signal(proc.SIGPIPE)
			return tool.Exit(1)
		}
		if err := c.Sleep(pause); err != nil {
			return err
		}
	}
	return errors.New("no files remaining")
}

// drain writes what has been added to a file, and reports whether there was any.
func (f *follower) drain(entry *followed, buffer []byte, headers *banners) (moved bool) {
	if entry.in == nil {
		return false
	}
	c, file := f.c, entry.in.File()
	if offset, err := file.Seek(0, io.SeekCurrent); err == nil {
		if info, err := file.Stat(); err == nil && info.Size < offset {
			c.Warnf("%s: file truncated", tool.QuoteIfNeeded(displayName(entry.name)))
			_, _ = file.Seek(0, io.SeekStart) // it has just been seen to seek
		}
	}
	noWait := make(chan struct{})
	close(noWait)
	for c.Stdout.Err() == nil {
		n, _ := file.ReadWith(c.Process, buffer, proc.ReadMode{Timeout: noWait}) // the next look tries again
		if n == 0 {
			break
		}
		if f.current != entry {
			headers.write(entry.name)
		}
		f.current, moved = entry, true
		c.Stdout.Put(buffer[:n])
	}
	return moved
}

// reopen moves to the file that a name has come to mean, and reports whether it did.
func (f *follower) reopen(entry *followed) bool {
	c, name := f.c, tool.Quote(entry.name)
	if entry.in != nil && !f.byName {
		return false
	}
	event := "has appeared"
	named, err := c.Stat(entry.name)
	if entry.in != nil {
		if open, _ := entry.in.File().Stat(); err == nil && open.SameFile(named) {
			return false
		}
		entry.in.Close()
		entry.in, event = nil, "has been replaced"
		if err != nil && f.retry {
			c.Warnf("%s has become inaccessible: %v", name, err)
		} else if err != nil {
			c.Warnf("%v", fileError(entry.name, err))
		}
	}
	if err != nil || named.IsDir() {
		return false
	}
	file, err := c.OpenFile(entry.name, vfs.ReadOnly, 0)
	if err != nil {
		return false
	}
	c.Warnf("%s %s;  following new file", name, event)
	entry.in = c.NewInput(file)
	return true
}
