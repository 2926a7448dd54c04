package printf

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/datetime"
	"github.com/whelk-sh/whelk/internal/escape"
	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/tool"
)

// Printer is the printf command, less its options.
type Printer struct {
	Process *proc.Process
	UTF8    bool
	// Coreutils selects /usr/bin/printf in place of bash's builtin.
	Coreutils bool
	// Warn gets each message, without the name of the command.
	Warn func(message string)
	// Flush, if set, gets the output when it passes 64 KiB and before a message.
	// It returns the slice to go on appending to, or false to stop with status 1.
	Flush func(out []byte) (rest []byte, ok bool)
	// Assign, if set, stores the count of a %n.
	Assign func(name string, n int)
	// Started is the time that %(…)T shows for -2. If zero, it shows the present.
	Started time.Time
}

const flushSize = 64 << 10

// job is one call of [Printer.Append].
type job struct {
	Printer
	out     []byte
	args    []string
	origin  int // where in out this pass over the format began; negative after a flush
	charged int
	status  int
	done    bool
}

// Append formats args, using the format again while any are left, and returns
// the exit status. Large output is charged until it returns; a breach unwinds.
func (p *Printer) Append(dst []byte, format string, args []string) (out []byte, status int) {
	j := job{Printer: *p, out: dst, args: args}
	defer j.release()
	for {
		left := len(j.args)
		if j.pass(format); j.done || len(j.args) == 0 {
			break
		}
		if len(j.args) == left {
			if j.Coreutils {
				j.warn("warning: ignoring excess arguments, starting with " + j.quote(j.args[0]))
			}
			break
		}
	}
	return j.out, j.status
}

func (j *job) release() {
	if j.charged > 0 {
		j.Process.Release(j.charged)
	}
}

// reserve comes before about n bytes are appended.
func (j *job) reserve(n int) {
	if len(j.out)+n > flushSize {
		j.makeRoom(n)
	}
}

func (j *job) makeRoom(n int) {
	j.flush(len(j.out))
	need := len(j.out) + n
	j.Process.Within(budget.StringSize, need)
	if need > max(j.charged, flushSize) {
		size := max(need+need/16, j.charged+j.charged/2)
		j.Process.Must(size)
		j.release()
		j.out, j.charged = slices.Grow(j.out, size-len(j.out)), size
	}
}

// flush hands over the first n bytes of the output.
func (j *job) flush(n int) {
	if j.Flush == nil || n == 0 {
		return
	}
	tail, before := string(j.out[n:]), len(j.out)
	rest, ok := j.Flush(j.out[:n])
	if j.out = append(rest, tail...); !ok {
		j.status, j.done = 1, true
	}
	j.origin -= before - len(j.out)
}

// warn keeps the order in which output and messages reach one file: bash
// writes whole lines, and coreutils writes everything before a message.
func (j *job) warn(message string) {
	if j.Coreutils {
		j.flush(len(j.out))
	} else {
		j.flush(bytes.LastIndexByte(j.out, '\n') + 1)
	}
	j.Warn(message)
}

func (j *job) fail(message string) {
	j.warn(message)
	j.status = 1
}

func (j *job) abort(message string) {
	j.fail(message)
	j.done = true
}

func (j *job) quote(value string) string { return (&tool.Call{Process: j.Process}).QuoteValue(value) }

// pass goes through the format once.
func (j *job) pass(format string) {
	j.origin = len(j.out)
	for format != "" && !j.done {
		j.Process.Check()
		n := 0
		for n < len(format) && format[n] != '%' && format[n] != '\\' {
			n++
		}
		j.reserve(n)
		j.out, format = append(j.out, format[:n]...), format[n:]
		switch {
		case format == "":
		case format[0] == '\\':
			format = j.escape(format, escape.PrintfFormat)
		case strings.HasPrefix(format, "%%"):
			j.out, format = append(j.out, '%'), format[2:]
		default:
			format = j.conversion(format)
		}
	}
}

