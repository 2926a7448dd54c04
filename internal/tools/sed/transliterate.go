package sed

import "github.com/whelk-sh/whelk/internal/tool"

// transliteration is a y command.
type transliteration struct {
	bytes [256]byte
	// chars is set instead if a character of more than one byte is involved.
	chars map[string]string
}

func (p *parser) parseTransliteration() *transliteration {
	delimiter := p.readDelimiter()
	from := p.unescapeText(p.delimited(delimiter, false, "`y' command"))
	to := p.unescapeText(p.delimited(delimiter, false, "`y' command"))
	p.c.Must(512 + 64*len(from))
	t := &transliteration{chars: map[string]string{}}
	for b := range t.bytes {
		t.bytes[b] = byte(b)
	}
	wide := false
	for from != "" && to != "" {
		a, b := from[:p.charSize(tool.Bytes(from))], to[:p.charSize(tool.Bytes(to))]
		from, to = from[len(a):], to[len(b):]
		wide = wide || len(a)+len(b) > 2
		// Of two mappings for a character, GNU takes the first in UTF-8 and else the last.
		if _, seen := t.chars[a]; !seen || !p.utf8 {
			t.chars[a], t.bytes[a[0]] = b, b[0]
		}
	}
	if from != to {
		p.fail("strings for `y' command are different lengths")
	}
	if !wide {
		t.chars = nil
	}
	return t
}

func (e *editor) transliterate(t *transliteration) {
	text := e.pattern.bytes()
	if t.chars == nil {
		for i, b := range text {
			text[i] = t.bytes[b]
		}
		return
	}
	for e.scratch.clear(); len(text) > 0; {
		e.c.Check()
		char := text[:e.charSize(text)]
		text = text[len(char):]
		if mapped, ok := t.chars[string(char)]; ok {
			char = tool.Bytes(mapped)
		}
		e.add(&e.scratch, char)
	}
	e.adoptScratch()
}
