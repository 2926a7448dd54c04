package grep

import (
	"errors"
	"io"
	"math"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/regex"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

// printMode is what is printed of a file. A later one overrides an earlier.
type printMode uint8

const (
	printLines printMode = iota
	printCount
	printNames
	printNothing
)

// grep is one run of GNU grep.
type grep struct {
	criteria
	grepFormat
	fileChoice
	c     *tool.Call
	queue queue

	patterns     patternList
	options      regex.Options
	syntaxChosen bool
	re           *regex.Regexp
	extents      *regex.Regexp // finds the parts of a selected line; nearly always re

	mode         printMode
	listMatching bool // for printNames
	binaryFiles  string
	noMessages   bool
	decompressor string    // the program that reads each file, if any
	outputFile   *vfs.Info // if lines go to a regular file

	matched, troubled atomic.Bool
	printedAny        bool // used in turn
}

func runGrep(c *tool.Call) error { return (&grep{c: c}).run() }

// runAsGrep is egrep and fgrep, whose messages are grep's too.
func runAsGrep(c *tool.Call, flag string) error {
	status, err := c.Load(slices.Concat([]string{"/usr/bin/grep", flag}, c.Args))
	c.Status = status
	return err
}

// runUnpacked is zgrep and its kin.
func runUnpacked(c *tool.Call, decompressor string) error {
	for _, o := range c.Options {
		switch o.Name {
		case "recursive", "dereference-recursive", "directories", "include", "exclude", "exclude-from", "exclude-dir", "null", "null-data":
			return errors.New("--" + o.Name + ": option not supported")
		}
	}
	return (&grep{c: c, decompressor: decompressor}).run()
}

func (g *grep) run() error {
	c := g.c
	g.terminator, g.maxCount, g.binaryFiles = '\n', math.MaxInt64, "binary"
	g.label, g.groupSeparator = "(standard input)", "--"
	if err := g.readOptions(); err != nil {
		return err
	}
	if !g.patterns.given {
		if len(c.Args) == 0 {
			g.c.Stderrf("%s\n", grepAdvice)
			return tool.Exit(2)
		}
		g.patterns.addLines(c, c.Args[0], "")
		c.Args = c.Args[1:]
	}
	if g.selectsNothing() && (g.mode != printNames || g.listMatching) {
		return tool.Exit(1)
	}
	if err := g.compile(); err != nil {
		return err
	}
	if info, err := c.FD(1).Stat(); err == nil && g.mode == printLines {
		if info.Mode.IsRegular() && g.maxCount > 1 {
			g.outputFile = new(info)
		} else if info.Major == proc.DeviceMajor && info.Minor == int(proc.Null) {
			g.mode = printCount // as good as anything, and it still reads a pipe to its end
		}
	}
	g.queue.c, g.queue.crew = c, g
	if g.mode == printNothing || g.decompressor != "" || len(c.Args) <= 1 && !g.recursive {
		g.queue.threads = 1
	}
	err := g.queue.run(g.addOperands)
	c.Status = exitStatus(g.matched.Load(), g.troubled.Load(), g.mode == printNothing)
	return err
}

func exitStatus(matched, troubled, quiet bool) int {
	switch {
	case matched && (quiet || !troubled):
		return 0
	case troubled:
		return 2
	}
	return 1
}

// selectsNothing tells the cases in which GNU grep does not even open a file.
func (g *grep) selectsNothing() bool {
	texts := g.patterns.texts
	matchesAll := len(texts) == 1 && texts[0] == "" && !g.options.Word && !g.options.Whole
	return g.maxCount == 0 || len(texts) == 0 && !g.invert || matchesAll && g.invert
}

func (g *grep) compile() (err error) {
	c, o, texts := g.c, g.options, g.patterns.texts
	o.Lines, o.Grep, o.Bytes = true, true, !c.UTF8()
	g.utf8 = !o.Bytes
	if o.Syntax == regex.Perl && slices.ContainsFunc(texts, func(text string) bool { return text != texts[0] }) {
		return errors.New("the -P option only supports a single pattern")
	}
	if g.re, err = regex.CompileAny(&c.Account, texts, o); err == nil {
		for _, warning := range g.re.Warnings() {
			c.Warnf("warning: %s", warning)
		}
		hasBrace := slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, "{") })
		if g.extents = g.re; o.Syntax == regex.Extended && (g.onlyMatching || g.colors != nil) && (hasBrace || g.re.Warnings() != nil) {
			o.GrepExtents = true
			g.extents, err = regex.CompileAny(&c.Account, texts, o)
		}
		return err
	}
	for i, text := range texts {
		if re, err := regex.Compile(&c.Account, text, o); err != nil {
			c.Failf("%s%v", g.patterns.origin(i), err)
		} else {
			re.Release()
		}
	}
	if c.Failed() {
		return tool.Exit(2)
	}
	return err
}

// complaint returns what reports a file that could not be read.
func (g *grep) complaint(name string, err error) func() {
	g.troubled.Store(true)
	return func() {
		if !g.noMessages || errors.Is(err, regex.ErrBacktrack) {
			g.c.Warnf("%s: %v", name, err)
		}
	}
}

func (g *grep) newWorker(out *output, first bool) worker {
	w := &grepWorker{grep: g, out: out, parts: g.extents}
	w.searcher = searcher{criteria: g.criteria, c: g.c, re: g.re, sink: w, alone: first}
	if !first {
		w.searcher.re, w.parts = g.re.Clone(), g.extents.Clone()
	}
	return w
}

func (w *grepWorker) search(t *target) error {
	if w.decompressor != "" {
		f := startFilter(w.out, []string{w.programFor(t.path), "-cdfq", "--", t.path}, nil)
		err := w.searchInput(t, f.Input)
		if status := f.wait(); status != 0 && (status != 2 || w.programFor(t.path) == "bzip2") { // 2 warns, but bzip2 means damage
			w.troubled.Store(true)
		}
		return err
	}
	in, err := open(w.out, t.path)
	if err != nil {
		w.out.inTurn(w.complaint(t.name, err))
		return w.c.Err()
	}
	defer in.Close()
	if w.outputFile != nil {
		if info, err := in.File().Stat(); err == nil && info.SameFile(*w.outputFile) {
			w.out.inTurn(w.complaint(t.name, errors.New("input file is also the output")))
			return nil
		}
	}
	return w.searchInput(t, in)
}

// programFor returns what decompresses a file. Only xzgrep goes by its name.
func (g *grep) programFor(name string) string {
	if g.decompressor == "xz" {
		switch path.Ext(name) {
		case ".gz", ".tgz":
			return "gzip"
		case ".bz2", ".tbz", ".tbz2":
			return "bzip2"
		case ".zst", ".tzst":
			return "zstd"
		}
	}
	return g.decompressor
}

func (w *grepWorker) searchInput(t *target, in *tool.Input) error {
	s := &w.searcher
	w.begin(t, in)
	err := s.search(in)
	if w.c.Stopped() {
		return w.c.Err()
	}
	if err != nil {
		w.out.inTurn(w.complaint(t.name, err))
	}
	if t.path == "-" {
		unread := int64(len(in.Take(len(in.Buffered()))))
		if s.selected == w.maxCount {
			// The next reader begins after the last selected line.
			_, _ = in.File().Seek(s.lastSelected-s.base-unread, io.SeekCurrent) // a pipe cannot
		}
	}
	if w.finish() {
		if w.matched.Store(true); w.mode == printNothing {
			return errEnough
		}
	}
	return nil
}
