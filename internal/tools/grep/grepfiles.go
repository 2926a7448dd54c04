package grep

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/pattern"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/walk"
)

// fileChoice is the flags that say which files grep reads.
type fileChoice struct {
	recursive, followAll, skipDirectories bool
	devices                               string // "read", "skip", or "" to read those that are named
	fileRules, directoryRules             []nameRule
}

// nameRule is an --include, --exclude or --exclude-dir.
type nameRule struct {
	glob    *pattern.Pattern
	include bool
}

func (g *grep) applyFileOption(o tool.Option) error {
	switch o.Name {
	case "recursive", "dereference-recursive":
		g.recursive, g.skipDirectories, g.followAll = true, false, g.followAll || o.Name != "recursive"
	case "directories":
		action, err := g.c.Choose(o.Name, o.Value, "read", "recurse", "skip")
		if err != nil {
			return tool.Exit(1)
		}
		g.recursive, g.skipDirectories = action == "recurse", action == "skip"
	case "devices":
		if g.devices = o.Value; o.Value != "read" && o.Value != "skip" {
			return errors.New("unknown devices method")
		}
	case "include", "exclude":
		g.fileRules = append(g.fileRules, g.newRule(o.Value, o.Name == "include"))
	case "exclude-dir":
		g.directoryRules = append(g.directoryRules, g.newRule(strings.TrimRight(o.Value, "/"), false))
	case "exclude-from":
		data, err := g.c.ReadFile(o.Value)
		if err != nil {
			return fmt.Errorf("%s: %w", o.Value, err)
		}
		for line := range strings.Lines(tool.String(data)) {
			if glob := strings.TrimRight(line, " \t\r\n"); glob != "" {
				g.fileRules = append(g.fileRules, g.newRule(glob, false))
			}
		}
	}
	return nil
}

// globCost is about what a compiled glob holds, for each byte and for itself.
func globCost(glob string) int { return 64 * (len(glob) + 4) }

func (g *grep) newRule(glob string, include bool) nameRule {
	g.c.Must(globCost(glob))
	var flags pattern.Flags
	if !g.c.UTF8() {
		flags = pattern.Bytes
	}
	return nameRule{pattern.Compile(glob, flags), include}
}

// excluded applies the last rule that matches name, or a part of it after a
// slash. Without one, only a first --include excludes.
func (g *grep) excluded(rules []nameRule, name string) bool {
	for _, rule := range slices.Backward(rules) {
		for tail, more := name, true; more; _, tail, more = strings.Cut(tail, "/") {
			if rule.glob.Match(&g.c.Account, tail) {
				return !rule.include
			}
		}
	}
	return len(rules) > 0 && rules[0].include
}

func (g *grep) addOperands() error {
	operands := g.c.Args
	if !g.namesChosen {
		g.withNames = len(operands) > 1
	}
	if len(operands) == 0 && g.recursive {
		return g.addTree(".", true)
	}
	for _, name := range g.c.Files() {
		if err := g.addOperand(name); err != nil {
			return err
		}
	}
	return nil
}

func (g *grep) addOperand(name string) error {
	if name == "-" {
		return g.queue.add(target{path: name, name: g.label, operand: true})
	}
	if g.recursive || g.skipDirectories || g.devices == "skip" || len(g.fileRules)+len(g.directoryRules) > 0 {
		info, err := g.c.Stat(name)
		switch {
		case err != nil:
			return g.queue.report(g.complaint(name, err))
		case !info.IsDir():
			if g.excluded(g.fileRules, name) || g.devices == "skip" && !info.Mode.IsRegular() {
				return nil
			}
		case g.skipDirectories || g.excluded(g.directoryRules, name):
			return nil
		case g.recursive:
			return g.addTree(name, false)
		}
	}
	return g.queue.add(target{path: name, name: name, operand: true})
}

// addTree adds the files under root. An implied root is left out of their names.
func (g *grep) addTree(root string, implied bool) error {
	if !g.namesChosen && !g.withNames { // the only operand, so no worker is running
		g.withNames = true
	}
	nameOf := func(n *walk.Node) string {
		if implied {
			return strings.TrimPrefix(n.Path, "./")
		}
		return n.Path
	}
	w := walk.Walker{Process: g.c.Process, Follow: walk.Roots}
	if g.followAll {
		w.Follow = walk.Always
	}
	readsDevices := g.devices == "read" || g.devices == "" && g.followAll
	w.Visit = func(n *walk.Node) error {
		switch {
		case n.IsDir():
			if n.Depth > 0 && g.excluded(g.directoryRules, n.Name) {
				return fs.SkipDir
			}
		case n.Type == fs.ModeSymlink && !g.followAll, n.Type&^fs.ModeSymlink != 0 && !readsDevices:
		case !g.excluded(g.fileRules, n.Name):
			return g.queue.add(target{path: n.Abs, name: nameOf(n)})
		}
		return nil
	}
	w.Fail = func(n *walk.Node, err error) error {
		name := nameOf(n)
		if !errors.Is(err, walk.ErrLoop) {
			return g.queue.report(g.complaint(name, err))
		}
		if g.noMessages {
			return nil
		}
		return g.queue.report(func() { g.c.Warnf("%s: warning: %v", name, err) })
	}
	if trimmed := strings.TrimRight(root, "/"); trimmed != "" && trimmed != root {
		root = trimmed + "/"
	}
	return w.Walk(root)
}
