package syntax

import (
	"slices"
	"strings"
	"unsafe"

	"github.com/whelk-sh/whelk/internal/budget"
)

const eof = -1

// buffer is a string that can grow. It copies its text only once it does.
type buffer struct {
	text  string
	owned []byte
}

// replaceTail puts more in place of all from i on. No string taken from there may still be in use.
func (b *buffer) replaceTail(i int, more string) {
	if b.owned == nil {
		b.owned = append(make([]byte, 0, i+len(more)), b.text[:i]...)
	}
	b.owned = append(b.owned[:i], more...)
	b.text = unsafe.String(unsafe.SliceData(b.owned), len(b.owned))
}

// input is the text of the current command and what follows it.
type input struct {
	script buffer // as written
	window buffer // what the lexer reads: the script itself, until an alias is spliced in
	pos    int    // in the window
	fed    int    // bytes of the script that the window has taken
	shift  int    // how far aliases have moved the script's text in the window
	size   int    // of all the input so far

	spliced bool
	aliases []activeAlias
	joins   []int // where line continuations were skipped, in order
	ended   bool  // More has said that there is no more
	closed  bool  // the lexer has supplied a missing last newline

	line, linePos int // a position and its line
	lowestLine    int // newlines in an alias do not count, so its own text is held to this
}

// activeAlias is an alias whose text is being read.
type activeAlias struct {
	name  string
	end   int  // in the script
	blank bool // its text ends in a blank, so the next word may be an alias too
}

func dropNULs(s string) string {
	if strings.IndexByte(s, 0) < 0 {
		return s
	}
	return strings.ReplaceAll(s, "\x00", "")
}

// offset is the position in the script. Inside an alias it is short of the alias's end.
func (in *input) offset() int { return in.pos - in.shift }

// startCommand forgets the text that has been read.
func (p *Parser) startCommand() {
	p.lineAt(p.pos)
	done := p.offset()
	if len(p.aliases) > 0 && done < p.aliases[0].end {
		done = p.aliases[0].end
		p.window = buffer{text: p.window.text[p.pos:]}
		p.shift += done - p.pos
		p.fed -= done
		for i := range p.aliases {
			p.aliases[i].end -= done
		}
	} else {
		p.window = buffer{text: p.script.text[done:]}
		p.fed, p.shift, p.spliced, p.aliases = len(p.window.text), 0, false, nil
	}
	p.script = buffer{text: p.script.text[done:]}
	p.pos, p.linePos, p.ended = 0, 0, false
	p.joins, p.rewrites, p.subshells = p.joins[:0], p.rewrites[:0], nil
}

// Consumed returns the source that the last [Parser.Next] read.
func (p *Parser) Consumed() string {
	end := p.offset()
	if len(p.aliases) > 0 {
		end = max(end, p.aliases[0].end)
	}
	return p.script.text[:end]
}

// fill makes the window longer, if there is more input.
func (p *Parser) fill() bool {
	if p.fed == len(p.script.text) {
		if p.More == nil || p.ended {
			return false
		}
		line, ok := p.More()
		if !ok {
			p.ended = true
			return false
		}
		p.size += len(line)
		p.within(budget.ScriptSize, p.size)
		p.charge(2 * len(line))
		if line = dropNULs(line); !strings.HasSuffix(line, "\n") {
			line += "\n"
		}
		p.script.replaceTail(p.fed, line)
	}
	if !p.spliced {
		p.window.text, p.fed = p.script.text, len(p.script.text)
		return true
	}
	// Small steps keep what the next alias must move small.
	const step = 256
	chunk := p.script.text[p.fed:min(p.fed+step, len(p.script.text))]
	p.charge(2 * len(chunk))
	p.window.replaceTail(len(p.window.text), chunk)
	p.fed += len(chunk)
	return true
}

// peekRaw returns the next byte, or eof.
func (p *Parser) peekRaw() int {
	if p.pos == len(p.window.text) && !p.fill() {
		return eof
	}
	return int(p.window.text[p.pos])
}

