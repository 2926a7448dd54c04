package grep

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/whelk-sh/whelk/internal/globset"
	"github.com/whelk-sh/whelk/internal/tool"
)

// typeTable holds the globs of each of rg's file types.
type typeTable struct {
	globs map[string][]string
}

// readTypes builds the table, if any flag needs it.
func readTypes(c *tool.Call) (*typeTable, error) {
	t := &typeTable{}
	if c.Last("type", "type-not", "type-add", "type-list") == "" {
		return t, nil
	}
	t.globs = map[string][]string{}
	for entry := range strings.FieldsSeq(builtinTypes) {
		name, globs, _ := strings.Cut(entry, ":")
		t.globs[name] = strings.Split(globs, ",")
	}
	for _, name := range c.Values("type-clear") {
		delete(t.globs, name)
	}
	for _, spec := range c.Values("type-add") {
		if !t.define(c, strings.Split(spec, ":")) {
			return nil, errors.New("invalid definition (format is type:glob, e.g., html:*.html)")
		}
	}
	return t, nil
}

func (t *typeTable) define(c *tool.Call, parts []string) bool {
	name := parts[0]
	switch {
	case name == "" || name == "all" || strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }):
		return false
	case len(parts) == 2 && parts[1] != "":
		t.globs[name] = append(t.globs[name], parts[1])
		return true
	case len(parts) != 3 || parts[1] != "include":
		return false
	}
	for other := range strings.SplitSeq(parts[2], ",") {
		if t.globs[other] == nil {
			return false
		}
		c.Must(32 * len(t.globs[other]))
		t.globs[name] = append(t.globs[name], t.globs[other]...)
	}
	return true
}

func (t *typeTable) list(c *tool.Call) {
	for _, name := range slices.Sorted(maps.Keys(t.globs)) {
		c.Stdout.Printf("%s: %s\n", name, strings.Join(slices.Sorted(slices.Values(t.globs[name])), ", "))
	}
}

// selectInto adds the globs of -t, and then those of -T, negated.
func (t *typeTable) selectInto(c *tool.Call, rules *globset.Set) error {
	for _, flag := range []struct{ name, mark string }{{"type", ""}, {"type-not", "!"}} {
		for _, name := range c.Values(flag.name) {
			globs := t.globs[name]
			if name == "all" {
				globs = slices.Concat(slices.Collect(maps.Values(t.globs))...)
			} else if globs == nil {
				return errors.New("unrecognized file type: " + name)
			}
			for _, glob := range globs {
				if err := rules.Add(c, flag.mark+glob, false); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