// conversion carries out the conversion that format starts with, and returns the rest.
func (j *job) conversion(format string) string {
	spec, n := ParseSpec(format[1:])
	text, rest := format[:1+n], format[1+n:]
	if spec.StarWidth {
		spec.SetWidth(j.signed())
	}
	if spec.StarPrecision {
		spec.SetPrecision(j.signed())
	}
	if j.Coreutils && !coreutilsAccepts(spec, n) {
		j.abort(text + ": invalid conversion specification")
		return ""
	}
	switch spec.Verb {
	case 's':
		j.appendString(spec, j.next())
	case 'd', 'i':
		value := j.signed()
		j.reserve(spec.Room())
		j.out = spec.AppendInt(j.out, value)
	case 'o', 'u', 'x', 'X':
		value := j.unsigned()
		j.reserve(spec.Room())
		j.out = spec.AppendUint(j.out, value)
	case 'a', 'A', 'e', 'E', 'f', 'F', 'g', 'G':
		value := j.real()
		j.reserve(spec.Room())
		j.out = spec.AppendLong(j.out, value)
	case 'c':
		arg := j.next()
		if spec.Precision = 1; arg == "" {
			arg = "\x00"
		}
		j.appendString(spec, arg)
	case 'b':
		j.appendDecoded(spec, j.next())
	case 'q', 'Q':
		j.appendQuoted(spec, j.next())
	case 'n':
		j.assign(j.next())
	case '(':
		return j.appendTime(spec, format, rest)
	case 0:
		j.abort("`" + text + "': missing format character")
	default:
		j.abort("`" + text[n:] + "': invalid format character")
	}
	return rest
}

// coreutilsAccepts reports whether C defines the conversion, which is n bytes long.
func coreutilsAccepts(spec Spec, n int) bool {
	switch spec.Verb {
	case 'b', 'q':
		return n == 1
	case 'c', 's':
		return spec.Flags&(Alternate|Zero|Group) == 0 && (spec.Verb == 's' || spec.Precision < 0 && !spec.StarPrecision)
	case 'd', 'i', 'u':
		return spec.Flags&Alternate == 0
	case 'a', 'A', 'e', 'E', 'o', 'x', 'X':
		return spec.Flags&Group == 0
	}
	return spec.Verb|' ' == 'f' || spec.Verb|' ' == 'g'
}

func (j *job) appendString(spec Spec, text string) {
	j.reserve(max(spec.Width, len(text)))
	j.out = spec.AppendString(j.out, text)
}

func (j *job) appendQuoted(spec Spec, text string) {
	if spec.Verb == 'Q' && spec.Precision >= 0 {
		text, spec.Precision = text[:min(len(text), spec.Precision)], -1
	}
	cost := escape.MaxGrowth * len(text)
	if j.Coreutils {
		cost *= 4 // it reopens the quotes around each escape
	}
	j.Process.Must(cost)
	defer j.Process.Release(cost)
	if !j.Coreutils {
		text = escape.Backslash(text, j.UTF8)
	} else if plain := strings.ReplaceAll(text, ":", "."); tool.QuoteIfNeeded(plain) != plain {
		text = tool.Quote(text) // only in a message does a colon need quotes
	}
	j.appendString(spec, text)
}

func (j *job) assign(name string) {
	const nameBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"
	switch {
	case name == "":
	case name[0]-'0' < 10 || strings.TrimLeft(name, nameBytes) != "":
		j.abort("`" + name + "': not a valid identifier")
	case j.Assign != nil:
		j.Assign(name, len(j.out)-j.origin)
	}
}

// appendTime is %(layout)T. Rest follows the opening parenthesis in format.
func (j *job) appendTime(spec Spec, format, rest string) string {
	end := 0
	for depth := 1; end < len(rest) && depth > 0; end++ {
		switch rest[end] {
		case '(':
			depth++
		case ')':
			depth--
		}
	}
	if !strings.HasPrefix(rest[end:], "T") {
		j.warn("warning: `" + rest[end:min(end+1, len(rest))] + "': invalid time format specification")
		j.out = append(j.out, '%')
		return format[1:]
	}
	layout, stamp := rest[:end-1], int64(-1)
	if layout == "" {
		layout = "%X"
	}
	if len(j.args) > 0 {
		stamp = j.signed()
	}
	t := time.Unix(0, 0)
	switch {
	case stamp == -2 && !j.Started.IsZero():
		t = j.Started
	case stamp == -1 || stamp == -2:
		t = j.Process.Sys.Now()
	case datetime.Representable(stamp):
		t = time.Unix(stamp, 0)
	}
	var buffer [128]byte // bash prints nothing that its own does not hold
	text := datetime.Append(&j.Process.Account, buffer[:0], layout, t.In(datetime.Zone(j.Process.Getenv("TZ"))), datetime.Libc)
	if len(text) >= len(buffer) {
		text = nil
	}
	j.appendString(spec, string(text))
	return rest[end+1:]
}
