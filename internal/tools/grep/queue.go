package grep

import (
	"errors"
	"runtime"
	"sync/atomic"

	"github.com/whelk-sh/whelk/internal/tool"
)

// target is an input to search, or a message that has its place among them.
type target struct {
	path    string // "-" is standard input
	name    string // as it is printed
	operand bool   // it was named on the command line
	message func()
}

// A worker searches one target after another. An error ends the tool.
type worker interface {
	search(t *target) error
}

// A crew makes workers; each but the first must share nothing that changes.
type crew interface {
	newWorker(out *output, first bool) worker
}

// batchSize is how many targets are worth handing to another goroutine.
const batchSize = 32

type batch struct {
	targets    []target
	turn, done chan struct{}
}

// queue searches targets on every core, with the output of doing so in order.
// Until run has returned, the caller leaves Stdout alone.
type queue struct {
	c    *tool.Call
	crew crew
	// threads is the most goroutines to use; with one, a target is searched as
	// soon as it is added.
	threads int

	pending []target
	inline  worker
	out     output
	batches chan batch
	last    chan struct{} // closed when the latest batch is done
	waits   []func() error
	failure atomic.Pointer[error]
}

func defaultThreads() int {
	if cores := runtime.GOMAXPROCS(0); cores > 1 {
		return min(cores+1, 12) // one may be waiting for its turn
	}
	return 1
}

func (q *queue) add(t target) error {
	if q.threads == 1 {
		return q.searchInline(&t)
	}
	if q.pending = append(q.pending, t); len(q.pending) == batchSize {
		q.dispatch()
	}
	return q.err()
}

// report queues a message.
func (q *queue) report(message func()) error { return q.add(target{message: message}) }

func (q *queue) err() error {
	if err := q.failure.Load(); err != nil {
		return *err
	}
	return nil
}

func (q *queue) searchInline(t *target) error {
	if q.inline == nil {
		q.out.c = q.c
		q.inline = q.crew.newWorker(&q.out, true)
	}
	return searchOne(q.inline, &q.out, t)
}

func searchOne(w worker, out *output, t *target) error {
	if t.message != nil {
		out.inTurn(t.message)
		return nil
	}
	return w.search(t)
}

func (q *queue) dispatch() {
	if q.batches == nil {
		if q.threads == 0 {
			q.threads = defaultThreads()
		}
		q.batches = make(chan batch, 2*q.threads)
	}
	if len(q.waits) < q.threads {
		out := &output{c: q.c}
		w := q.crew.newWorker(out, false)
		q.waits = append(q.waits, q.c.Go(func() error {
			for b := range q.batches {
				q.searchBatch(w, out, b)
			}
			return nil
		}))
	}
	b := batch{q.pending, q.last, make(chan struct{})}
	q.pending, q.last = make([]target, 0, batchSize), b.done
	q.batches <- b
}

// searchBatch always returns and passes the turn on, so no wait outlasts the process.
func (q *queue) searchBatch(w worker, out *output, b batch) {
	defer close(b.done)
	out.turn = b.turn
	err := q.c.Guard(func() error {
		defer out.takeTurn()
		for i := 0; i < len(b.targets) && q.err() == nil; i++ {
			if err := searchOne(w, out, &b.targets[i]); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		err = q.c.Stdout.Err()
	}
	if err != nil {
		q.failure.CompareAndSwap(nil, &err)
	}
}

// errEnough ends a search that has its answer.
var errEnough = errors.New("enough")

// run calls feed, which adds the targets, and returns when all are searched.
func (q *queue) run(feed func() error) error {
	if q.threads != 1 {
		defer q.c.Sweep()() // the workers outlast a walk
	}
	err := q.c.Guard(func() error {
		if err := feed(); err != nil {
			return err
		}
		if q.batches != nil {
			q.dispatch()
		}
		for i := range q.pending {
			if err := q.searchInline(&q.pending[i]); err != nil {
				return err
			}
		}
		return nil
	})
	if q.batches != nil {
		close(q.batches)
		for _, wait := range q.waits {
			_ = wait() // failures are in q.failure
		}
	}
	if err == nil {
		err = q.err()
	}
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}
