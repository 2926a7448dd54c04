package archive

import (
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/pattern"
	"github.com/whelk-sh/whelk/internal/tool"
)

// selection is the names on tar's command line, with the flags that hold for each.
type selection struct {
	operands []operand
	excludes []namePattern
	scope             // as the last flag left it
	unused   []string // flags after the last name

	// The operands by their text, and those that cannot be looked up so.
	plain    map[string][]int
	patterns []int
}

// scope is the state of the flags that hold for the names after them.
type scope struct {
	dir                    string // absolute
	shownDir               string
	numExcludes            int
	wildcards, anchored    choice
	foldCase, slashSpecial bool
	flat, null, verbatim   bool
}

// choice is a flag whose default depends on where it is used.
type choice struct{ set, on bool }

func (c choice) or(usual bool) bool { return c.on || !c.set && usual }

type operand struct {
	namePattern
	scope
	found bool
}

// namePattern matches a name, and unless it is flat, all below it.
type namePattern struct {
	text           string
	compiled       *pattern.Pattern // nil for plain text
	anywhere, flat bool
}

func (t *tarRun) compile(text string, excluding bool) namePattern {
	t.Must(len(text))
	if trimmed := strings.TrimRight(text, "/"); trimmed != "" && !excluding {
		text = trimmed
	}
	p := namePattern{text: text, anywhere: !t.anchored.or(!excluding), flat: t.flat && !excluding}
	wild := t.wildcards.or(excluding) && pattern.HasMeta(text, 0)
	if !wild && !t.foldCase {
		return p
	}
	if !wild {
		text = pattern.Quote(text)
	}
	p.compiled = compileGlob(t.Call, text, flagIf(!p.flat, pattern.LeadingDir)|flagIf(t.foldCase, pattern.FoldCase)|flagIf(t.slashSpecial, pattern.Pathname))
	return p
}

func flagIf(on bool, flag pattern.Flags) pattern.Flags {
	if on {
		return flag
	}
	return 0
}

func compileGlob(c *tool.Call, text string, flags pattern.Flags) *pattern.Pattern {
	c.Must(256 + 64*len(text))
	return pattern.Compile(text, flags|flagIf(!c.UTF8(), pattern.Bytes))
}

func (p *namePattern) matches(a *budget.Account, name string) bool {
	for more := true; more; more = more && p.anywhere {
		a.Check()
		if p.compiled != nil {
			if p.compiled.Match(a, name) {
				return true
			}
		} else if rest, ok := strings.CutPrefix(name, p.text); ok && (rest == "" || rest[0] == '/' && !p.flat) {
			return true
		}
		_, name, more = strings.Cut(name, "/")
	}
	return false
}

// excluded tries the first n patterns of --exclude.
func (t *tarRun) excluded(name string, n int) bool {
	for i := range t.excludes[:n] {
		if t.excludes[i].matches(&t.Account, name) {
			return true
		}
	}
	return false
}

func (t *tarRun) selectNames() error {
	t.dir = t.Dir
	taken := 0
	takeUpTo := func(n int) {
		for ; taken < n; taken++ {
			t.addName(t.Args[taken])
		}
	}
	for _, option := range t.Options {
		takeUpTo(option.Position)
		if err := t.applyOption(option.Name, option.Value); err != nil {
			return err
		}
	}
	takeUpTo(len(t.Args))
	return nil
}

func (t *tarRun) addName(name string) {
	t.operands = budget.Append(&t.Account, t.operands, operand{namePattern: t.compile(name, false), scope: t.scope})
	t.unused = nil
}

func (t *tarRun) exclude(patterns ...string) {
	for _, text := range patterns {
		t.excludes = budget.Append(&t.Account, t.excludes, t.compile(text, true))
	}
	t.numExcludes = len(t.excludes)
}

func (t *tarRun) applyOption(name, value string) error {
	on := !strings.HasPrefix(name, "no-")
	switch strings.TrimPrefix(name, "no-") {
	case "directory":
		t.dir, t.shownDir = under(t.dir, value), value
		t.Must(len(t.dir))
		t.unused = append(t.unused, "-C "+t.QuoteValue(value))
	case "exclude":
		t.exclude(value)
		t.unused = append(t.unused, "--exclude "+t.QuoteValue(value))
	case "exclude-from":
		t.unused = append(t.unused, "--exclude-from "+t.QuoteValue(value))
		return t.eachLine(value, '\n', func(line string) error {
			t.exclude(strings.TrimRight(line, " \t\r"))
			return nil
		})
	case "exclude-vcs":
		t.exclude(strings.Fields(`CVS .cvsignore RCS SCCS .svn .git .gitignore .gitattributes .gitmodules .arch-ids {arch}
			=RELEASE-ID =meta-update =update .bzr .bzrignore .bzrtags .hg .hgignore .hgtags _darcs`)...)
		t.unused = append(t.unused, "--exclude-vcs")
	case "exclude-backups":
		t.exclude(".#*", "*~", "#*#")
	case "add-file":
		t.addName(value)
	case "files-from":
		return t.namesFrom(value)
	case "null":
		t.null = on
	case "verbatim-files-from":
		t.verbatim = true
	case "wildcards":
		t.wildcards = choice{true, on}
	case "anchored":
		t.anchored = choice{true, on}
	case "ignore-case":
		t.foldCase = on
	case "wildcards-match-slash":
		t.slashSpecial = !on
	case "recursion":
		t.flat = !on
	}
	return nil
}

