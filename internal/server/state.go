package server

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/internal/policy"
	"github.com/whelk-sh/whelk/internal/session"
)

type stateOutput struct {
	Name      string                    `json:"name" jsonschema:"the session's"`
	Snapshot  string                    `json:"snapshot,omitempty" jsonschema:"the snapshot that it is at"`
	Labels    []string                  `json:"labels,omitempty" jsonschema:"the labels of its snapshots"`
	Dir       string                    `json:"cwd"`
	Variables map[string]whelk.Variable `json:"variables" jsonschema:"without those that bash sets by itself"`
	Functions []string                  `json:"functions,omitempty"`
	Truncated bool                      `json:"truncated,omitempty" jsonschema:"some variables or functions were too large or too many to show"`
}

func getState(c *call, _ none) (stateOutput, error) {
	return inSandbox(c, func(open *session.Session, sandbox *whelk.Sandbox) (stateOutput, error) {
		state, err := sandbox.State()
		out := stateOutput{Name: c.key.Name, Dir: c.Template.Redact(state.Dir), Variables: map[string]whelk.Variable{}}
		for _, snap := range open.Log() {
			if out.Snapshot = strconv.Itoa(open.Info().Head.ID); snap.Label != "" {
				out.Labels = append(out.Labels, snap.Label)
			}
		}
		room := cmp.Or(c.shown, maxListed)
		fits := func(size int) bool {
			if size += entryCost; size > room {
				out.Truncated = true
				return false
			}
			room -= size
			return true
		}
		for _, name := range slices.Sorted(maps.Keys(state.Variables)) {
			v := state.Variables[name]
			size := len(name) + len(v.Value)
			for key, element := range v.Elements {
				size += len(key) + len(element) + entryCost
			}
			if fits(size) {
				out.Variables[c.Template.Redact(name)] = c.maskVariable(name, v)
			}
		}
		for _, name := range state.Functions {
			if fits(len(name)) {
				out.Functions = append(out.Functions, c.Template.Redact(name))
			}
		}
		return out, err
	})
}

func (s *Server) maskVariable(name string, v whelk.Variable) whelk.Variable {
	// A pattern may know a secret by its value alone, or by its name as env would print it.
	mask := func(name, value string) string {
		if masked, ok := strings.CutPrefix(s.Template.Redact(name+"="+s.Template.Redact(value)), name+"="); ok {
			return masked
		}
		return policy.Mask
	}
	masked := whelk.Variable{Value: mask(name, v.Value), Attributes: v.Attributes, Elements: map[string]string{}}
	for key, element := range v.Elements {
		masked.Elements[s.Template.Redact(key)] = mask(name, mask(key, element))
	}
	return masked
}
