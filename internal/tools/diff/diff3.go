package diff

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/linediff"
	"github.com/whelk-sh/whelk/internal/tool"
)

const diff3Flags = `-m, --merge  print the merged file; as with -A unless another choice is made
-A, --show-all  take in all changes from OLDER to YOURS, and mark conflicts
-e, --ed  an ed script that takes those changes into MINE
-E, --show-overlap  the same, marking where both changed
-3, --easy-only  only changes where MINE did not change
-x, --overlap-only  only changes where MINE changed too
-X  the same as -x
-i  end the script with w and q
-L, --label=LABEL  a name for conflict markers; once for each file
-a, --text  compare binary files too
--strip-trailing-cr  read CRLF as LF
-T, --initial-tab  put a tab before each line
--diff-program=PROGRAM  not supported
-v, --version  show the version
`

// The files of a three-way comparison.
const (
	mine = iota
	older
	yours
	allDiffer
)

// block is a stretch in which three files do not all agree.
type block struct {
	spans [3]linediff.Range
	odd   int // the file that differs from the other two, or allDiffer
}

type threeWay struct {
	*tool.Call
	texts  [3]*linediff.Text
	labels [3]string
	choice string // the flag that selects changes
}

func diff3(c *tool.Call) error {
	t := &threeWay{Call: c}
	if err := t.readOptions(); err != nil {
		return err
	}
	binary := false
	for i, name := range c.Args {
		data, err := c.ReadFile(name)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if c.Has("strip-trailing-cr") {
			data = stripCRs(data)
		}
		t.texts[i], binary = linediff.Split(&c.Account, data), binary || isBinary(data)
	}
	base := yours
	if t.choice != "" {
		base = older
	}
	if c.Args[base] == "-" {
		base = older + yours - base
	}
	blocks := t.blocks(base)
	switch {
	case binary && len(blocks) > 0 && !c.Has("text"):
		return errors.New("binary files differ; use -a to compare them as text")
	case c.Has("merge"):
		t.printMerged(blocks)
	case t.choice != "":
		t.printScript(blocks)
	default:
		t.printBlocks(blocks)
	}
	return nil
}

func (t *threeWay) readOptions() error {
	if t.Has("diff-program") {
		return t.Unsupported("--diff-program")
	}
	conflicting := false
	for _, choice := range [...]string{"show-all", "ed", "show-overlap", "easy-only", "overlap-only", "X"} {
		if t.Has(choice) {
			conflicting, t.choice = t.choice != "", choice
		}
	}
	if t.choice == "" && t.Has("merge") {
		t.choice = "show-all"
	}
	labels := t.Values("label")
	if len(labels) > len(t.labels) {
		return usagef(t.Call, "too many file label options")
	}
	if conflicting || t.Has("i") && t.Has("merge") || len(labels) > 0 && !t.marksConflicts() {
		return usagef(t.Call, "incompatible options")
	}
	if err := checkOperands(t.Call, 3, 3); err != nil {
		return err
	}
	if i := slices.Index(t.Args, "-"); i >= 0 && slices.Contains(t.Args[i+1:], "-") {
		return errors.New("'-' specified for more than one input file")
	}
	copy(t.labels[:], t.Args)
	copy(t.labels[:], labels)
	return nil
}

func (t *threeWay) marksConflicts() bool { return t.choice == "show-all" || t.choice == "show-overlap" }

// blocks compares the other two files with base, and joins changes that overlap or touch there.
func (t *threeWay) blocks(base int) (blocks []block) {
	others := [2]int{mine, older + yours - base}
	var changes [2][]linediff.Change
	for i, other := range others {
		changes[i] = linediff.Compare(&t.Account, t.texts[other], t.texts[base], linediff.Options{Horizon: 100})
	}
	var drift [2]int // of each file's line numbers from the base's
	for len(changes[0])+len(changes[1]) > 0 {
		start := t.texts[base].Len()
		for _, pending := range changes {
			if len(pending) > 0 {
				start = min(start, pending[0][1].Start)
			}
		}
		end, before, touched := start, drift, [2]bool{}
		for grew := true; grew; {
			grew = false
			for i, pending := range changes {
				if len(pending) > 0 && pending[0][1].Start <= end {
					end, drift[i] = max(end, pending[0][1].End), pending[0][0].End-pending[0][1].End
					changes[i], touched[i], grew = pending[1:], true, true
				}
			}
		}
		b := block{odd: allDiffer}
		b.spans[base] = linediff.Range{Start: start, End: end}
		for i, other := range others {
			if b.spans[other] = (linediff.Range{Start: start + before[i], End: end + drift[i]}); !touched[1-i] {
				b.odd = other
			}
		}
		if b.odd == allDiffer && bytes.Equal(t.text(b, others[0]), t.text(b, others[1])) {
			b.odd = base
		}
		blocks = budget.Append(&t.Account, blocks, b)
	}
	return blocks
}

