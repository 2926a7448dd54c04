package whelk

import (
	"cmp"
	"context"
	"strings"

	"github.com/whelk-sh/whelk/internal/shell"
)

// Variable is a shell variable.
type Variable = shell.Variable

// State is what the shell carries from one run to the next. The policy's output rules do not mask it.
type State struct {
	Dir string
	// Variables leaves out those that bash sets by itself, until a script changes them.
	Variables map[string]Variable
	// Functions is sorted.
	Functions []string
}

// State waits for a run in progress, and describes the shell.
func (s *Sandbox) State() (State, error) {
	if err := s.takeTurn(context.Background()); err != nil {
		return State{}, err
	}
	defer func() { <-s.turn }()
	dir, variables, functions := s.shell.Describe()
	if dir == "" { // nothing has run yet
		for _, pair := range s.config.env {
			name, value, _ := strings.Cut(pair, "=")
			variables[name] = Variable{Value: value, Attributes: "x"}
		}
	}
	return State{cmp.Or(dir, s.config.dir), variables, functions}, nil
}
