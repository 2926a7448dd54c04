package find

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/quoting"
	"github.com/whelk-sh/whelk/internal/tool"
)

// jobs runs the commands of xargs.
type jobs struct {
	c            *tool.Call
	width        int // as -P gave it
	verbose      bool
	closesInput  bool
	slotVariable string

	started, running int
	freeSlots        []int // given back by jobs that ended
	ended            chan *job
}

type job struct {
	*proc.Process
	name string
	slot int
	err  error // why it did not start
}

func newJobs(c *tool.Call) *jobs {
	return &jobs{c: c, width: 1, verbose: c.Has("verbose"), slotVariable: c.Value("process-slot-var", "")}
}

// start runs a command. An error means that xargs must start no more.
func (js *jobs) start(argv []string) error {
	c := js.c
	if err := js.makeRoom(); err != nil {
		return err
	}
	if js.verbose {
		words := make([]string, len(argv))
		for i, arg := range argv {
			words[i] = quoting.Style{Name: "shell-escape"}.Quote(arg)
		}
		c.Stderrf("%s\n", strings.Join(words, " "))
	}
	j := js.newJob(argv[0])
	main := func() (status int) {
		j.Must(substitutedSize(argv, "", "") + len(argv)*argumentCost)
		status, j.err = j.Load(argv)
		return status
	}
	if js.width == 1 {
		j.Run(main)
		return js.reap(j)
	}
	j.Start(main)
	c.Go(func() error {
		<-j.Exited()
		js.ended <- j
		return nil
	})
	return nil
}

// makeRoom reaps the jobs that have ended, and waits for one if need be.
func (js *jobs) makeRoom() error {
	if js.width != 1 && js.ended == nil {
		// Each command may be a shell with a pipeline, and passing the limit ends the run.
		most := max(min(js.c.Max(budget.Processes)/8, 1024), 1)
		js.width = min(cmp.Or(js.width, most), most)
		js.ended = make(chan *job, js.width)
	}
	for js.running == js.width || len(js.ended) > 0 {
		if err := js.wait(); err != nil {
			return err
		}
	}
	return nil
}

func (js *jobs) newJob(name string) *job {
	j := &job{Process: js.c.Fork(), name: name, slot: js.running}
	if n := len(js.freeSlots); n > 0 {
		j.slot, js.freeSlots = js.freeSlots[n-1], js.freeSlots[:n-1]
	}
	js.started++
	js.running++
	if js.closesInput {
		j.SetFD(0, proc.Null.Open())
	}
	if js.slotVariable != "" {
		prefix := js.slotVariable + "="
		others := slices.DeleteFunc(j.Env.All(), func(pair string) bool { return strings.HasPrefix(pair, prefix) })
		j.Env = proc.EnvList(append(others, prefix+strconv.Itoa(j.slot)))
	}
	return j
}

func (js *jobs) wait() error {
	select {
	case j := <-js.ended:
		return js.reap(j)
	case <-js.c.Done():
		js.c.Check()
		return nil
	}
}

func (js *jobs) reap(j *job) error {
	c := js.c
	c.Check()
	js.running--
	js.freeSlots = append(js.freeSlots, j.slot)
	switch signal, killed := errors.AsType[proc.Signal](j.Err()); {
	case j.err != nil:
		return c.Fatalf(j.Status(), "%s: %v", j.name, j.err)
	case killed:
		return c.Fatalf(125, "%s: terminated by signal %d", j.name, int(signal))
	case j.Status() == 255:
		return c.Fatalf(124, "%s: exited with status 255; aborting", j.name)
	case j.Status() != 0:
		c.Status = 123
	}
	return nil
}

// finish waits for every job, and returns the first error, counting err.
func (js *jobs) finish(err error) error {
	for js.running > 0 {
		err = cmp.Or(err, js.wait())
	}
	return err
}
