package text

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
)

var shufSpec = tool.Spec{
	Name: "shuf", Usage: "[OPTION]... [FILE]", Summary: "Write lines in a random order.", Run: shuf,
	Flags: `-e, --echo  the operands are the lines
-i, --input-range=LOW-HIGH  the numbers in this range are the lines
-n, --head-count=COUNT  write COUNT lines at most
-r, --repeat  draw again and again from all the lines
-o, --output=FILE  write to FILE, which may be the input
--random-source=FILE  take the random bytes from FILE
-z, --zero-terminated  lines end with NUL`,
}

// deck is what shuf draws from: lines, or else a range of numbers.
type deck struct {
	lines     [][]byte
	low, size uint64
}

func shuf(c *tool.Call) (err error) {
	count := math.MaxInt
	for _, text := range c.Values("head-count") {
		n, ok := parseCount(text)
		if count = min(count, n); !ok {
			return fmt.Errorf("invalid line count: %s", c.QuoteValue(text))
		}
	}
	die := dice{c: c}
	if name, given := c.Lookup("random-source"); given {
		if die.source, err = openLines(c, name, 0); err != nil {
			return err
		}
	}
	d, err := readDeck(c, count, &die)
	if err != nil {
		return err
	}
	out, end, repeats := c.Stdout, lineEnd(c), c.Has("repeat")
	if name, given := c.Lookup("output"); given {
		if out, err = c.Create(name); err != nil {
			return fileError(name, err)
		}
	}
	if repeats && d.size == 0 && count > 0 {
		return errors.New("no lines to repeat")
	}
	draw := func(uint64) uint64 { return die.below(d.size) }
	if !repeats {
		count = int(min(uint64(count), d.size))
		draw = newShuffle(c, &die, d.size, count)
	}
	// Fetching several lines before writing any lets the cache misses overlap.
	var cards [64]uint64
	var lines [len(cards)][]byte
	for done := 0; done < count && out.Err() == nil; {
		hand := cards[:min(len(cards), count-done)]
		if die.source != nil {
			hand = hand[:1] // it may run out
		}
		for i := range hand {
			hand[i] = draw(uint64(done + i))
		}
		var touched byte
		for i := 0; d.lines != nil && i < len(hand); i++ {
			if lines[i] = d.lines[hand[i]]; len(lines[i]) > 0 {
				touched += lines[i][0] + lines[i][len(lines[i])-1]
			}
		}
		runtime.KeepAlive(touched)
		for i, card := range hand {
			if d.lines == nil {
				lines[i] = strconv.AppendUint(out.Spare(), d.low+card, 10)
			}
			out.Put(lines[i])
			out.PutByte(end)
		}
		done += len(hand)
	}
	return out.Close()
}

// newShuffle returns step i of a Fisher-Yates shuffle. For a few draws from
// many it remembers only the places that changed.
func newShuffle(c *tool.Call, die *dice, size uint64, count int) func(i uint64) uint64 {
	const bytesPerMapEntry = 48
	if size/8 > uint64(count) {
		moved := map[uint64]uint64{}
		at := func(i uint64) uint64 {
			if card, ok := moved[i]; ok {
				return card
			}
			return i
		}
		return func(i uint64) uint64 {
			c.Must(bytesPerMapEntry)
			j := i + die.below(size-i)
			card := at(j)
			moved[j] = at(i)
			return card
		}
	}
	n := int(min(size, math.MaxInt))
	offsets := budget.Grow[uint64](&c.Account, nil, n)[:n] // each card less its place
	return func(i uint64) uint64 {
		j := i + die.below(size-i)
		card := j + offsets[j]
		offsets[j] = i + offsets[i] - j
		return card
	}
}

func readDeck(c *tool.Call, count int, die *dice) (d deck, err error) {
	switch ranges := c.Values("input-range"); {
	case len(ranges) > 1:
		return d, errors.New("multiple -i options specified")
	case len(ranges) == 1 && c.Has("echo"):
		return d, c.Usagef("cannot combine -e and -i options")
	case len(ranges) == 1:
		first, last, _ := strings.Cut(ranges[0], "-")
		low, lowErr := strconv.ParseUint(first, 10, 64)
		high, highErr := strconv.ParseUint(last, 10, 64)
		if d.low, d.size = low, high-low+1; lowErr != nil || highErr != nil || (d.size == 0) != (high < low) {
			return d, fmt.Errorf("invalid input range: %s", c.QuoteValue(ranges[0]))
		}
		return d, atMostOperands(c, 0)
	case c.Has("echo"):
		for _, arg := range c.Args {
			d.lines = budget.Append(&c.Account, d.lines, tool.Bytes(arg))
		}
	case len(c.Args) > 1 || count == 0:
		return d, atMostOperands(c, 1)
	default:
		in, err := openLines(c, c.Files()[0], lineEnd(c))
		if err != nil {
			return d, err
		}
		const sampledSize = 8 << 20 // GNU's, since the same random bytes must give the same lines
		if info, _ := in.File().Stat(); c.Has("head-count") && !c.Has("repeat") && (!info.Mode.IsRegular() || info.Size > sampledSize) {
			d.lines = sample(c, in, count, die)
		} else {
			data, _ := in.ReadAll() // its error is in.Err
			d.lines = splitLines(c, data, in.Delimiter)
		}
		if err := in.Err(); err != nil {
			return d, fmt.Errorf("read error: %w", err)
		}
	}
	d.size = uint64(len(d.lines))
	return d, nil
}

func splitLines(c *tool.Call, data []byte, delimiter byte) [][]byte {
	lines := budget.Grow[[]byte](&c.Account, nil, bytes.Count(data, []byte{delimiter})+1)
	for len(data) > 0 {
		var line []byte
		line, data = cutLine(data, delimiter)
		lines = append(lines, line)
	}
	return lines
}

// sample keeps count lines of a stream, each as likely as any other.
func sample(c *tool.Call, in *tool.Input, count int, die *dice) (lines [][]byte) {
	for seen := uint64(0); ; seen++ {
		slot := seen
		if len(lines) == count {
			slot = die.below(seen + 1)
		}
		if !in.Scan() {
			return lines
		}
		if len(lines) < count {
			lines = budget.Append(&c.Account, lines, nil)
		}
		if slot < uint64(count) {
			lines[slot] = budget.Append(&c.Account, lines[slot][:0], in.Text()...)
		}
	}
}

// dice draws numbers, from a file if there is one.
type dice struct {
	c      *tool.Call
	source *tool.Input
	// Randomness left over from earlier draws: a number from 0 to most.
	value, most uint64
}

// below returns a number less than n. It uses a file's bytes as GNU shuf does,
// so that a fixed file gives the same order.
func (d *dice) below(n uint64) uint64 {
	if d.source == nil {
		return rand.Uint64N(n)
	}
	for {
		for d.most < n-1 {
			if len(d.source.Peek(1)) == 0 {
				budget.Unwind(fmt.Errorf("%s: end of file", d.c.QuoteValue(d.c.Value("random-source", ""))))
			}
			d.value, d.most = d.value<<8|uint64(d.source.Take(1)[0]), d.most<<8|0xFF
		}
		excess, result := d.most-(n-1), d.value%n
		if d.value <= d.most-excess%n {
			d.value, d.most = d.value/n, excess/n
			return result
		}
		d.value, d.most = result, excess%n-1
	}
}
