package syntax

// builder collects the parts of a word, and joins neighbouring text.
type builder struct {
	parts             []Part
	pending           textKind
	text              string
	joined            []byte // takes over from text once there are two pieces
	substitutionStart int    // of the latest one
}

type textKind uint8

const (
	noText textKind = iota
	litText
	quotedText
)

func (p *Parser) addText(b *builder, kind textKind, text string) {
	if b.pending != kind {
		p.flush(b)
		b.pending, b.text = kind, text
		return
	}
	p.charge(2 * (len(b.text) + len(text)))
	b.joined, b.text = append(append(b.joined, b.text...), text...), ""
}

// take adds the next n bytes of input.
func (p *Parser) take(b *builder, kind textKind, n int) {
	p.addText(b, kind, p.window.text[p.pos:p.pos+n])
	p.pos += n
}

func (p *Parser) flush(b *builder) {
	if b.pending == noText {
		return
	}
	if len(b.joined) > 0 {
		b.text, b.joined = string(b.joined), b.joined[:0]
	}
	p.charge(partCost)
	if b.pending == litText {
		b.parts = append(b.parts, &Lit{b.text})
	} else {
		b.parts = append(b.parts, &Quoted{b.text})
	}
	b.pending = noText
}

func (p *Parser) addPart(b *builder, part Part) {
	if lit, ok := part.(*Lit); ok {
		p.addText(b, litText, lit.Text)
		return
	}
	p.flush(b)
	p.charge(2 * partCost)
	b.parts = append(b.parts, part)
}

func (p *Parser) finish(b *builder) []Part {
	p.flush(b)
	return b.parts
}

// finishWord makes a word of all that was read from start on.
func (p *Parser) finishWord(b *builder, start int) *Word {
	p.charge(partCost)
	return &Word{Parts: p.finish(b), Raw: p.raw(start, p.pos)}
}

func literalWord(text string) *Word {
	node := &struct {
		Word
		lit   Lit
		parts [1]Part
	}{}
	node.lit.Text, node.parts[0] = text, &node.lit
	node.Raw, node.Parts = text, node.parts[:]
	return &node.Word
}

// rewrite is a stretch of a word that bash prints in another form: a
// substitution, which it prints from its tree, an array literal or a $'…'.
type rewrite struct {
	from, to int // in the window while parsing, then in the word's Raw
	text     string
	body     *List
	elements []Element
	next     *rewrite
}

// addRewrite notes a rewrite of all that was read from r.from on.
func (p *Parser) addRewrite(r rewrite) {
	p.dropRewrites(r.from)
	p.charge(3 * partCost)
	r.to = p.pos
	p.rewrites = append(p.rewrites, r)
}

func (p *Parser) dropRewrites(from int) {
	for n := len(p.rewrites); n > 0 && p.rewrites[n-1].from >= from; n-- {
		p.rewrites = p.rewrites[:n-1]
	}
}

// attachRewrites gives a word that was read from start on its own rewrites.
func (p *Parser) attachRewrites(word *Word, start int) {
	pos, offset := p.pos, len(word.Raw)
	for i := len(p.rewrites) - 1; i >= 0 && p.rewrites[i].from >= start; i-- {
		r := p.rewrites[i]
		to := offset - len(p.raw(r.to, pos))
		pos, offset = r.from, to-len(p.raw(r.from, r.to))
		r.from, r.to, r.next = offset, to, word.rewrites
		word.rewrites = &r
		p.charge(2 * partCost)
	}
}
