package sed

import (
	"bytes"
	"strconv"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
)

// editor runs a script. Its methods unwind on a fatal error.
type editor struct {
	c *tool.Call
	settings
	commands  []command
	scriptEnd string // the position that GNU gives for faults found while running

	input
	pattern, hold, scratch space
	lastPattern            *pattern
	offsets                [20]int
	replaced               bool // for t and T
	appended               []appendix
	maxSize, maxTurns      int

	out     *output // standard output, or the file being replaced
	stdout  output
	outputs map[string]*output     // of w
	sources map[string]*tool.Input // of R; nil if unreadable
}

// space is the pattern or hold space.
type space struct {
	store []byte
	start int // D moves it, so that it need not copy
	// unterminated marks a last line that had no delimiter.
	unterminated bool
}

func (s *space) bytes() []byte { return s.store[s.start:] }

func (s *space) clear() { s.store, s.start = s.store[:0], 0 }

func (e *editor) add(s *space, text []byte) {
	if len(text) > cap(s.store)-len(s.store) || len(s.store)+len(text) > e.maxSize {
		e.makeRoom(s, len(text))
	}
	s.store = append(s.store, text...)
}

func (e *editor) makeRoom(s *space, n int) {
	e.c.Within(budget.StringSize, len(s.bytes())+n)
	if s.start > len(s.store)/2 {
		s.store, s.start = s.store[:copy(s.store, s.bytes())], 0
	}
	s.store = budget.Grow(&e.c.Account, s.store, max(n, 128))
}

func (e *editor) addLine(s *space, text []byte) {
	e.add(s, []byte{e.delimiter})
	e.add(s, text)
}

func (e *editor) join(s, from *space) {
	e.addLine(s, from.bytes())
	s.unterminated = from.unterminated
}

func (e *editor) set(s, from *space) {
	s.clear()
	e.add(s, from.bytes())
	s.unterminated = from.unterminated
}

// adoptScratch makes the text built in the scratch space the pattern space.
func (e *editor) adoptScratch() {
	e.pattern.store, e.scratch.store = e.scratch.store, e.pattern.store
	e.pattern.start = 0
}

func (e *editor) run(names []string) error {
	e.names = names
	e.maxSize, e.maxTurns = e.c.Max(budget.StringSize), e.c.Max(budget.LoopTurns)
	e.stdout = output{Writer: e.c.Stdout, name: "stdout"}
	e.out = &e.stdout
	e.resetRanges()
	defer func() { e.draft.Abandon() }()
	for e.readLine(false) && e.cycle() {
		if e.sieve.Due() {
			e.skipIdleLines()
		}
	}
	e.closeFile()
	for _, out := range e.outputs {
		e.flush(out)
	}
	e.flush(&e.stdout)
	if e.badInput {
		return tool.Exit(statusBadInput)
	}
	return nil
}

// cycle runs the script over one line, and reports whether to go on.
func (e *editor) cycle() bool {
	commands := e.commands
	for next, turns := 0, 0; next < len(commands); {
		e.c.Check()
		here := next
		cmd := &commands[here]
		next++
		if (cmd.from == nil || e.selects(cmd)) == cmd.negated {
			if cmd.name == '{' {
				next = cmd.target
			}
			continue
		}
		switch cmd.name {
		case 's':
			e.substitute(cmd.subst)
		case 'b':
			next = cmd.target
		case 't', 'T':
			if e.replaced == (cmd.name == 't') {
				next = cmd.target
			}
			e.replaced = false
		case 'c':
			if cmd.state != rangeActive {
				e.printText(cmd.text)
			}
			return true
		case 'd':
			return true
		case 'D':
			end := bytes.IndexByte(e.pattern.bytes(), e.delimiter)
			if end < 0 {
				return true
			}
			e.pattern.start += end + 1
			next = 0
		case 'n':
			e.autoprint()
			if e.atLastLine() || !e.readLine(false) {
				return true
			}
		case 'N':
			if e.atLastLine() || !e.readLine(true) {
				if !e.portable {
					e.autoprint()
				}
				return true
			}
		case 'q':
			e.autoprint()
			e.terminate(e.out)
			e.printAppended()
			fallthrough
		case 'Q':
			e.c.Status = max(cmd.number, 0) & 0xff
			return false
		default:
			e.perform(cmd)
		}
		if next <= here {
			if turns++; turns > e.maxTurns {
				e.c.Exceed(budget.LoopTurns)
			}
		}
	}
	e.autoprint()
	return true
}

// perform runs a command that leads on to the next one.
func (e *editor) perform(cmd *command) {
	switch cmd.name {
	case 'a':
		e.enqueue(appendix{text: cmd.text})
	case 'r':
		e.enqueue(appendix{text: cmd.text, isFile: true})
	case 'R':
		e.enqueueLine(cmd.text)
	case prependFile:
		e.printFile(cmd.text)
	case 'i':
		e.printText(cmd.text)
	case 'e':
		e.evaluate(cmd.text)
	case 'F':
		e.write(e.out, tool.Bytes(e.name), true)
	case '=':
		e.write(e.out, strconv.AppendInt(make([]byte, 0, 20), int64(e.line), 10), true)
	case 'l':
		e.list(cmd.number)
	case 'g':
		e.set(&e.pattern, &e.hold)
	case 'G':
		e.join(&e.pattern, &e.hold)
	case 'h':
		e.set(&e.hold, &e.pattern)
	case 'H':
		e.join(&e.hold, &e.pattern)
	case 'x':
		e.pattern, e.hold = e.hold, e.pattern
	case 'z':
		e.pattern.clear()
	case 'p':
		e.print(e.out)
	case 'P':
		e.printFirstLine(e.out)
	case 'w':
		e.print(cmd.output)
	case 'W':
		e.printFirstLine(cmd.output)
	case 'y':
		e.transliterate(cmd.table)
	}
}
