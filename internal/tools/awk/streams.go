package awk

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

type streamKind uint8

const (
	toFile streamKind = iota
	toCommand
	fromFile
	fromCommand
	coprocess
)

type streamID struct {
	name string
	kind streamKind
}

// stream is an open redirection.
type stream struct {
	streamID
	serial    int
	writer    *tool.Writer // nil for a file that is parked, or standard output
	reader    *reader
	child     *proc.Process
	immediate bool
}

const (
	streamCost = 256
	// maxOpenFiles is how many files keep a buffer. Beyond it they are closed
	// and opened again on demand, so a script may write to any number.
	maxOpenFiles = 128
)

func (m *machine) addStream(id streamID) *stream {
	m.c.Must(streamCost + len(id.name))
	id.name = strings.Clone(id.name)
	if m.streams == nil {
		m.streams = map[streamID]*stream{}
	}
	m.serial++
	s := &stream{streamID: id, serial: m.serial}
	m.streams[id] = s
	return s
}

// streamsInOrder lists the streams, newest first.
func (m *machine) streamsInOrder() []*stream {
	list := make([]*stream, 0, len(m.streams))
	for _, s := range m.streams {
		list = append(list, s)
	}
	slices.SortFunc(list, func(a, b *stream) int { return b.serial - a.serial })
	return list
}

func isStdout(name string) bool { return name == "/dev/stdout" || name == "-" || name == "/dev/fd/1" }

func (m *machine) redirection(operator, name string, file, command streamKind) streamID {
	if m.sandboxed {
		m.fatal("redirection not allowed in sandbox mode")
	}
	if name == "" {
		m.fatal("expression for `%s' redirection has null string value", operator)
	}
	switch operator {
	case "|":
		return streamID{name, command}
	case "|&":
		return streamID{name, coprocess}
	}
	return streamID{name, file}
}

// output returns the stream that print writes to, or nil for standard output.
func (m *machine) output(operator, name string) *stream {
	id := m.redirection(operator, name, toFile, toCommand)
	s := m.streams[id]
	switch {
	case s != nil && s.writer != nil:
	case id.kind == toFile && isStdout(name):
	case id.kind == toFile && s == nil:
		s = m.addStream(id)
		m.openOutput(s, operator == ">>")
	case id.kind == toFile:
		m.openOutput(s, true)
	case s == nil:
		s = m.startCommand(id)
	default:
		m.fatal("print: attempt to write to closed write end of two-way pipe")
	}
	return s
}

func (m *machine) openOutput(s *stream, appending bool) {
	fd, err := strconv.Atoi(strings.TrimPrefix(s.name, "/dev/fd/"))
	if s.name == "/dev/stderr" {
		fd, err = 2, nil
	}
	if err == nil && s.name[0] == '/' && m.c.FD(fd) != nil {
		s.writer, s.immediate = m.c.NewWriter(m.c.FD(fd).Dup()), fd == 2
		return
	}
	if len(m.openFiles) == maxOpenFiles {
		m.park(m.openFiles[m.serial%maxOpenFiles])
	}
	flag := vfs.Create | vfs.Truncate
	if appending {
		flag = vfs.Create | vfs.Append
	}
	if s.writer, err = m.c.OpenWriter(s.name, flag, 0o666); err != nil {
		m.fatal("cannot redirect to `%s': %v", s.name, err)
	}
	if s.writer.File().Stored() != nil {
		m.openFiles = append(m.openFiles, s)
	}
}

// park closes a stream's writer.
func (m *machine) park(s *stream) {
	w := s.writer
	s.writer = nil
	m.openFiles = slices.DeleteFunc(m.openFiles, func(open *stream) bool { return open == s })
	// A command need not read all that it is sent.
	if err := w.Close(); err != nil && s.child == nil {
		m.writeFailed(s, err)
	}
}

func (m *machine) writeFailed(s *stream, err error) {
	m.c.Check()
	if s != nil {
		m.fatal("print to \"%s\" failed: %v", s.name, err)
	}
	if errors.Is(err, vfs.EPIPE) && m.ignoringSIGPIPE {
		m.c.Handle(proc.SIGPIPE, proc.Default)
		m.c.Signal(proc.SIGPIPE)
		m.c.Check()
	}
	budget.Unwind(err)
}

// source returns the stream that getline reads from, or nil if it cannot be opened.
func (m *machine) source(operator, name string) *stream {
	id := m.redirection(operator, name, fromFile, fromCommand)
	if s := m.streams[id]; s != nil {
		m.flush(s)
		return s
	}
	if id.kind != fromFile {
		return m.startCommand(id)
	}
	m.c.Within(budget.Descriptors, m.openInputs+1)
	r, err := m.openInput(name)
	if err != nil {
		m.setErrno(err)
		return nil
	}
	s := m.addStream(id)
	s.reader = r
	m.openInputs++
	return s
}

