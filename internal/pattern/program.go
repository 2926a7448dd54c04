package pattern

type opcode uint8

const (
	opChar   opcode = iota // consume char
	opAny                  // consume any character
	opSet                  // consume a member of set
	opStar                 // consume any character and stay, or go on
	opFork                 // go on, and also to target
	opJump                 // go to target
	opNot                  // go to target after text that the program that follows rejects
	opAccept               // ends the whole program, and each negated one
)

type instruction struct {
	op     opcode
	char   rune
	target int32
	set    *charSet
}

type assembler struct {
	code  []instruction
	flags Flags
}

func assemble(nodes []node, f Flags) []instruction {
	as := assembler{flags: f}
	as.sequence(nodes)
	as.emit(opAccept)
	return as.code
}

func (as *assembler) emit(op opcode) int {
	as.code = append(as.code, instruction{op: op})
	return len(as.code) - 1
}

// land points the instruction at from to the next one to be emitted.
func (as *assembler) land(from int) { as.code[from].target = int32(len(as.code)) }

func (as *assembler) sequence(nodes []node) {
	for _, n := range nodes {
		switch n.kind {
		case literal:
			for text := n.text; text != ""; {
				c, size := firstChar(text, as.flags)
				as.code = append(as.code, instruction{op: opChar, char: fold(c, as.flags)})
				text = text[size:]
			}
		case anyChar:
			as.emit(opAny)
		case oneOf:
			as.code = append(as.code, instruction{op: opSet, set: n.set})
		case star:
			as.emit(opStar)
		case group:
			as.group(n)
		}
	}
}

func (as *assembler) group(n node) {
	entry := -1
	switch n.operator {
	case '?', '*':
		entry = as.emit(opFork)
	case '!':
		entry = as.emit(opNot)
	}
	body := int32(len(as.code))
	var exits []int
	for _, choice := range n.choices[:len(n.choices)-1] {
		fork := as.emit(opFork)
		as.sequence(choice)
		exits = append(exits, as.emit(opJump))
		as.land(fork)
	}
	as.sequence(n.choices[len(n.choices)-1])
	for _, exit := range exits {
		as.land(exit)
	}
	switch n.operator {
	case '*', '+':
		as.code = append(as.code, instruction{op: opFork, target: body})
	case '!':
		as.emit(opAccept)
	}
	if entry >= 0 {
		as.land(entry)
	}
}