// peek is peekRaw after skipping line continuations.
func (p *Parser) peek() int {
	if text := p.window.text; p.pos < len(text) && text[p.pos] != '\\' {
		return int(text[p.pos])
	}
	for {
		if c := p.peekRaw(); c != '\\' {
			return c
		}
		p.pos++
		next := p.peekRaw()
		if p.pos--; next != '\n' {
			return '\\'
		}
		if len(p.joins) == 0 || p.joins[len(p.joins)-1] < p.pos {
			p.charge(16)
			p.joins = append(p.joins, p.pos)
		}
		p.pos += 2
	}
}

// peekSecond returns what follows the byte that peek returned.
func (p *Parser) peekSecond() int {
	at := p.pos
	p.pos++
	c := p.peek()
	p.pos = at
	return c
}

func (p *Parser) accept(c int) bool {
	if p.peek() != c {
		return false
	}
	p.pos++
	return true
}

// readUntil moves to the next c or the end of input, and returns the text passed.
func (p *Parser) readUntil(c byte) string {
	start := p.pos
	for {
		if i := strings.IndexByte(p.window.text[p.pos:], c); i >= 0 {
			p.pos += i
			break
		}
		if p.pos = len(p.window.text); !p.fill() {
			break
		}
	}
	return p.window.text[start:p.pos]
}

// dropLine skips what is left of the current line.
func (p *Parser) dropLine() {
	if p.pos == 0 || p.window.text[p.pos-1] != '\n' {
		if p.readUntil('\n'); p.pos < len(p.window.text) {
			p.pos++
		}
	}
}

// rewind goes back to read the text from pos again.
func (p *Parser) rewind(pos int) {
	p.pos = pos
	i, _ := slices.BinarySearch(p.joins, pos)
	p.joins = p.joins[:i]
	p.dropRewrites(pos)
}

// raw returns a stretch of the window without its line continuations.
func (p *Parser) raw(from, to int) string {
	text := p.window.text
	if len(p.joins) == 0 {
		return text[from:to]
	}
	i, _ := slices.BinarySearch(p.joins, from)
	if i == len(p.joins) || p.joins[i] >= to {
		return text[from:to]
	}
	p.charge(to - from)
	var joined strings.Builder
	joined.Grow(to - from)
	for ; i < len(p.joins) && p.joins[i] < to; i++ {
		joined.WriteString(text[from:p.joins[i]])
		from = p.joins[i] + 2
	}
	joined.WriteString(text[from:to])
	return joined.String()
}

func (in *input) lineAt(pos int) int {
	if pos >= in.linePos {
		in.line += strings.Count(in.window.text[in.linePos:pos], "\n")
	} else {
		in.line -= strings.Count(in.window.text[pos:in.linePos], "\n")
	}
	in.linePos = pos
	return max(in.line, in.lowestLine)
}

// leaveAliases ends the aliases whose text has been read, and reports whether one ended in a blank.
func (in *input) leaveAliases() (blank bool) {
	for n := len(in.aliases); n > 0 && in.aliases[n-1].end <= in.offset(); n-- {
		blank = in.aliases[n-1].blank
		in.aliases = in.aliases[:n-1]
	}
	return blank
}

// expandAlias replaces the word that was read from start on, if it is an alias.
func (p *Parser) expandAlias(name string, start int) bool {
	value, ok := p.Alias(name)
	if !ok || slices.ContainsFunc(p.aliases, func(a activeAlias) bool { return a.name == name }) {
		return false
	}
	p.within(budget.NestingDepth, len(p.aliases))
	blank := strings.HasSuffix(value, " ") || strings.HasSuffix(value, "\t")
	p.aliases = append(p.aliases, activeAlias{strings.Clone(name), p.offset(), blank})
	rest := p.window.text[p.pos:]
	if !p.spliced {
		p.charge(2 * start)
		rest, p.fed, p.spliced = "", p.pos, true
	}
	if value != "" && isDigit(int(value[len(value)-1])) {
		value += " " // or a redirection that follows would take the digits
	}
	p.lowestLine = p.lineAt(start)
	p.line -= strings.Count(value, "\n")
	p.shift += len(value) - (p.pos - start)
	p.charge(2 * len(value))
	p.window.replaceTail(start, value+rest)
	p.rewind(start)
	return true
}
