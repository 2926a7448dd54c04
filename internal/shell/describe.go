package shell

import (
	"maps"
	"slices"
)

// Variable is a variable as the host sees it.
type Variable struct {
	// Value is what $NAME gives.
	Value string `json:"value"`
	// Elements holds an array's values by index or key.
	Elements map[string]string `json:"elements,omitempty"`
	// Attributes is the letters that declare shows, such as x for an exported variable.
	Attributes string `json:"attributes,omitempty"`
}

// Describe returns the state of a shell that is not running. dir is "" until the first run.
func (sh *Shell) Describe() (dir string, variables map[string]Variable, functions []string) {
	variables = map[string]Variable{}
	for _, v := range sh.variables(func(v *variable) bool { return v.holds != holdsNothing && v != pristine().peek(v.sym) }) {
		described := Variable{Attributes: v.attrs.letters()}
		if described.Value, _ = v.scalar(); v.holds == holdsArray {
			described.Elements = map[string]string{}
			values := v.values()
			for i, key := range v.keys() {
				described.Elements[key] = values[i]
			}
		}
		variables[v.sym.name] = described
	}
	if sh.dir != "" {
		dir = sh.pwd
	}
	return dir, variables, slices.Sorted(maps.Keys(sh.functions.value))
}

// Thaw is [Shell.Fork] for a fork that has never run, which it leaves untouched.
func (sh *Shell) Thaw(rt *Runtime) *Shell {
	return (&Shell{state: sh.state, birth: sh.birth, heap: sh.heap}).Fork(rt)
}

// Size returns about how many bytes a shell that is not running holds.
func (sh *Shell) Size() int64 { return int64(sh.LiveBytes()) }
