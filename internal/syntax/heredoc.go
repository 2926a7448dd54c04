package syntax

import (
	"fmt"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/escape"
)

// delimiter returns the line that ends a here-document, and whether any of it was quoted.
func delimiter(word *Word) (text string, quoted bool) {
	raw := word.Raw
	if !strings.ContainsAny(raw, `'"\`) {
		return raw, false
	}
	var line []byte
	inDouble := false
	for i := 0; i < len(raw); i++ {
		switch c, rest := raw[i], raw[i+1:]; {
		case c == '"':
			inDouble = !inDouble
		case c == '\\' && rest != "" && (!inDouble || strings.IndexByte("$`\"\\", rest[0]) >= 0):
			line = append(line, rest[0])
			i++
		case c == '\'' && !inDouble:
			inner, _, _ := strings.Cut(rest, "'")
			if i > 0 && raw[i-1] == '$' && len(line) > 0 {
				line, _ = escape.Decode(line[:len(line)-1], inner, escape.ANSIC, true)
			} else {
				line = append(line, inner...)
			}
			i += len(inner) + 1
		case c != '$' || inDouble || !strings.HasPrefix(rest, `"`):
			line = append(line, c)
		}
	}
	return string(line), true
}

func (p *Parser) readHeredocs() {
	pending := p.heredocs
	p.heredocs = nil
	for _, r := range pending {
		end, quoted := delimiter(r.Word)
		line := p.lineAt(p.pos)
		text := p.heredocText(end, r.Op == "<<-", !quoted)
		p.within(budget.StringSize, len(text))
		if quoted || !strings.ContainsAny(text, "$`\\") {
			r.Body = &Word{Raw: text}
			if text != "" {
				r.Body.Parts = []Part{&Quoted{text}}
			}
			continue
		}
		// A document keeps its errors in its parts.
		_ = p.nested(text, line, func(inner *Parser) { r.Body = inner.document() })
	}
}

// heredocText reads lines up to the one that is end.
func (p *Parser) heredocText(end string, stripTabs, joinLines bool) string {
	start := p.pos
	var edited []byte // once the body differs from the source
	for {
		p.account.Check()
		lineStart := p.pos
		atEnd := p.peekRaw() == eof
		line := p.heredocLine(joinLines)
		found := line == end
		if stripTabs {
			line = strings.TrimLeft(line, "\t")
		}
		found = !atEnd && (found || line == end)
		closesSubst := !found && p.inSubst && strings.HasPrefix(line, end) && strings.Contains(line[len(end):], ")")
		if closesSubst {
			p.pos = lineStart + strings.Index(p.window.text[lineStart:p.pos], end) + len(end)
		}
		if atEnd || closesSubst {
			const format = "here-document at line %d delimited by end-of-file (wanted `%s')"
			opened := p.lineAt(p.tok.start)
			p.warn(max(p.pos-1, 0), fmt.Sprintf(format, opened, end))
		}
		if found || atEnd || closesSubst {
			if edited != nil {
				return string(edited)
			}
			return p.window.text[start:lineStart]
		}
		if edited == nil && (p.pos-lineStart != len(line)+1 || p.window.text[p.pos-1] != '\n') {
			p.charge(2 * (lineStart - start))
			edited = append([]byte{}, p.window.text[start:lineStart]...)
		}
		if edited != nil {
			p.charge(2 * (len(line) + 1))
			edited = append(append(edited, line...), '\n')
		}
	}
}

// heredocLine reads one line, and returns it without its newline.
func (p *Parser) heredocLine(joinLines bool) string {
	var joined []byte
	for {
		line := p.readUntil('\n')
		ended := p.accept('\n')
		if backslashes := len(line) - len(strings.TrimRight(line, `\`)); joinLines && ended && backslashes%2 == 1 {
			joined = append(joined, line[:len(line)-1]...)
		} else if joined != nil {
			return string(append(joined, line...))
		} else {
			return line
		}
	}
}

// document parses all the input as a here-document. As in bash, a malformed
// substitution is an error only when the document is expanded.
func (p *Parser) document() *Word {
	var b builder
	if err := p.try(func() { p.quoted(&b, quoting{closer: eof, document: true}) }); err != nil {
		if rest := p.window.text[b.substitutionStart:]; strings.HasPrefix(rest, "${") {
			p.addPart(&b, &BadSubst{Raw: strings.TrimSuffix(rest, "\n")})
		} else {
			p.addPart(&b, &CmdSubst{Body: &List{}, Err: err})
		}
	}
	return &Word{Parts: p.finish(&b), Raw: p.window.text}
}
