package text

import (
	"bytes"
	"slices"

	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/text/scan"
)

const tabsHelp = `-t, --tabs=LIST  put a stop every N columns (8), or at the listed ones; a last /N or +N repeats`

var expandSpec = tool.Spec{
	Name: "expand", Usage: "[OPTION]... [FILE]...", Summary: "Turn tabs into spaces.", Run: expand,
	Rewrite: func(args []string) []string { return rewriteNumbers(args, "--tabs", "t") },
	Flags:   "-i, --initial  change only the tabs that indent a line\n" + tabsHelp,
}

var unexpandSpec = tool.Spec{
	Name: "unexpand", Usage: "[OPTION]... [FILE]...", Summary: "Turn the spaces that indent lines into tabs.", Run: unexpand,
	Rewrite: func(args []string) []string { return rewriteNumbers(args, "--indent-tabs", "t") },
	Flags: `-a, --all  change the spaces inside lines too, as -t also does
--first-only  change only indentation, whatever else is given
--indent-tabs=LIST  like -t without -a; also written -LIST
` + tabsHelp,
}

// eachPiece reads the operands as one text, and passes on its lines, or pieces of long ones.
func eachPiece(c *tool.Call, use func(piece []byte, endsLine bool)) error {
	return c.EachInput(func(_ string, in *tool.Input) error {
		for chunk := in.Chunk(); len(chunk) > 0 && c.Stdout.Err() == nil; chunk = in.Chunk() {
			for len(chunk) > 0 {
				piece, rest := cutLine(chunk, '\n')
				use(piece, len(piece) < len(chunk))
				chunk = rest
			}
		}
		return nil
	})
}

// advanceOver returns the column behind text that holds no tab.
func advanceOver(column int, text []byte) int {
	for {
		i := bytes.IndexByte(text, '\b')
		if i < 0 {
			return column + len(text)
		}
		column, text = max(column+i-1, 0), text[i+1:]
	}
}

func expand(c *tool.Call) error {
	stops, err := parseTabStops(c, c.Values("tabs"))
	if err != nil {
		return err
	}
	out, initial := c.Stdout, c.Has("initial")
	column, done := 0, false
	return c.EachInput(func(_ string, in *tool.Input) error {
		for chunk := in.Chunk(); len(chunk) > 0 && out.Err() == nil; chunk = in.Chunk() {
			written := 0
			for at := 0; at < len(chunk); at++ {
				n := scan.IndexControl(chunk[at:])
				done = done || initial && len(bytes.TrimLeft(chunk[at:at+n], " ")) > 0
				if at, column = at+n, column+n; at == len(chunk) {
					break
				}
				switch b := chunk[at]; {
				case b == '\n':
					column, done = 0, false
				case b == '\t' && !done:
					stop, _ := stops.after(column)
					out.Put(chunk[written:at])
					repeat(out, ' ', stop-column)
					column, written = stop, at+1
				case b == '\b':
					column, done = max(column-1, 0), initial
				default:
					column, done = column+1, initial
				}
			}
			out.Put(chunk[written:])
		}
		return nil
	})
}

// tabber is unexpand's place in a line.
type tabber struct {
	out    *tool.Writer
	stops  tabStops
	all    bool
	column int
	spaces int // read and not yet written
	// onStop means that the first of those spaces reaches a stop by itself,
	// which is worth a tab only if more blanks follow.
	onStop          bool
	afterText, done bool
}

func unexpand(c *tool.Call) (err error) {
	t := tabber{out: c.Stdout, all: (c.Has("all") || c.Has("tabs")) && !c.Has("first-only")}
	if t.stops, err = parseTabStops(c, slices.Concat(c.Values("indent-tabs"), c.Values("tabs"))); err != nil {
		return err
	}
	err = eachPiece(c, t.write)
	t.writeSpaces()
	return err
}

func (t *tabber) write(piece []byte, endsLine bool) {
	for len(piece) > 0 && !t.done {
		if isBlank(piece[0]) {
			if t.addBlank(piece[0]); !t.done {
				piece = piece[1:]
			}
			continue
		}
		t.writeSpaces()
		// One space between two words stays as it is.
		end := 1
		for ; t.all && end < len(piece); end++ {
			if b := piece[end]; b <= ' ' && (b == '\t' || b == ' ' && (end+1 == len(piece) || isBlank(piece[end+1]))) {
				break
			}
		}
		t.out.Put(piece[:end])
		t.column, t.afterText, t.done = advanceOver(t.column, piece[:end]), true, !t.all
		piece = piece[end:]
	}
	if t.out.Put(piece); endsLine {
		t.writeSpaces()
		t.out.PutByte('\n')
		t.column, t.afterText, t.done = 0, false, false
	}
}

func (t *tabber) addBlank(b byte) {
	stop, ok := t.stops.after(t.column)
	switch {
	case !ok:
		t.writeSpaces()
		t.done = true
	case b == ' ' && (t.afterText || t.column+1 < stop):
		t.column++
		t.spaces++
		t.onStop = t.onStop || t.column == stop
	default:
		if t.onStop {
			t.out.PutByte('\t')
		}
		t.out.PutByte('\t')
		t.column, t.spaces, t.onStop = stop, 0, false
	}
	t.afterText = false
}

func (t *tabber) writeSpaces() {
	if t.onStop && t.spaces > 1 {
		t.out.PutByte('\t')
		t.spaces--
	}
	repeat(t.out, ' ', t.spaces)
	t.spaces, t.onStop = 0, false
}
