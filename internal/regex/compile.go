package regex

type opcode uint8

// Unless it says otherwise, an instruction goes on at next.
const (
	opMatch   opcode = iota
	opChar           // the character arg
	opFold           // any case of the character arg
	opSet            // a character of sets[arg]
	opStar           // as many characters of sets[arg] as possible
	opSplit          // next, or else arg
	opAssert         // assertion arg
	opSave           // note the position in register arg
	opClose          // end group arg, which began at register extra
	opEnter          // begin the first turn of a loop that may match nothing; see opLoop
	opLoop           // end the turn that began at register extra: another at next, or on at arg
	opBackref        // the text of group arg
	opLook           // the program at arg must match here
	opBack           // step back arg to extra characters
	opAtomic         // the first match of the program at arg
	opCall           // run callee arg
	opReturn         // go back to the opCall
	opIf             // next if group extra is set, or else arg
	opSkip           // if what follows fails, resume the search here
	opResume         // only where the search began
)

type inst struct {
	op        opcode
	flag      bool // opBackref ignores case; opLoop is lazy; opLook is negated; opClose is spare
	next, arg int32
	// For opSplit and opStar, extra is the row in the backtracker's memo. For
	// opLook it is 1 if the match must end here.
	extra int32
}

// program is a nondeterministic automaton over characters.
type program struct {
	insts     []inst
	start     int32
	callees   []int32
	registers int32 // two for each group, then those of loops and calls
	branches  int32 // rows in the memo
}

// matchPC is the one opMatch of every program.
const matchPC = 0

// maxExpansion bounds what counted repetitions may add to a program.
const maxExpansion = 1 << 20

// compiler emits each node after its continuation, so nothing needs patching
// but loops.
type compiler struct {
	program
	*tree
	memory  *memory
	reverse bool // for matching backwards, without captures
	work    int
}

func compileTree(m *memory, t *tree, reverse bool) *program {
	c := &compiler{tree: t, memory: m, reverse: reverse}
	c.registers = int32(2*len(t.groups)+2) + 1
	c.insts = grow(m, c.insts, min(t.size+8, 1024))
	c.emit(inst{op: opMatch})
	c.start = c.compile(t.root, matchPC)
	entries := map[*node]int32{}
	for _, callee := range t.callees {
		if entries[callee] == 0 {
			entries[callee] = c.compile(callee, c.emit(inst{op: opReturn}))
		}
		c.program.callees = append(c.program.callees, entries[callee])
	}
	return &c.program
}

// callRegister holds the place on the stack of the innermost opCall.
func (t *tree) callRegister() int32 { return int32(2*len(t.groups) + 2) }

func (c *compiler) emit(in inst) int32 {
	c.count()
	if in.op == opSplit || in.op == opStar {
		in.extra = c.branches
		c.branches++
	}
	c.insts = append(grow(c.memory, c.insts, 1), in)
	return int32(len(c.insts) - 1)
}

func (c *compiler) count() {
	// The reverse of a program that fits may be a little larger.
	if c.work++; c.work > maxExpansion+8*c.size && !c.reverse {
		reject(tooBig)
	}
	c.memory.account.Check()
}

func (c *compiler) register() int32 {
	c.registers++
	return c.registers - 1
}

func (c *compiler) split(first, second int32, swap bool) int32 {
	if swap {
		first, second = second, first
	}
	return c.emit(inst{op: opSplit, next: first, arg: second})
}

// compile returns the entry of code that matches n and goes on at next.
func (c *compiler) compile(n *node, next int32) int32 {
	switch n.kind {
	case literalNode:
		return c.literal(n, next)
	case setNode:
		return c.emit(inst{op: opSet, arg: n.arg, next: next})
	case assertNode:
		return c.emit(inst{op: opAssert, arg: n.arg, next: next})
	case concatNode:
		return c.concat(n.subs, next)
	case alternateNode:
		return c.alternation(n.subs, next)
	case repeatNode:
		return c.repeat(n, next)
	case groupNode:
		return c.group(n, false, next)
	case backrefNode:
		return c.emit(inst{op: opBackref, arg: n.arg, flag: n.fold, next: next})
	case aheadNode:
		return c.emit(inst{op: opLook, arg: c.compile(n.subs[0], matchPC), flag: n.negated, next: next})
	case behindNode:
		back := c.emit(inst{op: opBack, arg: n.min, extra: n.max, next: c.compile(n.subs[0], matchPC)})
		return c.emit(inst{op: opLook, arg: back, extra: 1, flag: n.negated, next: next})
	case atomicNode:
		// The body ends in a jump that automata follow and the backtracker stops at.
		end := c.emit(inst{op: opMatch, next: next, flag: true})
		return c.emit(inst{op: opAtomic, arg: c.compile(n.subs[0], end), next: next})
	case keepNode:
		return c.emit(inst{op: opSave, arg: 0, next: next})
	case callNode:
		return c.emit(inst{op: opCall, arg: n.arg, next: next})
	case conditionNode:
		return c.emit(inst{op: opIf, extra: n.arg, next: c.compile(n.subs[0], next), arg: c.compile(n.subs[1], next)})
	case skipNode:
		return c.emit(inst{op: opSkip, next: next})
	}
	return c.emit(inst{op: opResume, next: next})
}

