package text

import (
	"math"

	"github.com/whelk-sh/whelk/internal/tool"
)

// Longer paragraphs are broken piece by piece. The sizes show in the output,
// so they are GNU's.
const (
	maxParagraphWords = 998
	maxParagraphBytes = 5000
)

// The costs of a break, each the square of an equivalent in tenths of a column.
const (
	lineCost        = 70 * 70
	sentenceBonus   = 50 * 50
	abbreviationFee = 600 * 600 // after a period that ends no sentence
	bracketBonus    = 40 * 40
	commaBonus      = 40 * 40
	widowCost       = 200 * 200 // after the first word of a sentence
	orphanCost      = 150 * 150 // before the last word of one
	laterBreakBonus = 3 * 3
)

// paragraph finds the cheapest line breaks for words, and writes them.
type paragraph struct {
	out         *tool.Writer
	limit, goal int
	prefix      string
	tabs        bool // whether the input had any, so that the output may

	prefixIndent, firstIndent, otherIndent int
	lastLength, column                     int

	words []word
	text  []byte // of all the words, end to end
}

type word struct {
	size, space                      int
	opens, punctuated, period, final bool
	// The best line that starts with this word, and the cost from there to the end.
	nextLine, lineLength, cost int
}

func newWord(spelling []byte) word {
	end := len(spelling) - 1
	last := spelling[end]
	for end > 0 && (spelling[end] == ')' || spelling[end] == ']' || spelling[end] == '\'' || spelling[end] == '"' || spelling[end] == 0) {
		end--
	}
	first, mark := spelling[0], spelling[end]
	return word{
		size:       len(spelling),
		opens:      first == '(' || first == '[' || first == '\'' || first == '`' || first == '"' || first == 0,
		punctuated: isPrint(last) && last != ' ' && !isDigit(last) && toUpper(last)-'A' >= 26,
		period:     mark == '.' || mark == '?' || mark == '!' || mark == 0,
	}
}

func distanceCost(columns int) int { return 100 * columns * columns }

func raggedCost(columns int) int { return 50 * columns * columns }

// chooseBreaks works from the last word back to the first.
func (p *paragraph) chooseBreaks() {
	words, goal, limit := p.words, p.goal, p.limit
	for i := len(words) - 1; i >= 0; i-- {
		length, best := p.otherIndent+words[i].size, math.MaxInt
		if i == 0 {
			length = p.firstIndent + words[i].size
		}
		previous := 0
		if i == 0 {
			previous = p.lastLength
		}
		// Locals let the compiler choose the best without a branch.
		bestNext, bestLength := 0, 0
		for next, space := i+1, words[i].space; ; next++ {
			cost, longer := 0, limit
			if next < len(words) {
				w := &words[next]
				cost, longer, space = distanceCost(goal-length)+w.cost, length+space+w.size, w.space
				if w.nextLine < len(words) {
					cost += raggedCost(length - w.lineLength)
				}
			}
			if previous > 0 {
				cost += raggedCost(length - previous)
			}
			if cost < best {
				bestNext = next
			}
			if cost < best {
				bestLength = length
			}
			if best, length = min(best, cost), longer; length >= limit {
				break
			}
		}
		words[i].nextLine, words[i].lineLength, words[i].cost = bestNext, bestLength, best+p.breakCost(i)
	}
}

// breakCost is the cost of starting a line with word i.
func (p *paragraph) breakCost(i int) int {
	cost := lineCost
	if i > 0 {
		switch before := &p.words[i-1]; {
		case before.period && before.final:
			cost -= sentenceBonus
		case before.period:
			cost += abbreviationFee
		case before.punctuated:
			cost -= commaBonus
		case i > 1 && p.words[i-2].final:
			cost += widowCost / (before.size + 2)
		}
	}
	if w := &p.words[i]; w.opens {
		cost -= bracketBonus
	} else if w.final {
		cost += orphanCost / (w.size + 2)
	}
	return cost
}

func (p *paragraph) finish() {
	last := &p.words[len(p.words)-1]
	last.period, last.final = true, true
	p.chooseBreaks()
	p.write(len(p.words))
}

// writeSome makes room, by writing up to a cheap line that is near the end.
func (p *paragraph) writeSome() {
	p.chooseBreaks()
	end, best := len(p.words), math.MaxInt/2
	for i := p.words[0].nextLine; i < len(p.words); i = p.words[i].nextLine {
		cost := p.words[i].cost
		if next := p.words[i].nextLine; next < len(p.words) {
			cost -= p.words[next].cost
		}
		if cost < best {
			end, best = i, cost
		}
		best += laterBreakBonus
	}
	p.write(end)
}

// write writes and drops the words before end, where a line starts.
func (p *paragraph) write(end int) {
	text := p.text
	for i, indent := 0, p.firstIndent; i < end; indent = p.otherIndent {
		p.column = 0
		p.padTo(p.prefixIndent)
		p.put(tool.Bytes(p.prefix))
		for next := p.words[i].nextLine; i < next; i++ {
			w := &p.words[i]
			p.padTo(indent)
			p.put(text[:w.size])
			text, indent = text[w.size:], p.column+w.space
		}
		p.lastLength = p.column
		p.out.PutByte('\n')
	}
	p.words, p.text = append(p.words[:0], p.words[end:]...), append(p.text[:0], text...)
}

func (p *paragraph) put(text []byte) {
	p.out.Put(text)
	p.column += len(text)
}

func (p *paragraph) padTo(column int) {
	if stop := column / 8 * 8; p.tabs && p.column+1 < stop {
		repeat(p.out, '\t', stop/8-p.column/8)
		p.column = stop
	}
	for ; p.column < column; p.column++ {
		p.out.PutByte(' ')
	}
}
