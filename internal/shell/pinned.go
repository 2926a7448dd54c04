package shell

import (
	"slices"
	"sync"

	"github.com/whelk-sh/whelk/internal/proc"
)

// pinned meters what background jobs keep alive. A job reads the state that its
// parent had, and goes on holding it when the parent replaces it or ends.
//
// Each job pays for what the next older one does not hold too. The oldest goes
// free, as its parent has usually paid for the same data.
type pinned struct {
	mu   sync.Mutex
	jobs []*pin // the live ones, oldest first
}

// pin is the state that a job started with. Nothing changes it any more.
type pin struct {
	state
	charged int
}

// add starts to meter the job whose shell is about to run.
func (all *pinned) add(job *Shell) *pin {
	p := &pin{state: job.state}
	all.mu.Lock()
	defer all.mu.Unlock()
	all.jobs = append(all.jobs, p)
	all.settle(job.p.Sys, len(all.jobs)-1)
	return p
}

func (all *pinned) remove(sys *proc.System, p *pin) {
	all.mu.Lock()
	defer all.mu.Unlock()
	i := slices.Index(all.jobs, p)
	all.jobs = slices.Delete(all.jobs, i, i+1)
	if sys.Account().Release(p.charged); i < len(all.jobs) {
		all.settle(sys, i)
	}
}

// settle works out afresh what the job at i pays.
func (all *pinned) settle(sys *proc.System, i int) {
	p, account := all.jobs[i], sys.Account()
	account.Release(p.charged)
	if p.charged = 0; i > 0 && !account.Stopped() {
		if size := p.beyond(&all.jobs[i-1].state); account.Charge(size) == nil {
			p.charged = size
		}
	}
}

// beyond returns the bytes that s holds and older does not.
func (s *state) beyond(older *state) (total int) {
	for i, p := range s.pages.value {
		var old *page
		if i < len(older.pages.value) {
			old = older.pages.value[i]
		}
		if p != nil && p != old {
			total += p.beyond(old)
		}
	}
	if s.functions.gen != older.functions.gen {
		total += functionsSize(s.functions.value, func(name string, f *function) bool { return f != older.functions.value[name] })
	}
	for _, c := range [...][2]*cow[map[string]string]{{&s.aliases, &older.aliases}, {&s.specs, &older.specs}} {
		if c[0].gen != c[1].gen {
			total += textsSize(c[0].value)
		}
	}
	if s.code != nil && s.code != older.code {
		total += s.code.size()
	}
	if !slices.Equal(s.params, older.params) {
		total += stringsSize(s.params)
	}
	if !slices.Equal(s.dirs, older.dirs) {
		total += stringsSize(s.dirs)
	}
	if s.lastArg != older.lastArg {
		total += len(s.lastArg)
	}
	for _, action := range s.shownTraps {
		total += len(action)
	}
	return total
}

func (p *page) beyond(older *page) int {
	total := pageCost
	for i, v := range p.vars {
		var old *variable
		if older != nil {
			old = older.vars[i]
		}
		for ; v != nil && v != old; v = v.outer {
			total += v.size(0)
			if old != nil && old.scope >= v.scope {
				old = old.outer
			}
		}
	}
	return total
}
