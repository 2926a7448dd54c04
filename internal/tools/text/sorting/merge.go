package sorting

import (
	"bytes"
	"cmp"
	"container/heap"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
)

// queue is a heap of the inputs that have a line at hand.
type queue struct {
	inputs  []*tool.Input
	waiting []int // indexes of inputs
	compare func(a, b []byte) int
}

func (q *queue) Len() int      { return len(q.waiting) }
func (q *queue) Swap(i, j int) { q.waiting[i], q.waiting[j] = q.waiting[j], q.waiting[i] }
func (q *queue) Push(x any)    { q.waiting = append(q.waiting, x.(int)) }

func (q *queue) Pop() any {
	q.waiting = q.waiting[:len(q.waiting)-1]
	return nil
}

func (q *queue) Less(i, j int) bool {
	a, b := q.waiting[i], q.waiting[j]
	return cmp.Or(q.compare(q.inputs[a].Text(), q.inputs[b].Text()), a-b) < 0
}

func (j *job) merge(names []string) error {
	q := &queue{compare: j.comparer()}
	stdinTaken := false
	for i, name := range names {
		in, err := j.openToMerge(name)
		if err != nil {
			return err
		}
		if q.inputs = append(q.inputs, in); name == "-" && stdinTaken {
			continue
		}
		if stdinTaken = stdinTaken || name == "-"; in.Scan() {
			heap.Push(q, i)
		} else if err := readError(name, in); err != nil {
			return err
		}
	}
	out, err := j.create()
	if err != nil {
		return err
	}
	var previous []byte
	for first := true; q.Len() > 0 && out.Err() == nil; first = false {
		in := q.inputs[q.waiting[0]]
		if first || !j.unique || q.compare(previous, in.Text()) != 0 {
			out.Put(in.Text())
			if out.PutByte(j.delimiter); j.unique {
				previous = budget.Append(&j.Account, previous[:0], in.Text()...)
			}
		}
		if in.Scan() {
			heap.Fix(q, 0)
		} else if err := readError(names[q.waiting[0]], in); err != nil {
			return err
		} else {
			heap.Pop(q)
		}
	}
	return j.finish(out)
}

// openToMerge reads a file at once if it is also the output.
func (j *job) openToMerge(name string) (*tool.Input, error) {
	in, err := j.open(name, "cannot read")
	if err != nil {
		return nil, err
	}
	source, sourceErr := in.File().Stat()
	target, targetErr := j.Stat(j.Value("output", ""))
	if sourceErr != nil || targetErr != nil || !source.SameFile(target) {
		return in, nil
	}
	data, err := in.ReadAll()
	in.Close()
	in = j.WrapInput(bytes.NewReader(data))
	in.Delimiter = j.delimiter
	return in, failure("read failed", name, err)
}
