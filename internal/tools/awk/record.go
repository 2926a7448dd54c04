package awk

import "github.com/whelk-sh/whelk/internal/budget"

// record is $0 and its fields. They are found in the text on demand, until
// one is assigned; from then on they are values, and the text is made on demand.
type record struct {
	cut
	kind   kind // of $0
	fields []value
	edited bool // fields holds the fields
	stale  bool // text does not show the edits yet
}

func (m *machine) setRecord(s string, k kind) {
	r := &m.record
	if m.splitterChanged {
		m.chooseSplitter()
	}
	if r.edited {
		clear(r.fields)
		r.fields, r.edited, r.stale = r.fields[:0], false, false
	}
	r.kind = k
	r.reset(s)
}

// chooseSplitter applies a change of FS or its like, which waits for the next record.
func (m *machine) chooseSplitter() {
	m.splitterChanged = false
	switch how := *m.global(m.splitBy); {
	case m.csv:
		m.record.splitter = splitter{mode: splitCSV}
	case m.splitBy == "FIELDWIDTHS":
		m.record.splitter = m.parseWidths(m.string(how))
	case m.splitBy == "FPAT":
		m.record.splitter = splitter{mode: splitPattern, pattern: m.regex(m.string(how))}
	default:
		m.record.splitter = m.separatedBy(how, m.recordSeparator == "")
	}
}

func (m *machine) recordText() string {
	if m.record.stale {
		m.rebuildRecord()
	}
	return m.record.text
}

func (m *machine) rebuildRecord() {
	r := &m.record
	r.text, r.kind, r.stale = "", kindString, false
	if len(r.fields) > 0 {
		base := len(m.stack)
		for _, field := range r.fields {
			m.push(field)
		}
		r.text = m.concat(m.stack[base:], m.fieldSeparator).raw()
		m.popTo(base)
	}
}

// field returns $i, for an i that is not negative.
func (m *machine) field(i int) value {
	r := &m.record
	switch {
	case i == 0:
		s := m.recordText()
		return textOf(r.kind, s)
	case r.edited:
		if i <= len(r.fields) {
			return r.fields[i-1]
		}
	default:
		if i > len(r.spans) {
			m.split(&r.cut, i)
		}
		if i <= len(r.spans) {
			return m.piece(&r.cut, i-1)
		}
	}
	return ofKind(kindMissing)
}

func (m *machine) fieldCount() int {
	r := &m.record
	if r.edited {
		return len(r.fields)
	}
	if !r.done() {
		m.split(&r.cut, allFields)
	}
	return len(r.spans)
}

func (m *machine) setField(i int, v value) {
	if i == 0 {
		k := kindString
		if v.kind() == kindInput || v.kind() == kindNumber {
			k = kindInput
		}
		m.setRecord(m.string(v), k)
		return
	}
	m.setFieldCount(max(i, m.fieldCount()))
	m.record.fields[i-1] = v
}

func (m *machine) setFieldCount(n int) {
	r := &m.record
	if n < 0 {
		m.fatal("NF set to negative value")
	}
	if count := m.fieldCount(); !r.edited {
		r.fields = grow(m, r.fields, count)
		for i := range count {
			r.fields = append(r.fields, m.piece(&r.cut, i))
		}
	}
	r.edited, r.stale = true, true
	if n <= len(r.fields) {
		clear(r.fields[n:])
		r.fields = r.fields[:n]
		return
	}
	m.c.Within(budget.ArrayLength, n)
	for r.fields = grow(m, r.fields, n-len(r.fields)); len(r.fields) < n; {
		r.fields = append(r.fields, ofKind(kindMissing))
	}
}