// edgeChar returns the first or last character of text, and the others.
func (c *compiler) edgeChar(text []byte, first bool) (rune, []byte) {
	if first {
		r, size := decode(text, c.Bytes)
		return r, text[size:]
	}
	r, size := decodeLast(text, c.Bytes)
	return r, text[:len(text)-size]
}

func (c *compiler) literal(n *node, next int32) int32 {
	for text := Bytes(n.text); len(text) > 0; {
		var r rune
		r, text = c.edgeChar(text, c.reverse)
		next = c.char(r, n.fold, next)
	}
	return next
}

func (c *compiler) char(r rune, fold bool, next int32) int32 {
	switch {
	case c.Lines && r == rune(c.terminator()):
		r = rawByte // no text holds this one
	case fold && otherCase(r) != r:
		return c.emit(inst{op: opFold, arg: foldChar(r), next: next})
	}
	return c.emit(inst{op: opChar, arg: r, next: next})
}

func (c *compiler) concat(subs []*node, next int32) int32 {
	for i := range subs {
		if !c.reverse {
			i = len(subs) - 1 - i
		}
		next = c.compile(subs[i], next)
	}
	return next
}

func (c *compiler) alternation(subs []*node, next int32) int32 {
	if len(subs) >= minTrieBranches {
		return c.trie(subs, next)
	}
	entry := c.compile(subs[len(subs)-1], next)
	for i := len(subs) - 2; i >= 0; i-- {
		entry = c.split(c.compile(subs[i], next), entry, false)
	}
	return entry
}

// group compiles a capture. An empty match of a spare one leaves what an
// earlier turn captured.
func (c *compiler) group(n *node, spare bool, next int32) int32 {
	if c.reverse {
		return c.compile(n.subs[0], next)
	}
	start, end := 2*n.arg, inst{op: opSave, arg: 2*n.arg + 1, next: next}
	if c.backtracks || spare { // a reference from inside the group sees its last whole match
		start = c.register()
		end = inst{op: opClose, arg: n.arg, extra: start, flag: spare, next: next}
	}
	return c.emit(inst{op: opSave, arg: start, next: c.compile(n.subs[0], c.emit(end))})
}

func (c *compiler) repeat(n *node, next int32) int32 {
	sub, required, entry := n.subs[0], n.min, next
	switch {
	case n.max != unbounded && sub.kind == groupNode && c.Syntax < Perl && !c.reverse:
		// As glibc does, prefer more turns to longer ones.
		turns := next
		for range n.max - n.min {
			turns = c.group(sub, sub.nullable, turns)
			entry = c.split(turns, entry, false)
		}
	case n.max != unbounded:
		for range n.max - n.min {
			entry = c.split(c.compile(sub, entry), next, n.lazy)
		}
	case sub.kind == setNode && !n.lazy:
		entry = c.emit(inst{op: opStar, arg: sub.arg, next: next})
	case required > 0:
		entry = c.plus(sub, n.lazy, next)
		required--
	default:
		entry = c.split(c.plus(sub, n.lazy, next), next, n.lazy)
	}
	for range required {
		c.count()
		entry = c.compile(sub, entry)
	}
	return entry
}

// plus compiles one or more turns of sub.
func (c *compiler) plus(sub *node, lazy bool, next int32) int32 {
	if sub.nullable {
		began := c.register()
		loop := c.emit(inst{op: opLoop, arg: next, extra: began, flag: lazy})
		body := c.compile(sub, loop)
		c.insts[loop].next = body
		return c.emit(inst{op: opEnter, arg: began, next: body})
	}
	loop := c.split(next, next, false)
	body := c.compile(sub, loop)
	if lazy {
		c.insts[loop].arg = body
	} else {
		c.insts[loop].next = body
	}
	return body
}
