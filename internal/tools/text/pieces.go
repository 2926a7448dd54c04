package text

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

// pieceMaker names and opens the outputs of split.
type pieceMaker struct {
	c              *tool.Call
	source         vfs.Info
	prefix, ending string
	alphabet       string
	counter        []byte // indexes into the alphabet
	widens         bool
	started        bool
	elide, verbose bool
	open           []*piece
}

// piece is one output, which is opened when it is first needed.
type piece struct {
	maker  *pieceMaker
	name   string
	out    *tool.Writer
	filter *proc.Process
}

func newPieceMaker(c *tool.Call, plan splitPlan) (*pieceMaker, error) {
	m := &pieceMaker{c: c, prefix: "x", ending: c.Value("additional-suffix", ""), alphabet: lowerCase, elide: c.Has("elide-empty-files"), verbose: c.Has("verbose")}
	if len(c.Args) > 1 {
		m.prefix = c.Args[1]
	}
	if strings.Contains(m.ending, "/") {
		return nil, c.Usagef("invalid suffix %s, contains directory separator", c.QuoteValue(m.ending))
	}
	from, kind := "", "numerical"
	switch flag := c.Last("d", "numeric-suffixes", "x", "hex-suffixes"); flag {
	case "d", "numeric-suffixes":
		m.alphabet, from = digitBytes, c.Value("numeric-suffixes", "")
	case "x", "hex-suffixes":
		m.alphabet, from, kind = digitBytes+"abcdef", c.Value("hex-suffixes", ""), "hexadecimal"
	}
	if strings.Trim(from, m.alphabet) != "" {
		return nil, c.Usagef("%s: invalid start value for %s suffix", c.QuoteValue(from), kind)
	}
	length, err := parseBounded(c, c.Value("suffix-length", "0"), 0, math.MaxInt64, "invalid suffix length")
	if err != nil {
		return nil, err
	}
	needed := int64(0)
	if plan.way == "number" || plan.way == "l" || plan.way == "r" {
		last := plan.size - 1
		if first, err := strconv.ParseInt(from, 10, 64); err == nil && first < plan.size {
			last += first
		}
		needed = int64(len(strconv.FormatInt(last, len(m.alphabet))))
	}
	if m.widens = length == 0 && needed == 0 && from == ""; length == 0 {
		length = max(needed, 2)
	}
	from = strings.TrimLeft(from, "0")
	switch {
	case length < needed:
		return nil, fmt.Errorf("the suffix length needs to be at least %d", needed)
	case length < int64(len(from)):
		return nil, c.Usagef("numerical suffix start value is too large for the suffix length")
	}
	m.counter = budget.Grow(&c.Account, m.counter, int(length))[:length]
	for i := range len(from) {
		m.counter[len(m.counter)-len(from)+i] = byte(strings.IndexByte(m.alphabet, from[i]))
	}
	return m, nil
}

// nextName counts up. Names keep sorting in order as they widen: xyz is followed by xzaaa.
func (m *pieceMaker) nextName() (string, error) {
	last := byte(len(m.alphabet) - 1)
	for i := len(m.counter) - 1; m.started; i-- {
		if i < 0 {
			return "", errors.New("output file suffixes exhausted")
		}
		if m.counter[i]++; m.counter[i] <= last {
			break
		}
		m.counter[i] = 0
	}
	if m.started = true; m.widens && m.counter[0] == last {
		m.prefix, m.counter = m.prefix+m.alphabet[last:], make([]byte, len(m.counter)+1)
	}
	name := []byte(m.prefix)
	for _, digit := range m.counter {
		name = append(name, m.alphabet[digit])
	}
	return string(name) + m.ending, nil
}

func (m *pieceMaker) add() *piece { return &piece{maker: m} }

// abandon closes what is still open, so that no filter waits for more.
func (m *pieceMaker) abandon() {
	for _, p := range m.open {
		_ = p.out.Close() // split has failed already
	}
}

func (p *piece) start() (err error) {
	m, c := p.maker, p.maker.c
	if p.name, err = m.nextName(); err != nil {
		return err
	}
	command, filtered := c.Lookup("filter")
	if filtered {
		if m.verbose {
			c.Stdout.Printf("executing with FILE=%s\n", tool.QuoteIfNeeded(p.name))
		}
		p.startFilter(command)
	} else {
		if m.verbose {
			c.Stdout.Printf("creating file %s\n", tool.Quote(p.name))
		}
		if info, err := c.Stat(p.name); err == nil && info.Mode.IsRegular() && info.SameFile(m.source) {
			return fmt.Errorf("%s would overwrite input; aborting", tool.Quote(p.name))
		}
		if p.out, err = c.Create(p.name); err != nil {
			return fileError(p.name, err)
		}
	}
	m.open = append(m.open, p)
	return nil
}

func (p *piece) startFilter(command string) {
	c := p.maker.c
	// A filter may stop reading, which must not end split.
	c.Handle(proc.SIGPIPE, proc.Ignore)
	child := c.Fork()
	child.Handle(proc.SIGPIPE, proc.Default)
	child.Env = append(proc.EnvList{"FILE=" + p.name}, slices.DeleteFunc(c.Env.All(), func(pair string) bool { return strings.HasPrefix(pair, "FILE=") })...)
	r, w := c.Pipe()
	child.SetFD(0, r)
	p.out, p.filter = c.NewWriter(w), child
	child.Start(func() int {
		status, _ := child.Load([]string{"/bin/sh", "-c", command}) // the status tells of a failure
		return status
	})
}

func (p *piece) write(b []byte) error {
	if p.out == nil && len(b) > 0 {
		if err := p.start(); err != nil {
			return err
		}
	}
	if len(b) == 0 {
		return nil
	}
	p.out.Put(b)
	return p.explain(p.out.Err())
}

func (p *piece) explain(err error) error {
	if err == nil || p.filter != nil && errors.Is(err, vfs.EPIPE) {
		return nil
	}
	return fileError(p.name, err)
}

func (p *piece) finish() error {
	m, c := p.maker, p.maker.c
	if p.out == nil {
		if m.elide || p.name != "" || c.Stopped() {
			return c.Err()
		}
		if err := p.start(); err != nil {
			return err
		}
	}
	m.open = slices.DeleteFunc(m.open, func(other *piece) bool { return other == p })
	if err := p.explain(p.out.Close()); err != nil || p.filter == nil {
		return err
	}
	status, err := c.Wait(p.filter)
	if err == nil && status != 0 && status != proc.StatusOf(proc.SIGPIPE) {
		return c.Fatalf(status, "with FILE=%s, exit %d from command: %s", tool.QuoteIfNeeded(p.name), status, c.Value("filter", ""))
	}
	return err
}
