package awk

import "github.com/whelk-sh/whelk/internal/tool"

// printing compiles print and printf.
func (m *machine) printing(n *node) statement {
	kids := n.kids
	if kids[0] == nil {
		kids = kids[1:]
	}
	operands, redirected := m.values(kids), n.kids[0] != nil
	f, interactive := &format{}, m.stdout.File().IsTerminal()
	return func() flow {
		base := m.pushAll(operands)
		args, w := m.stack[base:], m.stdout
		var s *stream
		if m.at = n.pos; redirected {
			if s = m.output(n.text, m.string(args[0])); s != nil {
				w = s.writer
			}
			args = args[1:]
		}
		var err error
		if n.op == opPrint {
			err = m.print(w, args)
		} else {
			_, err = w.Write(m.sprintf(f, args))
		}
		if err == nil && (s != nil && s.immediate || s == nil && interactive) {
			err = w.Flush()
		}
		if err != nil {
			m.writeFailed(s, err)
		}
		m.popTo(base)
		return flowOn
	}
}

func put(w *tool.Writer, s string) {
	if len(s) == 1 {
		w.PutByte(s[0])
	} else {
		w.WriteString(s)
	}
}

func (m *machine) print(w *tool.Writer, args []value) error {
	if len(args) == 0 {
		w.WriteString(m.recordText())
	}
	for i, v := range args {
		if i > 0 {
			put(w, m.fieldSeparator)
		}
		if v.kind() == kindNumber {
			w.Put(m.appendNumber(w.Spare(), v.n, &m.outputFormat))
		} else {
			w.WriteString(v.raw())
		}
	}
	put(w, m.lineEnd)
	return w.Err()
}

// sprintf formats into the working buffer. The first argument is the format.
func (m *machine) sprintf(f *format, args []value) []byte {
	if len(args) == 0 {
		m.fatal("printf: no arguments")
	}
	m.setFormat(f, m.string(args[0]))
	m.buffer = m.appendFormat(m.buffer[:0], f, args[1:])
	return m.buffer
}

func (m *machine) getline(n *node) numberFunc {
	store := func(record string) { m.setRecord(record, kindInput) }
	if n.kids[0] != nil {
		t := m.target(n.kids[0])
		store = func(record string) {
			base, v := len(m.stack), input(record)
			if isHeavy(t.node) {
				v = m.hold(v)
			}
			t.set(v)
			m.popTo(base)
		}
	}
	if n.kids[1] == nil {
		return func() float64 {
			if m.inFileHook {
				m.fatalAt(n.pos, "non-redirected `getline' invalid inside `BEGINFILE' or `ENDFILE' rule")
			}
			record, ok := m.nextRecord()
			if ok {
				store(record)
			}
			return truth(ok)
		}
	}
	name := m.value(n.kids[1])
	return func() float64 {
		source := m.string(name())
		m.at = n.pos
		s := m.source(n.text, source)
		if s == nil {
			return -1
		}
		if s.reader == nil {
			m.fatal("getline: attempt to read from closed read end of two-way pipe")
		}
		record, ok := m.read(s.reader)
		if ok {
			store(record)
		} else if err := s.reader.in.Err(); err != nil {
			m.setErrno(err)
			return -1
		}
		return truth(ok)
	}
}
