package sed

import (
	"bytes"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
)

// output is somewhere that lines go.
type output struct {
	*tool.Writer
	name string
	// owed is set after a line without a delimiter, which gets one if more follows.
	owed      bool
	immediate bool
}

// appendix is text, or the name of a file, to print at the end of the cycle.
type appendix struct {
	text   string
	isFile bool
	// charged marks text that was copied from a file.
	charged bool
}

// openOutput creates the file of a w command, once for each name.
func (e *editor) openOutput(name string) *output {
	if out := e.outputs[name]; out != nil {
		return out
	}
	e.c.Within(budget.Descriptors, len(e.outputs))
	out := &output{name: name}
	switch name {
	case "/dev/stdout":
		out.Writer = e.c.Stdout
	case "/dev/stderr":
		out.Writer, out.immediate = e.c.NewWriter(e.c.FD(2).Dup()), true
	default:
		var err error
		if out.Writer, err = e.c.Create(name); err != nil {
			e.fatalf("couldn't open file %s: %v", name, err)
		}
	}
	if e.outputs == nil {
		e.outputs = map[string]*output{}
	}
	e.outputs[name] = out
	return out
}

func (e *editor) terminate(out *output) {
	if out.owed {
		out.PutByte(e.delimiter)
		out.owed = false
	}
}

func (e *editor) write(out *output, line []byte, terminated bool) {
	e.terminate(out)
	_, err := out.Write(line)
	if out.owed = !terminated; terminated {
		out.PutByte(e.delimiter)
	}
	if err != nil || out.immediate || e.unbuffered {
		e.flush(out)
	}
}

func (e *editor) flush(out *output) {
	err := out.Flush()
	if err != nil && out.Writer == e.c.Stdout {
		budget.Unwind(tool.Exit(statusIO)) // the kit words this one
	} else if err != nil {
		e.fatalf("couldn't flush %s: %v", out.name, err)
	}
}

func (e *editor) print(out *output) { e.write(out, e.pattern.bytes(), !e.pattern.unterminated) }

func (e *editor) autoprint() {
	if !e.quiet {
		e.print(e.out)
	}
}

func (e *editor) printFirstLine(out *output) {
	line, _, found := bytes.Cut(e.pattern.bytes(), []byte{e.delimiter})
	e.write(out, line, found || !e.pattern.unterminated)
}

// printText prints the text of c or i.
func (e *editor) printText(text string) {
	if text != "" {
		e.write(e.out, tool.Bytes(text[:len(text)-1]), true)
	}
}

// list is the l command.
func (e *editor) list(width int) {
	if width < 0 {
		width = e.lineLength
	}
	e.terminate(e.out)
	column := 0
	for _, b := range e.pattern.bytes() {
		shown := make([]byte, 0, 4)
		if i := strings.IndexByte("\\\a\b\f\n\r\t\v", b); i >= 0 {
			shown = append(shown, '\\', `\abfnrtv`[i])
		} else if b < ' ' || b > '~' {
			shown = append(shown, '\\', '0'+b>>6, '0'+b>>3&7, '0'+b&7)
		} else {
			shown = append(shown, b)
		}
		if column += len(shown); width > 0 && column >= width {
			e.write(e.out, []byte{'\\'}, true)
			column = len(shown)
		}
		for _, b := range shown {
			e.out.PutByte(b)
		}
	}
	e.write(e.out, []byte{'$'}, true)
}

func (e *editor) enqueue(a appendix) { e.appended = budget.Append(&e.c.Account, e.appended, a) }

// enqueueLine is the R command.
func (e *editor) enqueueLine(name string) {
	source, known := e.sources[name]
	if !known {
		if e.sources == nil {
			e.sources = map[string]*tool.Input{}
		}
		source = e.openSource(name)
		e.sources[name] = source
	}
	if source == nil {
		return
	}
	if source.Delimiter = e.delimiter; source.Scan() {
		e.c.Must(len(source.Line()))
		e.enqueue(appendix{text: string(source.Line()), charged: true})
	}
	e.checkRead(source, name)
}

// openSource opens the file of r or R. One that cannot be opened is no error.
func (e *editor) openSource(name string) *tool.Input {
	if name == "/dev/stdin" {
		e.sharesStdin = true
		return e.c.Stdin()
	}
	source, _ := e.openNamed(name)
	return source
}

func (e *editor) printAppended() {
	e.terminate(e.out)
	for _, a := range e.appended {
		if a.isFile {
			e.printFile(a.text)
			continue
		}
		e.out.WriteString(a.text)
		if a.charged {
			e.c.Release(len(a.text))
		}
	}
	clear(e.appended)
	e.appended = e.appended[:0]
	if e.unbuffered {
		e.flush(e.out)
	}
}

func (e *editor) printFile(name string) {
	if source := e.openSource(name); source != nil {
		e.copyOut(source)
		e.checkRead(source, name)
		source.Close()
	}
}

func (e *editor) copyOut(source *tool.Input) {
	for chunk := source.Chunk(); len(chunk) > 0; chunk = source.Chunk() {
		if _, err := e.out.Write(chunk); err != nil {
			e.flush(e.out)
		}
	}
}

// evaluate is the e command.
func (e *editor) evaluate(command string) {
	if command == "" {
		e.evaluatePattern()
		return
	}
	e.terminate(e.out)
	e.shell(command, e.copyOut)
}

// evaluatePattern replaces the pattern space with what it prints as a command.
func (e *editor) evaluatePattern() {
	e.scratch.clear()
	e.c.Must(len(e.pattern.bytes()))
	e.shell(string(e.pattern.bytes()), func(in *tool.Input) {
		for chunk := in.Chunk(); len(chunk) > 0; chunk = in.Chunk() {
			e.add(&e.scratch, chunk)
		}
	})
	e.c.Release(len(e.pattern.bytes()))
	e.scratch.store = bytes.TrimSuffix(e.scratch.store, []byte{e.delimiter})
	e.adoptScratch()
}

// shell runs a command and lets read consume its output.
func (e *editor) shell(command string, read func(*tool.Input)) {
	child := e.c.Fork()
	r, w := e.c.Pipe()
	child.SetFD(1, w)
	child.Start(func() int {
		status, _ := child.Load([]string{"sh", "-c", command}) // as with popen, only the output counts
		return status
	})
	in := e.c.NewInput(r)
	read(in)
	in.Close()
	_, _ = e.c.Wait(child) // Check sees the only error
	e.c.Check()
}
