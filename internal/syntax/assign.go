package syntax

import "strings"

// assignmentHead measures the name, subscript and operator that raw starts
// with. The size is 0 if they are not there. Only a key of an array may lack a name.
func (p *Parser) assignmentHead(raw string, start int, shape *wordShape) (name, target, size int) {
	name = nameLength(raw)
	if target = name; shape.subscriptEnd >= 0 {
		target = len(p.raw(start, shape.subscriptEnd)) + 1
	}
	switch {
	case target == 0:
	case strings.HasPrefix(raw[target:], "="):
		size = target + 1
	case strings.HasPrefix(raw[target:], "+="):
		size = target + 2
	}
	return name, target, size
}

// assignment returns the word as an assignment, or nil.
func (p *Parser) assignment(word *Word, start int, shape *wordShape, isElement bool) *Assign {
	name, target, size := p.assignmentHead(word.Raw, start, shape)
	if size == 0 || isElement && name > 0 {
		return nil
	}
	p.charge(4*partCost + 16*len(word.Parts))
	assign := &Assign{Name: word.Raw[:name], Append: size == target+2, Raw: word.Raw, word: word}
	parts := skipText(word.Parts, name)
	if target > name {
		assign.Index = &Word{Raw: word.Raw[name+1 : target-1]}
		assign.Index.Parts, parts = cutSubscript(skipText(parts, 1))
	}
	if shape.arrayEnd >= 0 && p.raw(shape.arrayEnd, p.pos) == "" {
		assign.Elements = shape.elements
		items := make([]string, len(shape.elements))
		for i, element := range shape.elements {
			items[i] = element.Word.Raw
		}
		p.charge(len(word.Raw))
		assign.Raw = word.Raw[:size] + "(" + strings.Join(items, " ") + ")"
		return assign
	}
	assign.Value = &Word{Parts: skipText(parts, size-target), Raw: word.Raw[size:]}
	return assign
}

// skipText drops n bytes from the Lit that parts start with.
func skipText(parts []Part, n int) []Part {
	if rest := parts[0].(*Lit).Text[n:]; rest != "" {
		return append([]Part{&Lit{rest}}, parts[1:]...)
	}
	return parts[1:]
}

// cutSubscript splits parts around the first bracket that closes none opened in them.
func cutSubscript(parts []Part) (inside, after []Part) {
	depth := 0
	for i, part := range parts {
		lit, ok := part.(*Lit)
		for j := 0; ok && j < len(lit.Text); j++ {
			switch c := lit.Text[j]; {
			case c == '[':
				depth++
			case c == ']' && depth > 0:
				depth--
			case c == ']':
				if inside = parts[:i:i]; j > 0 {
					inside = append(inside, &Lit{lit.Text[:j]})
				}
				return inside, skipText(parts[i:], j+1)
			}
		}
	}
	return parts, nil
}

// opensArray reports whether all that was read from start on is the head of an assignment.
func (p *Parser) opensArray(start int, shape *wordShape) bool {
	raw := p.raw(start, p.pos)
	_, _, size := p.assignmentHead(raw, start, shape)
	return size > 0 && size == len(raw)
}

func (p *Parser) arrayLiteral(b *builder, shape *wordShape) {
	start := p.pos
	p.take(b, litText, 1)
	shape.elements = p.elements()
	shape.arrayEnd = p.pos
	for i, element := range shape.elements {
		if i > 0 {
			p.addText(b, litText, " ")
		}
		for _, part := range element.Word.Parts {
			p.addPart(b, part)
		}
	}
	p.addText(b, litText, ")")
	p.addRewrite(rewrite{from: start, text: "(", elements: shape.elements})
}

// elements reads the items of an array literal and its closing parenthesis.
func (p *Parser) elements() []Element {
	start, outer := p.pos, p.inArray
	p.inArray = true
	var elements []Element
	for p.skipNewlinesAfter(keys); !p.at(")"); p.skipNewlinesAfter(keys) {
		if p.tok.kind == tokEnd {
			p.unclosed(start, ')')
		} else if p.tok.kind != tokWord {
			p.unexpected()
		}
		element := Element{Word: p.tok.word}
		if keyed := element.Word.Assign; keyed != nil {
			element.Key, element.Append, element.Value = keyed.Index, keyed.Append, keyed.Value
			element.Word.Assign = nil
		}
		p.charge(partCost)
		elements = append(elements, element)
	}
	p.inArray = outer
	return elements
}
