package grep

import (
	"strconv"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
)

// maxHeld is how much a worker gathers before it waits for its turn.
const maxHeld = 256 << 10

// output is a worker's way to standard output. It holds what is written until
// every earlier file has been reported.
type output struct {
	c       *tool.Call
	turn    <-chan struct{} // nil once it is this worker's turn
	held    []byte
	actions []action
	written int64
}

// action is something to do when held[:at] has been written.
type action struct {
	at  int
	run func()
}

func (o *output) put(b []byte) {
	o.written += int64(len(b))
	if o.turn != nil && len(o.held)+len(b) <= maxHeld {
		o.held = budget.Append(&o.c.Account, o.held, b...)
		return
	}
	o.takeTurn()
	o.c.Stdout.Put(b)
}

func (o *output) putString(s string) { o.put(tool.Bytes(s)) }

func (o *output) putByte(b byte) {
	if o.turn == nil {
		o.written++
		o.c.Stdout.PutByte(b)
	} else {
		o.put([]byte{b})
	}
}

// inTurn runs f, which may use the call and shared state, in the order of output.
func (o *output) inTurn(f func()) {
	if o.turn == nil {
		f()
	} else {
		o.actions = append(o.actions, action{len(o.held), f})
	}
}

// takeTurn waits for the earlier files, and writes what is held.
func (o *output) takeTurn() {
	if o.turn != nil {
		o.catchUp()
	}
}

func (o *output) catchUp() {
	<-o.turn // every batch ends, also when the process is stopped
	o.turn = nil
	from := 0
	for _, a := range o.actions {
		o.c.Stdout.Put(o.held[from:a.at])
		a.run()
		from = a.at
	}
	o.c.Stdout.Put(o.held[from:])
	o.held, o.actions = o.held[:0], o.actions[:0]
}

// style is the escape sequences around a coloured piece of output.
type style struct{ on, off string }

func (o *output) putStyled(s style, b []byte) {
	if s.on == "" {
		o.put(b)
		return
	}
	o.putString(s.on)
	o.put(b)
	o.putString(s.off)
}

// digits has room to format a number.
type digits [40]byte

// format returns n, padded on the left to width.
func (d *digits) format(n int64, width int) []byte {
	const start = len(d) / 2
	end := start + len(strconv.AppendInt(d[start:start], n, 10))
	from := start
	for ; end-from < width; from-- {
		d[from-1] = ' '
	}
	return d[from:end]
}
