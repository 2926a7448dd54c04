package text

import (
	"errors"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
)

// errDisorder ends join and comm when a file turned out not to be sorted.
var errDisorder = errors.New("input is not in sorted order")

// orderCheck decides when join and comm complain about unsorted input: by
// default only once a line has found no partner, and once for each file.
type orderCheck struct {
	always, never bool
	unpaired      bool
	reported      [2]bool
}

func newOrderCheck(c *tool.Call) orderCheck {
	last := c.Last("check-order", "nocheck-order")
	return orderCheck{always: last == "check-order", never: last == "nocheck-order"}
}

func (o *orderCheck) watches(file int) bool {
	return !o.never && (o.always || o.unpaired) && !o.reported[file]
}

// report complains, and unwinds if the check was asked for.
func (o *orderCheck) report(c *tool.Call, file int, complaint error) {
	if o.always {
		budget.Unwind(complaint)
	}
	o.reported[file] = true
	c.Warnf("%v", complaint)
}

func (o *orderCheck) result() error {
	if o.reported[0] || o.reported[1] {
		return errDisorder
	}
	return nil
}
