// Package sorting is the sort tool.
//
// Each key turns a line into bytes that compare in the order wanted, so one
// radix sort serves every ordering, and merging and checking only compare bytes.
package sorting

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/text/namelist"
)

// Spec is sort.
var Spec = tool.Spec{
	Name: "sort", Usage: "[OPTION]... [FILE]...", Summary: "Sort lines.", Run: run, Trouble: 2, Rewrite: rewriteKeys,
	Differs: "Sorts in memory, so -S, -T and --compress-program have no effect. There is no --debug.",
	Flags: `-b, --ignore-leading-blanks  skip the blanks before a key
-d, --dictionary-order  compare only letters, digits and blanks
-f, --ignore-case  take lower case as upper case
-g, --general-numeric-sort  compare floating-point numbers
-h, --human-numeric-sort  compare sizes such as 2K and 1G
-i, --ignore-nonprinting  compare only printable characters
-M, --month-sort  compare the names of months
-n, --numeric-sort  compare decimal numbers
-R, --random-sort  shuffle, keeping equal keys together
-V, --version-sort  compare version numbers inside text
--sort=WORD  general-numeric, human-numeric, month, numeric, random or version
-r, --reverse  turn the order round
-k, --key=START[,END]  compare this part; each end is FIELD[.BYTE][bdfghiMnRrV]
-t, --field-separator=CHAR  fields end with CHAR, not where blanks begin
-s, --stable  leave lines with equal keys in their order
-u, --unique  keep the first of the lines with equal keys
-c  only check the order, and report the first fault
-C  only check the order
--check[=HOW]  diagnose-first (as -c), or quiet or silent (as -C)
-m, --merge  merge files that are sorted already
-o, --output=FILE  write to FILE, which may be one of the inputs
-z, --zero-terminated  lines end with NUL
--files0-from=FILE  take the names from FILE, each ended by NUL
--random-source=FILE  take the seed for -R from FILE
--parallel=N  use N cores at most
--debug  not supported
-S, --buffer-size=SIZE  has no effect
-T, --temporary-directory=DIR  has no effect
--batch-size=N  has no effect
--compress-program=PROGRAM  has no effect`,
}

// job is one call of sort.
type job struct {
	*tool.Call
	ordering
	delimiter byte
	unique    bool
	check     string // the flag's letter
	workers   int
}

func run(c *tool.Call) error {
	j, err := newJob(c)
	if err != nil {
		return err
	}
	names, err := j.inputNames()
	switch {
	case err != nil:
		return err
	case j.check != "":
		return j.checkOrder(names)
	case c.Has("merge"):
		return j.merge(names)
	}
	s := sorter{job: j}
	for _, name := range names {
		in, err := j.open(name, "cannot read")
		if err != nil {
			return err
		}
		s.lines.read(&c.Account, in)
		if err := readError(name, in); err != nil {
			return err
		}
		in.Close()
	}
	if err := s.sort(); err != nil {
		return err
	}
	out, err := j.create()
	if err != nil {
		return err
	}
	s.write(out)
	return j.finish(out)
}

func (j *job) inputNames() ([]string, error) {
	list, listed := j.Lookup("files0-from")
	if !listed {
		return j.Files(), nil
	}
	names, _, err := namelist.Read(j.Call, list)
	switch empty := slices.Index(names, ""); {
	case err != nil:
		return nil, err
	case len(names) == 0:
		return nil, fmt.Errorf("no input from %s", tool.Quote(list))
	case empty >= 0:
		return nil, fmt.Errorf("%s:%d: invalid zero-length file name", tool.QuoteIfNeeded(list), empty+1)
	}
	return names, nil
}

func failure(what, name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %s: %w", what, tool.QuoteIfNeeded(name), err)
}

func readError(name string, in *tool.Input) error { return failure("read failed", name, in.Err()) }

func (j *job) open(name, what string) (*tool.Input, error) {
	in, err := j.Open(name)
	if err == nil {
		in.Delimiter = j.delimiter
	}
	return in, failure(what, name, err)
}

func (j *job) create() (*tool.Writer, error) {
	name, named := j.Lookup("output")
	if !named {
		return j.Stdout, nil
	}
	out, err := j.Create(name)
	return out, failure("open failed", name, err)
}

func (j *job) finish(out *tool.Writer) error {
	if out == j.Stdout {
		return out.Err()
	}
	return failure("write failed", j.Value("output", ""), out.Close())
}

func (j *job) checkOrder(names []string) error {
	switch {
	case len(names) > 1:
		return fmt.Errorf("extra operand %s not allowed with -%s", tool.Quote(names[1]), j.check)
	case j.Has("output"):
		return errors.New("options '-" + j.check + "o' are incompatible")
	}
	in, err := j.open(names[0], "open failed")
	if err != nil {
		return err
	}
	var previous []byte
	compare := j.comparer()
	for number := 1; in.Scan(); number++ {
		if order := compare(previous, in.Text()); number > 1 && (order > 0 || order == 0 && j.unique) {
			if j.check == "c" {
				j.Stderrf("sort: %s:%d: disorder: %s%c", names[0], number, in.Text(), j.delimiter)
			}
			return tool.Exit(1)
		}
		previous = budget.Append(&j.Account, previous[:0], in.Text()...)
	}
	return readError(names[0], in)
}

// comparer returns a comparison of lines for one goroutine to use.
func (j *job) comparer() func(a, b []byte) int {
	left, right := j.newEncoder(), j.newEncoder()
	return func(a, b []byte) int {
		for i := range j.keys {
			j.Check()
			k := &j.keys[i]
			if order := bytes.Compare(left.encode(k, a), right.encode(k, b)); order != 0 {
				if k.reverse {
					return -order
				}
				return order
			}
		}
		return 0
	}
}
