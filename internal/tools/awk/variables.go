package awk

import (
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
)

// variables is the globals, and what the special ones mean. A special variable
// is made when it is first named.
type variables struct {
	globals map[string]*value

	recordNumber, fileRecordNumber *value
	terminator                     *value // RT; nil if the program does not name it
	matchStart, matchLength        *value
	environment, processInfo       *array // likewise

	recordSeparator                string // RS
	fieldSeparator, lineEnd        string // OFS and ORS
	subscriptSeparator             string
	conversionFormat, outputFormat format
	ignoreCase                     bool
	splitBy                        string // FS, FIELDWIDTHS or FPAT, whichever was assigned last
	splitterChanged                bool
}

const (
	defaultNumberFormat = "%.6g"
	defaultTimeFormat   = "%a %b %e %H:%M:%S %Z %Y"
	globalCost          = 96
)

func (m *machine) initVariables() {
	m.globals = make(map[string]*value, 16)
	m.recordNumber, m.fileRecordNumber = m.global("NR"), m.global("FNR")
	m.recordSeparator, m.fieldSeparator, m.lineEnd, m.subscriptSeparator = "\n", " ", "\n", "\x1c"
	m.splitBy, m.splitterChanged, m.record.kind = "FS", true, kindString
	m.record.reset("")
	m.setFormat(&m.conversionFormat, defaultNumberFormat)
	m.outputFormat = m.conversionFormat
	m.outputFormat.charged = 0
}

func isSpecial(name string) bool {
	const names = " ARGC ARGIND ARGV CONVFMT ENVIRON ERRNO FIELDWIDTHS FILENAME FNR FPAT FS IGNORECASE" +
		" NF NR OFMT OFS ORS PROCINFO RLENGTH RS RSTART RT SUBSEP "
	return strings.Contains(names, " "+name+" ")
}

// global returns the cell of a global variable.
func (m *machine) global(name string) *value {
	if cell := m.globals[name]; cell != nil {
		return cell
	}
	m.c.Must(globalCost + len(name))
	cell := new(value)
	m.globals[strings.Clone(name)] = cell
	switch name {
	case "NR", "FNR", "RSTART", "RLENGTH", "ARGIND", "IGNORECASE":
		*cell = number(0)
	case "FS", "OFS":
		*cell = text(" ")
	case "RS", "ORS":
		*cell = text("\n")
	case "SUBSEP":
		*cell = text("\x1c")
	case "CONVFMT", "OFMT":
		*cell = text(defaultNumberFormat)
	case "FPAT":
		*cell = text("[^[:space:]]+")
	case "FILENAME", "ERRNO", "FIELDWIDTHS":
		*cell = text("")
	case "RT":
		*cell, m.terminator = text(""), cell
	case "ENVIRON":
		m.environment = m.makeArray(cell, 0)
		for _, pair := range m.c.Env.All() {
			name, content, _ := strings.Cut(pair, "=")
			m.set(m.environment, name, input(content))
		}
	case "PROCINFO":
		m.describeProcess(m.makeArray(cell, 0))
	case "SYMTAB", "FUNCTAB":
		budget.Unwind(m.c.Unsupported(name))
	}
	return cell
}

func (m *machine) makeArray(cell *value, depth int) *array {
	a := m.newArray(depth)
	*cell = arrayValue(a)
	return a
}

func (m *machine) describeProcess(info *array) {
	m.processInfo = info
	m.set(info, "version", text(gawkVersion))
	m.set(info, "platform", text("posix"))
	m.set(info, "strftime", text(defaultTimeFormat))
	m.set(info, "FS", text(m.splitBy))
	m.set(info, "pid", integer(m.c.PID))
	m.set(info, "ppid", integer(m.c.ParentPID))
	m.set(info, "pgrpid", integer(m.c.Sys.PID))
	for _, prefix := range [...]string{"", "e"} {
		m.set(info, prefix+"uid", integer(m.c.Sys.UID))
		m.set(info, prefix+"gid", integer(m.c.Sys.GID))
	}
	if m.csv {
		m.set(info, "CSV", number(1))
	}
}

// onAssignment returns what follows an assignment to a global, or nil.
func (m *machine) onAssignment(name string) func() {
	cell := m.global(name)
	setting := func(s *string) {
		*cell = m.hold(*cell)
		m.popTo(len(m.stack) - 1)
		*s = m.string(*cell)
	}
	switch name {
	case "FS", "FIELDWIDTHS", "FPAT":
		return func() {
			if m.splitBy, m.splitterChanged = name, true; name == "FIELDWIDTHS" {
				m.parseWidths(m.string(*cell))
			}
			if m.processInfo != nil {
				m.set(m.processInfo, "FS", text(name))
			}
		}
	case "RS":
		return func() { setting(&m.recordSeparator); m.splitterChanged = true }
	case "OFS":
		return func() { m.recordText(); setting(&m.fieldSeparator) }
	case "ORS":
		return func() { setting(&m.lineEnd) }
	case "SUBSEP":
		return func() { setting(&m.subscriptSeparator) }
	case "CONVFMT":
		return func() { m.setFormat(&m.conversionFormat, m.string(*cell)) }
	case "OFMT":
		return func() { m.setFormat(&m.outputFormat, m.string(*cell)) }
	case "IGNORECASE":
		return func() { m.ignoreCase, m.splitterChanged = cell.isTrue() && !m.traditional, true }
	}
	return nil
}
