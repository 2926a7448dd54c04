package text

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
)

var uniqSpec = tool.Spec{
	Name: "uniq", Usage: "[OPTION]... [INPUT [OUTPUT]]", Summary: "Merge equal lines that are next to each other.", Run: uniq,
	Rewrite: rewriteUniq,
	Flags: `-c, --count  start each line with how often it came
-d, --repeated  write only lines that repeat, once each
-D  write every line that repeats
--all-repeated[=HOW]  the same, with empty lines: none, prepend or separate
--group[=HOW]  write every line, with empty lines: separate, prepend, append or both
-u, --unique  write only lines that do not repeat
-f, --skip-fields=N  compare from behind the first N fields
-s, --skip-chars=N  compare from behind the first N bytes
-w, --check-chars=N  compare N bytes at most
-i, --ignore-case  take upper and lower case as equal
-z, --zero-terminated  lines end with NUL`,
}

func rewriteUniq(args []string) []string {
	args = rewriteNumbers(args, "--skip-fields", "fsw")
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		if _, ok := parseCount(args[i]); ok && args[i][0] == '+' && (i == 0 || !slices.Contains([]string{"-f", "-s", "-w"}, args[i-1])) {
			args[i] = "-s" + args[i]
		}
	}
	return args
}

type merger struct {
	out                               *tool.Writer
	delimiter                         byte
	skipFields, skipBytes, checkBytes int
	ignoreCase, count                 bool
	// Which lines are written: those without equals, and the last and the earlier lines of a run.
	singles, lastOfRun, restOfRun bool
	spacing                       string // where empty lines go
	wrote                         bool
}

func newMerger(c *tool.Call) (m merger, err error) {
	m = merger{delimiter: lineEnd(c), checkBytes: math.MaxInt, singles: true, lastOfRun: true}
	selects := false
	number := func(into *int, text, what string) {
		var ok bool
		if *into, ok = parseCount(text); !ok {
			err = fmt.Errorf("%s: invalid number of %s", text, what)
		}
	}
	for _, option := range c.Options {
		switch option.Name {
		case "count":
			m.count, selects = true, true
		case "repeated":
			m.singles, selects = false, true
		case "unique":
			m.lastOfRun, selects = false, true
		case "D", "all-repeated":
			m.singles, m.restOfRun, selects = false, true, true
			m.spacing, err = c.Choose("all-repeated", cmp.Or(option.Value, "none"), "none", "prepend", "separate")
		case "group":
			m.restOfRun = true
			m.spacing, err = c.Choose("group", cmp.Or(option.Value, "separate"), "prepend", "append", "separate", "both")
		case "skip-fields":
			number(&m.skipFields, option.Value, "fields to skip")
		case "skip-chars":
			number(&m.skipBytes, option.Value, "bytes to skip")
		case "check-chars":
			number(&m.checkBytes, option.Value, "bytes to compare")
		case "ignore-case":
			m.ignoreCase = true
		}
		if err != nil {
			return m, err
		}
	}
	switch {
	case selects && c.Has("group"):
		return m, c.Usagef("--group is mutually exclusive with -c/-d/-D/-u")
	case m.count && m.restOfRun:
		return m, c.Usagef("printing all duplicated lines and repeat counts is meaningless")
	}
	return m, atMostOperands(c, 2)
}

func uniq(c *tool.Call) error {
	m, err := newMerger(c)
	if err != nil {
		return err
	}
	name := c.Files()[0]
	in, err := openLines(c, name, m.delimiter)
	if err != nil {
		return err
	}
	if m.out = c.Stdout; len(c.Args) == 2 && c.Args[1] != "-" {
		if m.out, err = c.Create(c.Args[1]); err != nil {
			return fileError(c.Args[1], err)
		}
	}
	m.merge(c, in)
	if in.Err() != nil {
		return fmt.Errorf("error reading %s", tool.Quote(name))
	}
	return m.out.Close()
}

func (m *merger) merge(c *tool.Call, in *tool.Input) {
	// A run's line is written at once unless what follows matters, as a pipeline may be waiting for it.
	eager := m.singles && m.lastOfRun && !m.count
	var held, key, saved []byte
	run := int64(0)
	for block := in.Block(); len(block) > 0 && m.out.Err() == nil; block = in.Block() {
		fresh := false
		for len(block) > 0 {
			var line []byte
			line, block = cutLine(block, m.delimiter)
			next := m.key(line)
			same := run > 0 && len(next) == len(key) && (bytes.Equal(next, key) || m.ignoreCase && compareFolded(next, key) == 0)
			switch {
			case same && !m.restOfRun:
				run++
				continue
			case eager:
				m.write(line, 0, !same)
			case same:
				m.write(held, 0, run == 1)
			default:
				m.endRun(held, run)
			}
			if !same {
				run = 0
			}
			held, key, fresh = line, next, true
			run++
		}
		if fresh {
			saved = budget.Append(&c.Account, saved[:0], held...)
			held, key = saved, m.key(saved)
		}
	}
	if !eager {
		m.endRun(held, run)
	}
	if m.wrote && (m.spacing == "append" || m.spacing == "both") {
		m.out.PutByte(m.delimiter)
	}
}

func (m *merger) key(line []byte) []byte {
	i := 0
	for field := 0; field < m.skipFields && i < len(line); field++ {
		i = skipField(line, i)
	}
	line = line[i+min(m.skipBytes, len(line)-i):]
	return line[:min(m.checkBytes, len(line))]
}

func (m *merger) endRun(line []byte, run int64) {
	if run == 1 && m.singles || run > 1 && m.lastOfRun {
		m.write(line, run, false)
	}
}

func (m *merger) write(line []byte, run int64, startsGroup bool) {
	if startsGroup && m.restOfRun {
		if m.spacing == "prepend" || m.spacing == "both" || m.wrote && m.spacing != "none" {
			m.out.PutByte(m.delimiter)
		}
		m.wrote = true
	}
	if m.count {
		putNumber(m.out, run, 7)
		m.out.PutByte(' ')
	}
	m.out.Put(line)
	m.out.PutByte(m.delimiter)
}
