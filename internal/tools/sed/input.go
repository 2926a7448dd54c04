package sed

import (
	"fmt"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/inplace"
	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/regex"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

// input is the editor's place in its files.
type input struct {
	names    []string // still to be opened
	file     *tool.Input
	opened   string // the name of file, which may be ahead of the current line
	name     string // of the current line's file
	line     int
	badInput bool
	// sharesStdin means that r or R may take text from under the sieve.
	sharesStdin bool
	sieve       regex.Sieve
	draft       *inplace.Draft
}

// readLine reads the next line into the pattern space, or onto its end.
func (e *editor) readLine(appending bool) bool {
	if len(e.appended) > 0 {
		e.printAppended()
	}
	e.replaced = false
	for e.file == nil || !e.file.Scan() {
		if !e.nextFile() {
			return false
		}
	}
	text := e.file.Text()
	if appending {
		e.addLine(&e.pattern, text)
	} else {
		e.pattern.clear()
		e.add(&e.pattern, text)
	}
	e.pattern.unterminated = len(text) == len(e.file.Line())
	e.name = e.opened
	e.sieve.Advance(len(e.file.Line()))
	e.line++
	return true
}

func (e *editor) atLastLine() bool {
	for len(e.file.Peek(1)) == 0 {
		if e.separate || len(e.names) == 0 {
			return true
		}
		if !e.nextFile() {
			e.file = e.c.WrapInput(strings.NewReader(""))
		}
	}
	return false
}

// nextFile moves on to the next file that can be opened.
func (e *editor) nextFile() bool {
	e.closeFile()
	for len(e.names) > 0 {
		e.opened, e.names = e.names[0], e.names[1:]
		file, err := e.open()
		if err != nil {
			e.c.Check()
			// Unlike Warnf, this leaves buffered output waiting, as GNU sed does.
			_, _ = e.c.FD(2).Write(e.c.Process, fmt.Appendf(nil, "sed: can't read %s: %v\n", e.opened, err))
			e.badInput = true
			continue
		}
		e.file, file.Delimiter = file, e.delimiter
		if e.separate {
			e.startOver()
		}
		if e.inPlace {
			e.beginReplacement()
		}
		return true
	}
	return false
}

func (e *editor) open() (*tool.Input, error) {
	if e.opened == "-" && !e.inPlace {
		if e.unbuffered {
			return e.c.WrapInput(lineReader{e}), nil
		}
		return e.c.Stdin(), nil
	}
	if e.followLinks {
		info, err := e.c.Lstat(e.opened)
		if err == nil && !info.Mode.IsRegular() {
			var target string
			if target, err = e.c.Realpath(e.opened); err == nil {
				e.opened = target
			}
		}
		if err != nil {
			e.fatalf("couldn't readlink %s: %v", e.opened, err)
		}
	}
	return e.openNamed(e.opened)
}

// openNamed opens a file, for which "-" is an ordinary name.
func (e *editor) openNamed(name string) (*tool.Input, error) {
	f, err := e.c.OpenFile(name, vfs.ReadOnly, 0)
	if err != nil {
		return nil, err
	}
	return e.c.NewInput(f), nil
}

// lineReader takes no more than a line at a time from standard input.
type lineReader struct{ e *editor }

func (r lineReader) Read(b []byte) (int, error) {
	return r.e.c.FD(0).ReadWith(r.e.c.Process, b, proc.ReadMode{Delimited: true, Delimiter: r.e.delimiter})
}

// startOver forgets what the script learnt from the previous file.
func (e *editor) startOver() {
	e.line = 0
	e.hold.clear()
	e.resetRanges()
	for _, source := range e.sources {
		if source != nil {
			source.Close()
		}
	}
	clear(e.sources)
}

func (e *editor) closeFile() {
	if e.file == nil {
		return
	}
	e.checkRead(e.file, e.opened)
	e.file.Close()
	e.file = nil
	if e.draft != nil {
		e.commitReplacement()
	}
}

func (e *editor) checkRead(in *tool.Input, name string) {
	e.c.Check()
	if err := in.Err(); err != nil {
		if name == "-" {
			name = "stdin"
		}
		e.fatalf("read error on %s: %v", name, err)
	}
}

func (e *editor) fatalf(format string, args ...any) {
	e.c.Check()
	budget.Unwind(e.c.Fatalf(statusIO, format, args...))
}

func (e *editor) beginReplacement() {
	info, err := e.file.File().Stat()
	if err != nil || !info.Mode.IsRegular() {
		e.fatalf("couldn't edit %s: not a regular file", e.opened)
	}
	if e.draft, err = inplace.Begin(e.c, e.opened, info.Mode); err != nil {
		e.fatalf("%v", err)
	}
	e.out = &output{Writer: e.draft.Writer, name: e.opened}
}

func (e *editor) commitReplacement() {
	backup := ""
	if e.backup != "" && e.backup != "*" {
		if backup = e.opened + e.backup; strings.Contains(e.backup, "*") {
			backup = strings.ReplaceAll(e.backup, "*", e.opened)
		}
	}
	if err := e.draft.Commit(backup); err != nil {
		e.fatalf("%v", err)
	}
	e.draft, e.out = nil, &e.stdout
}
