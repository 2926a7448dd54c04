package shell

import (
	"io/fs"
	"iter"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/pattern"
	"github.com/whelk-sh/whelk/internal/syntax"
	"github.com/whelk-sh/whelk/vfs"
)

// patternWord is a word used as a pattern. It remembers its last compiled form.
type patternWord struct {
	word       *word
	isConstant bool
	last       atomic.Pointer[compiledPattern]
}

type compiledPattern struct {
	*pattern.Pattern
	text  string
	flags pattern.Flags
}

func (c *compiler) pattern(w *syntax.Word) *patternWord {
	p := &patternWord{word: c.word(w, tildeAtStart)}
	p.isConstant = !slices.ContainsFunc(p.word.parts, func(p part) bool { return p.text != nil })
	return p
}

func (p *patternWord) compile(sh *Shell, flags pattern.Flags) *compiledPattern {
	last := p.last.Load()
	if last != nil && p.isConstant && last.flags == flags {
		return last
	}
	text := p.word.escaped(sh, pattern.Quote)
	if last != nil && last.flags == flags && last.text == text {
		return last
	}
	last = &compiledPattern{sh.compilePattern(text, flags), text, flags}
	if p.isConstant || len(text) <= 256 {
		p.last.Store(last)
	}
	return last
}

func (sh *Shell) compilePattern(text string, flags pattern.Flags) *pattern.Pattern {
	cost := 2
	if pattern.HasMeta(text, flags) {
		cost = codeCost
	}
	sh.alloc(cost * len(text))
	return pattern.Compile(text, flags)
}

// patternFlags returns the flags that every pattern follows.
func (sh *Shell) patternFlags() (flags pattern.Flags) {
	if sh.opts[optExtGlob] {
		flags |= pattern.Extended
	}
	if !sh.utf8() {
		flags |= pattern.Bytes
	}
	return flags
}

// matchFlags returns the flags for case, [[ ]] and replacement.
func (sh *Shell) matchFlags() pattern.Flags {
	if sh.opts[optNoCaseMatch] {
		return sh.patternFlags() | pattern.FoldCase
	}
	return sh.patternFlags()
}

// globber is one pathname expansion.
type globber struct {
	sh         *Shell
	flags      pattern.Flags
	components []string
	patterns   []*pattern.Pattern // nil for a component without wildcards
	operations int
}

// expandGlob pushes the paths that match glob, or else the field as it is.
func (sh *Shell) expandGlob(glob, field string) {
	g := globber{sh: sh, flags: sh.patternFlags()}
	if !pattern.HasMeta(glob, g.flags) {
		sh.push(field)
		return
	}
	if sh.opts[optNoCaseGlob] {
		g.flags |= pattern.FoldCase
	}
	base := len(sh.args)
	g.prepare(glob)
	if !slices.ContainsFunc(g.patterns, func(p *pattern.Pattern) bool { return p != nil }) { // a slash cut the brackets
		sh.push(field)
		return
	}
	g.walk("", 0)
	found := g.dropIgnored(sh.args[base:])
	slices.Sort(found)
	sh.args = sh.args[:base+len(found)]
	switch {
	case len(found) > 0:
	case sh.opts[optFailGlob]:
		sh.abortf("no match: %s", field)
	case !sh.opts[optNullGlob]:
		sh.push(field)
	}
}

func (g *globber) prepare(glob string) {
	sh, flags, stars := g.sh, g.flags, 0
	if !sh.opts[optDotGlob] {
		flags |= pattern.Period
	}
	sh.alloc(2 * stringCost * strings.Count(glob, "/"))
	for component := range strings.SplitSeq(strings.ReplaceAll(glob, `\/`, "/"), "/") {
		var compiled *pattern.Pattern
		if pattern.HasMeta(component, flags) {
			compiled = sh.compilePattern(component, flags)
		} else {
			component = pattern.Unquote(component)
		}
		n := len(g.components)
		g.components, g.patterns = append(g.components, component), append(g.patterns, compiled)
		if g.isGlobstar(n) {
			stars++
			sh.p.Within(budget.Globstars, stars)
			if n > 0 && g.isGlobstar(n-1) {
				g.components, g.patterns = g.components[:n], g.patterns[:n]
			}
		}
	}
}

