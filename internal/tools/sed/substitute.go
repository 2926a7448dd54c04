package sed

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
)

// substitution is an s command.
type substitution struct {
	pattern     *pattern
	replacement []piece
	maxGroup    int
	occurrence  int
	global      bool
	evaluate    bool
	// The p flag prints before the e flag runs if it comes first.
	printBefore, printAfter bool
	output                  *output
}

// piece is a part of a replacement: text, a group, or a change of case.
type piece struct {
	text     []byte
	group    int  // -1 for none
	caseMark byte // one of "LUElu"
}

func (p *parser) parseSubstitution() *substitution {
	delimiter := p.readDelimiter()
	source := p.delimited(delimiter, true, "`s' command")
	s := &substitution{}
	p.parseReplacement(s, p.delimited(delimiter, false, "`s' command"))
	flags := p.parseSubstitutionFlags(s)
	s.pattern = p.compile(source, flags)
	if s.pattern != nil && s.maxGroup > s.pattern.NumGroups() && !p.portable {
		p.fail("invalid reference \\%d on `s' command's RHS", s.maxGroup)
	}
	if s.evaluate && p.sandbox {
		p.failSandboxed()
	}
	return s
}

func (p *parser) parseReplacement(s *substitution, source string) {
	add := func(next piece) { s.replacement = budget.Append(&p.c.Account, s.replacement, next) }
	addByte := func(b byte) {
		if n := len(s.replacement); n == 0 || s.replacement[n-1].text == nil {
			add(piece{group: -1})
		}
		last := &s.replacement[len(s.replacement)-1]
		last.text = append(last.text, b)
	}
	for i := 0; i < len(source); i++ {
		if source[i] == '&' {
			add(piece{})
			continue
		}
		if source[i] != '\\' || i+1 == len(source) {
			addByte(source[i])
			continue
		}
		i++
		if value, size := p.escapedByte(source[i:]); size > 0 {
			addByte(value)
			i += size - 1
		} else if ch := source[i]; isDigit(int(ch)) {
			add(piece{group: int(ch - '0')})
			s.maxGroup = max(s.maxGroup, int(ch-'0'))
		} else if strings.IndexByte("LUElu", ch) >= 0 && !p.strict {
			add(piece{group: -1, caseMark: ch})
		} else {
			addByte(ch)
		}
	}
}

func (p *parser) parseSubstitutionFlags(s *substitution) (flags patternFlags) {
	for !p.atCommandEnd() {
		if isDigit(p.peek()) {
			if s.occurrence != 0 {
				p.next()
				p.fail("multiple number options to `s' command")
			}
			if s.occurrence = p.integer(); s.occurrence == 0 {
				p.fail("number option to `s' command may not be zero")
			}
			continue
		}
		switch ch := p.next(); {
		case ch == 'g' && s.global, ch == 'p' && (s.printAfter || s.printBefore && !s.evaluate):
			p.fail("multiple `%c' options to `s' command", ch)
		case ch == 'g':
			s.global = true
		case ch == 'p' && s.evaluate:
			s.printAfter = true
		case ch == 'p':
			s.printBefore = true
		case ch == 'w':
			if p.sandbox {
				p.failSandboxed()
			}
			s.output = p.openOutput(p.fileOperand())
		case ch == 'e' && !p.strict:
			s.evaluate = true
		case ch|0x20 == 'i' && !p.strict:
			flags.ignoreCase = true
		case ch|0x20 == 'm' && !p.strict:
			flags.multiline = true
		case ch != '\r' || p.peek() != '\n':
			p.fail("unknown option to `s'")
		}
	}
	p.accept(';') // GNU counts it in the position of a faulty pattern
	return flags
}

func (e *editor) substitute(s *substitution) {
	re, text := e.use(s.pattern), e.pattern.bytes()
	e.scratch.clear()
	copied, count, lastEnd, replaced := 0, 0, -1, false
	for from := 0; from <= len(text); {
		match := re.find(text, from, s.maxGroup > 0, e.offsets[:])
		if match == nil {
			break
		}
		e.c.Check()
		start, end := match[0], match[1]
		if from = end; start == end {
			from += e.charSize(text[end:])
			if start == lastEnd { // an empty match does not count right after another
				continue
			}
		}
		lastEnd = end
		if count++; count < s.occurrence {
			continue
		}
		if start > copied {
			e.add(&e.scratch, text[copied:start])
		}
		e.expand(s.replacement, text, match)
		if copied, replaced = end, true; !s.global {
			break
		}
	}
	if !replaced {
		return
	}
	e.add(&e.scratch, text[copied:])
	e.adoptScratch()
	e.replaced = true
	if s.printBefore {
		e.print(e.out)
	}
	if s.evaluate {
		e.evaluatePattern()
	}
	if s.printAfter {
		e.print(e.out)
	}
	if s.output != nil {
		e.print(s.output)
	}
}

// charSize returns the length of the first character, or 1 if there is none.
func (s *settings) charSize(text []byte) int {
	if !s.utf8 || len(text) == 0 {
		return 1
	}
	_, size := utf8.DecodeRune(text)
	return size
}

// expand adds the replacement for one match to the scratch space.
func (e *editor) expand(replacement []piece, text []byte, match []int) {
	var lasting, once byte
	for i := range replacement {
		part := &replacement[i]
		add := part.text
		switch g := 2 * part.group; {
		case part.caseMark == 'E':
			lasting, once = 0, 0
		case part.caseMark >= 'a':
			once = part.caseMark
		case part.caseMark != 0:
			lasting, once = part.caseMark, 0
		case g >= 0 && g < len(match) && match[g] >= 0:
			add = text[match[g]:match[g+1]]
		}
		if once != 0 && len(add) > 0 {
			size := e.charSize(add)
			e.addInCase(add[:size], once)
			add, once = add[size:], 0
		}
		if lasting != 0 {
			e.addInCase(add, lasting)
		} else {
			e.add(&e.scratch, add)
		}
	}
}

func (e *editor) addInCase(text []byte, mark byte) {
	to := unicode.LowerCase
	if mark|0x20 == 'u' {
		to = unicode.UpperCase
	}
	var encoded [utf8.UTFMax]byte
	for len(text) > 0 {
		char := text[:e.charSize(text)]
		text = text[len(char):]
		if r, _ := utf8.DecodeRuneInString(tool.String(char)); r != utf8.RuneError {
			char = utf8.AppendRune(encoded[:0], unicode.To(to, r))
		}
		e.add(&e.scratch, char)
	}
}