// fork returns a child with the environment that ENVIRON holds.
func (m *machine) fork() *proc.Process {
	m.flushAll()
	var environment proc.EnvList
	if m.environment != nil {
		for k, v := range m.environment.all() {
			m.heap.Alloc(len(k.text) + len(v.raw()))
			environment = append(environment, k.String()+"="+m.string(*v))
		}
	}
	child := m.c.Fork()
	if m.environment != nil {
		child.Env = environment
	}
	if m.ignoringSIGPIPE {
		child.Handle(proc.SIGPIPE, proc.Default)
	}
	child.SetFD(1, m.stdout.File().Dup())
	return child
}

func shell(child *proc.Process, command string) func() int {
	return func() int {
		status, _ := child.Load([]string{"sh", "-c", command}) // the status tells
		return status
	}
}

// exitStatus is what system and close return for a child that has ended.
func exitStatus(child *proc.Process) int {
	if signal, ok := errors.AsType[proc.Signal](child.Err()); ok {
		return 256 + int(signal)
	}
	return child.Status()
}

func (m *machine) system(command string) int {
	if m.sandboxed {
		m.fatal("'system' function not allowed in sandbox mode")
	}
	child := m.fork()
	child.Run(shell(child, command))
	m.c.Check()
	return exitStatus(child)
}

func (m *machine) startCommand(id streamID) *stream {
	s := m.addStream(id)
	s.child = m.fork()
	if id.kind != fromCommand {
		if !m.c.Ignores(proc.SIGPIPE) {
			m.ignoringSIGPIPE = true
			m.c.Handle(proc.SIGPIPE, proc.Ignore)
		}
		r, w := m.c.Pipe()
		s.child.SetFD(0, r)
		s.writer = m.c.NewWriter(w)
	}
	if id.kind != toCommand {
		r, w := m.c.Pipe()
		s.child.SetFD(1, w)
		s.reader = &reader{in: m.c.NewInput(r)}
	}
	s.child.Start(shell(s.child, s.name))
	return s
}

func (m *machine) flush(s *stream) {
	if s.writer != nil {
		if err := s.writer.Flush(); err != nil && s.child == nil {
			m.writeFailed(s, err)
		}
	}
}

func (m *machine) flushStdout() {
	if err := m.stdout.Flush(); err != nil {
		m.writeFailed(nil, err)
	}
}

func (m *machine) flushAll() {
	m.flushStdout()
	for _, s := range m.streamsInOrder() {
		m.flush(s)
	}
}

// named returns the newest stream of that name, or nil.
func (m *machine) named(name string) (newest *stream) {
	for kind := toFile; kind <= coprocess; kind++ {
		if s := m.streams[streamID{name, kind}]; s != nil && (newest == nil || s.serial > newest.serial) {
			newest = s
		}
	}
	return newest
}

func (m *machine) closeStream(s *stream) int {
	delete(m.streams, s.streamID)
	m.c.Release(streamCost + len(s.name))
	if s.writer != nil {
		m.park(s)
	}
	if s.reader != nil {
		s.reader.in.Close()
	}
	if s.kind == fromFile {
		m.openInputs--
	}
	if s.child == nil {
		return 0
	}
	_, _ = m.c.Wait(s.child) // Check sees the only error
	m.c.Check()
	return exitStatus(s.child)
}

func builtinClose(m *machine, args []value) value {
	name := m.string(args[0])
	s := m.named(name)
	if s == nil && !isStdout(name) {
		m.setErrno(errors.New("close of redirection that was never opened"))
		return number(-1)
	}
	if s == nil || s.child != nil || s.immediate {
		m.flushStdout()
	}
	if s == nil {
		return number(0)
	}
	if len(args) > 1 && s.kind == coprocess {
		switch end := strings.ToLower(m.string(args[1])); {
		case end != "to" && end != "from":
			m.fatal("close: second argument must be `to' or `from'")
		case end == "to" && s.reader != nil && s.writer != nil:
			m.park(s)
			return number(0)
		case end == "from" && s.reader != nil && s.writer != nil:
			s.reader.in.Close()
			s.reader = nil
			return number(0)
		}
	}
	return integer(m.closeStream(s))
}

func builtinFflush(m *machine, args []value) value {
	name := ""
	if len(args) > 0 {
		name = m.string(args[0])
	}
	switch s := m.named(name); {
	case name == "":
		m.flushAll()
	case s != nil:
		m.flush(s)
	case isStdout(name):
		m.flushStdout()
	case name != "/dev/stderr":
		m.warnAt(m.at, "fflush: `%s' is not an open file, pipe or co-process", name)
		return number(-1)
	}
	return number(0)
}