func (g *globber) isGlobstar(i int) bool {
	return g.components[i] == "**" && g.patterns[i] != nil && g.sh.opts[optGlobStar]
}

// walk matches the components from i on below dir, which is empty or ends in a slash.
func (g *globber) walk(dir string, i int) {
	const maxPath = 4096
	sh, last := g.sh, len(g.components)-1
	for ; g.patterns[i] == nil && len(dir) <= maxPath; i++ {
		if dir += g.components[i]; i == last {
			if _, err := sh.p.Lstat(dir); err == nil {
				sh.push(dir)
			}
			return
		}
		dir += "/"
	}
	if g.patterns[i] == nil {
		return
	}
	if g.isGlobstar(i) {
		if info, err := sh.p.Stat(dir); i == last && err == nil && info.IsDir() {
			if slices.ContainsFunc(g.patterns[:i], func(p *pattern.Pattern) bool { return p != nil }) {
				sh.push(strings.TrimSuffix(dir, "/"))
			} else {
				sh.push(dir)
			}
		}
		g.descend(dir, i)
		return
	}
	for entry := range g.matches(dir, i) {
		if i == last {
			sh.push(dir + entry.Name)
		} else if entry.Type&(fs.ModeDir|fs.ModeSymlink) != 0 {
			g.walk(dir+entry.Name+"/", i+1)
		}
	}
}

// descend matches ** at dir and in every directory below it, without following links.
func (g *globber) descend(dir string, i int) {
	last := len(g.components) - 1
	if i < last {
		g.walk(dir, i+1)
	}
	for entry := range g.matches(dir, i) {
		if i == last {
			g.sh.push(dir + entry.Name)
		}
		if entry.Type.IsDir() {
			g.descend(dir+entry.Name+"/", i)
		} else if entry.Type&fs.ModeSymlink != 0 && i < last && (dir != "" || g.components[i+1] == "") {
			g.walk(dir+entry.Name+"/", i+1)
		}
	}
}

// matches yields the entries of dir that match component i. They count as held
// meanwhile, since the walk may list the same directory again at every level.
func (g *globber) matches(dir string, i int) iter.Seq[vfs.Entry] {
	return func(yield func(vfs.Entry) bool) {
		const entryCost = 32
		entries := g.list(dir, i)
		g.sh.alloc(entryCost * cap(entries))
		slices.Values(entries)(yield)
		g.sh.transient -= entryCost * cap(entries)
	}
}

func (g *globber) list(dir string, i int) []vfs.Entry {
	sh := g.sh
	entries, _ := sh.p.ReadDir(dir + ".") // what cannot be read has no matches
	if !sh.opts[optGlobSkipDots] && strings.HasPrefix(g.components[i], ".") {
		entries = append(entries, vfs.Entry{Name: ".", Type: fs.ModeDir}, vfs.Entry{Name: "..", Type: fs.ModeDir})
	}
	sh.p.Check()
	g.operations += len(entries) + 1
	sh.p.Within(budget.GlobOperations, g.operations)
	return slices.DeleteFunc(entries, func(e vfs.Entry) bool { return !g.patterns[i].Match(&sh.p.Account, e.Name) })
}

// dropIgnored applies GLOBIGNORE.
func (g *globber) dropIgnored(paths []string) []string {
	sh := g.sh
	list := sh.value(symGlobIgnore)
	if list == "" {
		return paths
	}
	brackets, start := 0, 0
	for i := 0; i <= len(list); i++ {
		switch {
		case i == len(list) || list[i] == ':' && brackets == 0:
			ignored := sh.compilePattern(list[start:i], g.flags|pattern.Pathname)
			paths = slices.DeleteFunc(paths, func(path string) bool {
				name := path[strings.LastIndexByte(path, '/')+1:]
				return name == "." || name == ".." || ignored.Match(&sh.p.Account, path)
			})
			start = i + 1
		case list[i] == '[':
			brackets++
		case list[i] == ']' && brackets > 0:
			brackets--
		}
	}
	return paths
}