func (t *tarRun) namesFrom(list string) error {
	if t.unused = nil; t.null {
		return t.eachLine(list, 0, func(name string) error {
			t.addName(name)
			return nil
		})
	}
	return t.eachLine(list, '\n', func(line string) error {
		if !t.verbatim {
			line = strings.Trim(line, " \t")
		}
		switch {
		case line == "":
		case t.verbatim || line[0] != '-':
			t.addName(line)
		case strings.HasPrefix(line, "-C") && len(line) > 2:
			return t.applyOption("directory", strings.TrimSpace(line[2:]))
		default:
			return t.Unsupported("a flag other than -C DIR in the file of -T")
		}
		return nil
	})
}

// eachLine calls use for the lines of a file that are not empty.
func (t *tarRun) eachLine(name string, delimiter byte, use func(string) error) error {
	in, err := t.Open(name)
	if err != nil {
		return t.fatalf("%s: Cannot stat: %v", t.quote(name), err)
	}
	defer in.Close()
	for in.Delimiter = delimiter; in.Scan(); {
		if len(in.Text()) > 0 {
			if err := use(string(in.Text())); err != nil {
				return err
			}
		}
	}
	if err := in.Err(); err != nil {
		return t.fatalf("%s: Cannot read: %v", t.quote(name), err)
	}
	return nil
}

// under returns the path of a name that is relative to dir.
func under(dir, name string) string {
	if name == "" || name[0] == '/' {
		return name
	}
	return strings.TrimSuffix(dir, "/") + "/" + name
}

// enter checks the directory of -C.
func (t *tarRun) enter(s *scope) error {
	if _, err := t.Stat(s.dir + "/"); err != nil {
		return t.fatalf("%s: Cannot open: %v", t.quote(s.shownDir), err)
	}
	return nil
}

// choose returns the scope of a member that the command line asks for, or nil.
func (t *tarRun) choose(name string) *scope {
	if trimmed := strings.TrimRight(name, "/"); trimmed != "" {
		name = trimmed
	}
	var chosen *scope
	if len(t.operands) == 0 {
		chosen = &t.scope
	}
	for _, i := range t.candidates(name) {
		if o := &t.operands[i]; o.matches(&t.Account, name) { // as in GNU tar, only the first counts as found
			o.found, chosen = true, &o.scope
			break
		}
	}
	if chosen == nil || t.excluded(name, len(t.excludes)) {
		return nil
	}
	return chosen
}

// candidates returns, in order, the operands that may match a name. Plain ones
// are looked up, since a list may name every member of a large archive.
func (t *tarRun) candidates(name string) []int {
	if t.plain == nil {
		t.Must(96 * len(t.operands))
		t.plain = map[string][]int{}
		for i, o := range t.operands {
			if o.compiled == nil && !o.anywhere {
				t.plain[o.text] = append(t.plain[o.text], i)
			} else {
				t.patterns = append(t.patterns, i)
			}
		}
	}
	if len(t.plain) == 0 {
		return t.patterns
	}
	found := slices.Concat(t.patterns, t.plain[name])
	for i := range len(name) {
		if name[i] == '/' {
			t.Check()
			found = append(found, t.plain[name[:i]]...)
		}
	}
	slices.Sort(found)
	return found
}

func (t *tarRun) reportMissing() {
	hinted := false
	for _, o := range t.operands {
		if o.found {
			continue
		}
		if !hinted && !o.wildcards.set && pattern.HasMeta(o.text, 0) {
			hinted = true
			t.Warnf("Pattern matching characters used in file names")
			t.Warnf("Use --wildcards to enable pattern matching, or --no-wildcards to suppress this warning")
		}
		t.Failf("%s: Not found in archive", t.quote(o.text))
	}
}

func (t *tarRun) reportUnused() {
	if len(t.unused) > 0 && len(t.operands) > 0 {
		t.Failf("The following options were used after any non-optional arguments in archive create or update mode.  These options are positional and affect only arguments that follow them.  Please, rearrange them properly.")
		for _, flag := range t.unused {
			t.Failf("%s has no effect", flag)
		}
	}
}