func (t *threeWay) text(b block, file int) []byte {
	return t.texts[file].Lines(b.spans[file].Start, b.spans[file].End)
}

func (t *threeWay) printBlocks(blocks []block) {
	indent := "  "
	if t.Has("initial-tab") {
		indent = "\t"
	}
	for _, b := range blocks {
		t.Check()
		t.Stdout.WriteString([...]string{"====1\n", "====2\n", "====3\n", "====\n"}[b.odd])
		// Two files that agree stand together, and their lines are shown once.
		order, silent := [3]int{mine, older, yours}, [...]int{older, mine, mine, -1}[b.odd]
		if b.odd == older {
			order = [3]int{mine, yours, older}
		}
		for _, file := range order {
			letter := 'c'
			if b.spans[file].Len() == 0 {
				letter = 'a'
			}
			t.Stdout.Printf("%d:%s%c\n", file+1, appendRange(nil, b.spans[file], ','), letter)
			if file == silent {
				continue
			}
			for line := range bytes.Lines(t.text(b, file)) {
				t.Stdout.WriteString(indent)
				if t.Stdout.Put(line); !isComplete(line) {
					t.Stdout.WriteString(noNewline)
				}
			}
		}
	}
}

// selects reports whether a block changes MINE, and whether as a conflict.
func (t *threeWay) selects(b block) (wanted, conflict bool) {
	t.Check()
	switch b.odd {
	case older:
		wanted, conflict = t.choice == "show-all", true
	case yours:
		wanted = t.choice != "overlap-only" && t.choice != "X"
	case allDiffer:
		wanted, conflict = t.choice != "easy-only", t.marksConflicts()
	}
	if wanted && conflict {
		t.Status = 1
	}
	return wanted, conflict
}

// openConflict writes the part of a conflict that goes before the lines of MINE.
func (t *threeWay) openConflict(b block, put func([]byte)) {
	if b.odd == allDiffer {
		t.Stdout.Printf("<<<<<<< %s\n", t.labels[mine])
		return
	}
	t.Stdout.Printf("<<<<<<< %s\n", t.labels[older])
	put(t.text(b, older))
	t.Stdout.WriteString("=======\n")
}

// closeConflict writes the part that goes after them.
func (t *threeWay) closeConflict(b block, put func([]byte)) {
	if b.odd == allDiffer {
		if t.choice == "show-all" {
			t.Stdout.Printf("||||||| %s\n", t.labels[older])
			put(t.text(b, older))
		}
		t.Stdout.WriteString("=======\n")
		put(t.text(b, yours))
	}
	t.Stdout.Printf(">>>>>>> %s\n", t.labels[yours])
}

func (t *threeWay) printMerged(blocks []block) {
	put, done := t.Stdout.Put, 0
	for _, b := range blocks {
		wanted, conflict := t.selects(b)
		if !wanted {
			continue
		}
		put(t.texts[mine].Lines(done, b.spans[mine].Start))
		if done = b.spans[mine].End; conflict {
			t.openConflict(b, put)
			put(t.text(b, mine))
			t.closeConflict(b, put)
		} else {
			put(t.text(b, yours))
		}
	}
	put(t.texts[mine].Lines(done, t.texts[mine].Len()))
}

func (t *threeWay) printScript(blocks []block) {
	// Leading dots are doubled in the text, and mended by a command after it.
	dotted := false
	put := func(text []byte) {
		for line := range bytes.Lines(text) {
			if line[0] == '.' {
				dotted = true
				t.Stdout.PutByte('.')
			}
			t.Stdout.Put(chomp(line))
			t.Stdout.PutByte('\n')
		}
	}
	endText := func(start, count int) {
		if t.Stdout.WriteString(".\n"); dotted {
			t.Stdout.Printf("%ss/^\\.//\n", appendRange(nil, linediff.Range{Start: start, End: start + count}, ','))
		}
		dotted = false
	}
	for _, b := range slices.Backward(blocks) {
		span := b.spans[mine]
		switch wanted, conflict := t.selects(b); {
		case wanted && conflict:
			t.Stdout.Printf("%da\n", span.End)
			t.closeConflict(b, put)
			endText(span.End+1, b.spans[older].Len()+b.spans[yours].Len()+1)
			t.Stdout.Printf("%da\n", span.Start)
			t.openConflict(b, put)
			endText(span.Start+1, b.spans[older].Len())
		case wanted:
			t.Stdout.Printf("%s%c\n", appendRange(nil, span, ','), commandLetter(linediff.Change{span, b.spans[yours]}))
			if b.spans[yours].Len() > 0 {
				put(t.text(b, yours))
				endText(span.Start, b.spans[yours].Len())
			}
		}
	}
	if t.Has("i") {
		t.Stdout.WriteString("w\nq\n")
	}
}
