package grep

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/globset"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/walk"
)

// The ignore files of a directory, strongest first.
const (
	rgIgnore = iota
	dotIgnore
	gitIgnore
	gitExclude
	numIgnoreFiles
)

var ignoreFileNames = [numIgnoreFiles]string{".rgignore", ".ignore", ".gitignore", ".git/info/exclude"}

// layer is the ignore files of one directory that the walk is in or under.
type layer struct {
	files      [numIgnoreFiles]globset.Set
	repository bool
	// The path of a file from this directory is prefix + Node.Path[skip:].
	prefix string
	skip   int
}

// ignorer applies ignore files as a walk goes.
type ignorer struct {
	r                                  *ripgrep
	obeys                              [numIgnoreFiles]bool
	parents, needsRepository, foldCase bool
	global, given                      globset.Set
	layers                             []layer
}

func newIgnorer(r *ripgrep) *ignorer {
	some := !r.on("no-ignore") && r.unrestricted() == 0
	dot, git := some && !r.on("no-ignore-dot"), some && !r.on("no-ignore-vcs")
	g := &ignorer{
		r: r, obeys: [...]bool{some, dot, git, git && !r.on("no-ignore-exclude")},
		parents: some && !r.on("no-ignore-parent"), needsRepository: !r.on("no-require-git"), foldCase: r.on("ignore-file-case-insensitive"),
	}
	if git && !r.on("no-ignore-global") {
		_ = g.load(&g.global, globalIgnoreFile(r.c)) // there need be none
	}
	for _, name := range r.c.Values("ignore-file") {
		if r.on("no-ignore-files") {
			break
		}
		if err := g.load(&g.given, name); err != nil {
			g.warn(name + ": " + osError(err))
		}
	}
	return g
}

// globalIgnoreFile returns git's core.excludesFile, or its default.
func globalIgnoreFile(c *tool.Call) string {
	home := c.Getenv("HOME")
	config := cmp.Or(c.Getenv("XDG_CONFIG_HOME"), home+"/.config") + "/git/"
	for _, name := range []string{home + "/.gitconfig", config + "config"} {
		data, _ := readRegular(c, name) // there need be none
		for line := range strings.Lines(data) {
			if key, value, _ := strings.Cut(line, "="); strings.EqualFold(strings.TrimSpace(key), "excludesfile") {
				return strings.Replace(strings.TrimSpace(value), "~", home, 1)
			}
		}
	}
	return config + "ignore"
}

// readRegular reads a file that rg looks for by itself, without touching Stdout.
func readRegular(c *tool.Call, name string) (string, error) {
	if info, err := c.Stat(name); err != nil || info.IsDir() {
		return "", err
	}
	data, err := c.ReadFile(name)
	return tool.String(data), err
}

func (g *ignorer) warn(message string) {
	if r := g.r; !r.on("no-messages") && !r.on("no-ignore-messages") {
		_ = r.queue.report(func() { r.c.Stderrf("%s\n", message) }) // the next file gets the same error
	}
}

func (g *ignorer) load(s *globset.Set, name string) error {
	data, err := readRegular(g.r.c, name)
	s.AddLines(g.r.c, data, g.foldCase, func(number int, err error) {
		g.warn(fmt.Sprintf("%s: line %d: %v", name, number, err))
	})
	return err
}

// push reads the ignore files of a directory.
func (g *ignorer) push(dir, prefix string, skip int) {
	l := layer{prefix: prefix, skip: skip}
	dir = strings.TrimSuffix(dir, "/") + "/"
	if g.obeys[gitIgnore] {
		_, err := g.r.c.Stat(dir + ".git")
		l.repository = err == nil
	}
	for i, name := range ignoreFileNames {
		if g.obeys[i] && (i != gitExclude || l.repository) {
			_ = g.load(&l.files[i], dir+name) // there need be none
		}
	}
	g.layers = append(g.layers, l)
}

func (g *ignorer) pop() {
	for _, s := range g.layers[len(g.layers)-1].files {
		s.Release(g.r.c)
	}
	g.layers = slices.Delete(g.layers, len(g.layers)-1, len(g.layers))
}

// enter pushes a directory of the walk, and for the root those above it.
func (g *ignorer) enter(n *walk.Node) {
	skip := len(strings.TrimSuffix(n.Path, "/")) + 1
	if n.Depth == 0 && g.parents {
		root, _ := g.r.c.Realpath(n.Abs) // without it there are no parents
		for i := 0; i < len(root)-1; i++ {
			if root[i] == '/' {
				g.push(root[:i+1], root[i+1:]+"/", skip)
			}
		}
	}
	g.push(n.Path, "", skip)
}

func (g *ignorer) leave(n *walk.Node) {
	for g.pop(); n.Depth == 0 && len(g.layers) > 0; {
		g.pop()
	}
}

// decide asks each kind of ignore file in turn, from the nearest directory
// outwards. Git's count only within the nearest repository.
func (g *ignorer) decide(n *walk.Node, relative string) globset.Verdict {
	c, name := g.r.c, n.Name
	repository := -1
	for i := range g.layers {
		if g.layers[i].repository {
			repository = i
		}
	}
	obeysGit := repository >= 0 || !g.needsRepository
	for kind := range numIgnoreFiles {
		for i := len(g.layers) - 1; i >= 0 && (kind < gitIgnore || obeysGit && i >= repository); i-- {
			l, within := &g.layers[i], ""
			if l.files[kind].Anchored {
				within = l.prefix + n.Path[l.skip:]
			}
			if v := l.files[kind].Ignore(c, within, name, n.IsDir()); v != globset.Undecided {
				return v
			}
		}
	}
	if v := g.global.Ignore(c, relative, name, n.IsDir()); v != globset.Undecided && obeysGit {
		return v
	}
	return g.given.Ignore(c, relative, name, n.IsDir())
}
