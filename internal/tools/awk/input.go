package awk

import (
	"errors"
	"strings"

	"github.com/whelk-sh/whelk/internal/inplace"
	"github.com/whelk-sh/whelk/internal/regex"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

// mainInput is the machine's place in the files of ARGV.
type mainInput struct {
	reader   *reader
	name     string
	argument int // the last one looked at
	hadFile  bool
	sieve    regex.Sieve
	draft    *inplace.Draft
}

// nextRecord reads from the main input, and counts the record.
func (m *machine) nextRecord() (string, bool) {
	for m.main.reader != nil || m.nextFile() {
		if record, ok := m.read(m.main.reader); ok {
			m.countRecords(1)
			return record, true
		}
		if err := m.main.reader.in.Err(); err != nil {
			m.fatalAt(nowhere, "error reading input file `%s': %v", m.main.name, err)
		}
		m.closeFile()
	}
	return "", false
}

func (m *machine) countRecords(n float64) {
	if total, inFile := m.recordNumber, m.fileRecordNumber; total.meta == plainNumber && inFile.meta == plainNumber {
		total.n, inFile.n = total.n+n, inFile.n+n
	} else {
		*total, *inFile = number(total.number()+n), number(inFile.number()+n)
	}
}

// skipIdleRecords passes over the records ahead that none of the patterns can match.
func (m *machine) skipIdleRecords(patterns []func() *regex.Regexp) {
	r, sieve := m.main.reader, &m.main.sieve
	if r == nil || r.pending == "" || m.csv || len(m.recordSeparator) != 1 {
		return
	}
	ahead := tool.Bytes(r.pending[:len(r.pending)-1]) // the last record is END's $0
	for _, re := range patterns {
		ahead = sieve.Narrow(ahead, re())
	}
	records, count := sieve.Pass(ahead, m.recordSeparator[0])
	r.pending = r.pending[len(records):]
	m.countRecords(float64(count))
}

// nextFile opens the next file, and makes the assignments on the way to it.
func (m *machine) nextFile() bool {
	for in := &m.main; in.argument+1 < m.global("ARGC").int(); {
		m.c.Check()
		in.argument++
		element := m.find(m.global("ARGV").array(), integerKey(in.argument))
		if element == nil {
			continue
		}
		argument := m.string(*element)
		if argument == "" || m.assignArgument(argument) {
			continue
		}
		*m.global("ARGIND") = integer(in.argument)
		if m.openFile(argument) {
			return true
		}
	}
	return !m.main.hadFile && m.openFile("-")
}

// assignArgument carries out an argument of the form name=value.
func (m *machine) assignArgument(argument string) bool {
	name, content, ok := strings.Cut(argument, "=")
	if !ok || name == "" || nameLength(name) < len(name) {
		return false
	}
	if m.isKeyword(name) || findBuiltin(name) != nil {
		m.fatalAt(nowhere, "cannot use gawk builtin `%s' as variable name", name)
	}
	if m.functionsByName[name] != nil {
		m.fatalAt(nowhere, "cannot use function `%s' as variable name", name)
	}
	if trailing := len(content) - len(strings.TrimRight(content, `\`)); trailing%2 == 1 && len(content) > 1 {
		content = content[:len(content)-1]
	}
	v := input(m.unescape(content, nowhere))
	if len(content) > 2 && strings.HasPrefix(content, "@/") && strings.HasSuffix(content, "/") {
		v = textOf(kindRegex, content[2:len(content)-1])
	}
	m.target(&node{op: opVariable, text: strings.TrimPrefix(name, "awk::"), local: -1, pos: nowhere}).set(v)
	return true
}

// openInput opens a file for reading, and refuses a directory.
func (m *machine) openInput(name string) (*reader, error) {
	if name == "-" || name == "/dev/stdin" {
		if m.stdin == nil {
			m.stdin = &reader{in: m.c.Stdin()}
		}
		return m.stdin, nil
	}
	in, err := m.c.Open(name)
	if err != nil {
		m.c.Check()
		return nil, err
	}
	if info, _ := in.File().Stat(); info.IsDir() {
		in.Close()
		return nil, vfs.EISDIR
	}
	return &reader{in: in}, nil
}

func (m *machine) openFile(name string) bool {
	r, err := m.openInput(name)
	m.main.hadFile, m.main.name = true, name
	*m.global("FILENAME"), *m.fileRecordNumber = text(name), number(0)
	m.setErrno(err)
	if err == nil && m.inPlace {
		m.beginReplacement(r.in)
	}
	skipped := m.runFileHook(m.onBeginFile) == flowNextFile
	switch {
	case err == nil && skipped:
		m.main.reader = r
		m.closeFile()
	case err == nil:
		m.main.reader = r
		return true
	case skipped:
	case errors.Is(err, vfs.EISDIR):
		m.warnAt(nowhere, "command line argument `%s' is a directory: skipped", name)
	default:
		m.fatal("cannot open file `%s' for reading: %v", name, err)
	}
	return false
}

func (m *machine) closeFile() {
	if m.main.reader != nil {
		m.main.reader.in.Close()
		m.main.reader = nil
		m.main.sieve.Forget()
		m.runFileHook(m.onEndFile)
	}
	m.commitReplacement()
}

// runFileHook runs the BEGINFILE or ENDFILE rules.
func (m *machine) runFileHook(hook statement) flow {
	if hook == nil {
		return flowOn
	}
	m.inFileHook = true
	result := m.catch(hook)
	if m.inFileHook = false; result == flowExit {
		panic(result)
	}
	return result
}

func (m *machine) setErrno(err error) {
	message := ""
	if err != nil {
		message = err.Error()
	}
	*m.global("ERRNO") = text(message)
}

// beginReplacement sends standard output to a draft of the file, for -i inplace.
func (m *machine) beginReplacement(in *tool.Input) {
	if enable := *m.global("inplace::enable"); enable.kind() != kindUntyped && !enable.isTrue() {
		return
	}
	info, err := in.File().Stat()
	if err != nil || in == m.c.Stdin() || !info.Mode.IsRegular() {
		m.warnAt(nowhere, "inplace::begin: disabling in-place editing for invalid FILENAME `%s'", m.main.name)
		return
	}
	if m.main.draft, err = inplace.Begin(m.c, m.main.name, info.Mode); err != nil {
		m.fatalAt(nowhere, "inplace::begin: %v", err)
	}
	m.stdout = m.main.draft.Writer
}

func (m *machine) commitReplacement() {
	draft := m.main.draft
	if draft == nil {
		return
	}
	backup := ""
	for _, name := range [...]string{"INPLACE_SUFFIX", "inplace::suffix"} {
		if suffix := m.string(*m.global(name)); suffix != "" {
			backup = m.main.name + suffix
		}
	}
	m.stdout = m.c.Stdout
	if err := draft.Commit(backup); err != nil {
		m.fatalAt(nowhere, "inplace::end: %v", err)
	}
	m.main.draft = nil
}
