package sed

type addressKind uint8

const (
	atLine     addressKind = iota // N
	atEvery                       // FIRST~STEP
	atLast                        // $
	atPattern                     // /RE/
	atOffset                      // ,+N
	atMultiple                    // ,~N
)

type address struct {
	kind       addressKind
	line, step int
	pattern    *pattern // nil repeats the last one used
}

type rangeState uint8

const (
	rangeWaiting rangeState = iota
	rangeActive
	rangeClosed
)

func (p *parser) parseAddresses(cmd *command) {
	if cmd.from = p.parseAddress(); cmd.from == nil {
		return
	}
	if cmd.from.kind >= atOffset {
		p.fail("invalid usage of +N or ~N as first address")
	}
	if p.skipBlanks(); p.accept(',') {
		p.skipBlanks()
		if cmd.to = p.parseAddress(); cmd.to == nil {
			p.next()
			p.fail("unexpected `,'")
		}
	}
}

func (p *parser) parseAddress() *address {
	switch ch := p.peek(); {
	case ch == '/' || ch == '\\':
		p.accept('\\')
		source := p.delimited(p.readDelimiter(), true, "address regex")
		var flags patternFlags
		for p.skipBlanks(); !p.strict; p.skipBlanks() {
			if p.accept('I') {
				flags.ignoreCase = true
			} else if p.accept('M') {
				flags.multiline = true
			} else {
				break
			}
		}
		return &address{kind: atPattern, pattern: p.compile(source, flags)}
	case isDigit(ch):
		a := &address{line: p.integer()}
		if p.skipBlanks(); !p.strict && p.accept('~') {
			if a.step = p.integer(); a.step > 0 {
				a.kind = atEvery
			}
		}
		return a
	case p.accept('$'):
		return &address{kind: atLast}
	case p.strict:
	case p.accept('+'):
		return &address{kind: atOffset, step: p.integer()}
	case p.accept('~'):
		return &address{kind: atMultiple, step: p.integer()}
	}
	return nil
}

// resetRanges readies the ranges for the first line of the input, or of a separate file.
func (e *editor) resetRanges() {
	for i := range e.commands {
		cmd := &e.commands[i]
		cmd.state = rangeWaiting
		if cmd.from != nil && cmd.from.kind == atLine && cmd.from.line == 0 {
			cmd.state = rangeActive
		}
	}
}

func (e *editor) isAt(a *address) bool {
	switch a.kind {
	case atLine:
		return e.line == a.line
	case atEvery:
		return e.line >= a.line && (e.line-a.line)%a.step == 0
	case atLast:
		return e.atLastLine()
	default:
		return e.use(a.pattern).match(e.pattern.bytes())
	}
}

// selects reports whether the command's addresses take in the current line.
func (e *editor) selects(cmd *command) bool {
	from, to := cmd.from, cmd.to
	if to == nil {
		return e.isAt(from)
	}
	opening := cmd.state != rangeActive
	if opening {
		// A numbered range opens late if n or a branch skipped its first line.
		if from.kind == atLine && (cmd.state == rangeClosed || e.line < from.line) ||
			from.kind != atLine && !e.isAt(from) {
			return false
		}
		cmd.state, cmd.lastLine = rangeActive, e.line+to.step
		if to.kind == atPattern {
			return true
		}
		if to.kind == atMultiple && to.step > 0 {
			cmd.lastLine -= e.line % to.step
		}
	}
	switch to.kind {
	case atLine:
		if e.line >= to.line {
			cmd.state = rangeClosed
		}
		return e.line <= to.line || opening && (from.kind != atLine || e.line == from.line)
	case atOffset, atMultiple:
		if e.line >= cmd.lastLine {
			cmd.state = rangeClosed
		}
	default:
		if e.isAt(to) {
			cmd.state = rangeClosed
		}
	}
	return true
}
