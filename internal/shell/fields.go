package shell

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/whelk-sh/whelk/internal/pattern"
)

// separators is IFS, ready for splitting. It never changes.
type separators struct {
	text  string
	utf8  bool
	class [256]separatorClass
	wide  []rune // sorted, so that a long IFS does not make splitting quadratic
}

type separatorClass uint8

const (
	notSeparator separatorClass = iota
	blankSeparator
	hardSeparator
	maybeSeparator // starts a multi-byte character of IFS
)

func (sh *Shell) separators() *separators {
	text, ok := sh.get(symIFS)
	if !ok {
		text = " \t\n"
	}
	if text == defaultSeparators.text {
		return &defaultSeparators
	}
	if wide := sh.utf8(); sh.ifs == nil || sh.ifs.text != text || sh.ifs.utf8 != wide {
		sh.ifs = &separators{text: text, utf8: wide}
		for _, c := range []byte(text) {
			switch {
			case c == ' ' || c >= '\t' && c <= '\r':
				sh.ifs.class[c] = blankSeparator
			case c < utf8.RuneSelf || !wide:
				sh.ifs.class[c] = hardSeparator
			case utf8.RuneStart(c):
				sh.ifs.class[c] = maybeSeparator
			}
		}
		sh.ifs.wide = sh.wideCharacters(text)
	}
	return sh.ifs
}

func (sh *Shell) wideCharacters(text string) (wide []rune) {
	for _, r := range text {
		if r >= utf8.RuneSelf {
			if i, found := slices.BinarySearch(wide, r); !found {
				sh.heap.Alloc(8)
				wide = slices.Insert(wide, i, r)
			}
			sh.p.Check()
		}
	}
	return wide
}

var defaultSeparators = separators{
	text:  " \t\n",
	class: [256]separatorClass{' ': blankSeparator, '\t': blankSeparator, '\n': blankSeparator},
}

// at returns the class and size of the character that s starts with.
func (ifs *separators) at(s string) (separatorClass, int) {
	class := ifs.class[s[0]]
	if class != maybeSeparator {
		return class, 1
	}
	r, size := utf8.DecodeRuneInString(s)
	if _, found := slices.BinarySearch(ifs.wide, r); found || size == 1 {
		return hardSeparator, size
	}
	return notSeparator, size
}

// span returns the length of the text before the first separator.
func (ifs *separators) span(s string) int {
	for i := range len(s) {
		if ifs.class[s[i]] != notSeparator {
			if class, _ := ifs.at(s[i:]); class != notSeparator {
				return i
			}
		}
	}
	return len(s)
}

// first returns what joins the words of "$*".
func (ifs *separators) first() string {
	if ifs.text == "" {
		return ""
	}
	_, size := ifs.at(ifs.text)
	return ifs.text[:size]
}

// builder turns the pieces of a word into fields on Shell.args, splitting and
// globbing what was not quoted. With quote set it makes one string instead.
type builder struct {
	sh    *Shell
	quote func(string) string

	sole   string // the field while it has one piece
	buffer []byte
	quoted [][2]int // the spans of the field that must not glob

	started    bool // there is a field, if only ""
	afterBlank bool // a blank ended the last field, so a hard separator adds no empty one
	globs      bool
	vanished   bool // "$@" had nothing in it
}

func (sh *Shell) newBuilder(quote func(string) string) *builder {
	n := len(sh.builders)
	if n == 0 {
		return &builder{sh: sh, quote: quote}
	}
	b := sh.builders[n-1]
	sh.builders = sh.builders[:n-1]
	b.quote, b.afterBlank, b.vanished = quote, false, false
	return b
}

func (sh *Shell) freeBuilder(b *builder) {
	if cap(b.buffer) <= maxScratch && cap(b.quoted) <= 64 && len(sh.builders) < 8 {
		sh.builders = append(sh.builders, b)
	}
}

func (b *builder) size() int { return len(b.sole) + len(b.buffer) }

func (b *builder) append(s string) {
	b.started, b.afterBlank = true, false
	switch {
	case s == "":
	case b.size() == 0:
		b.sole = s
	default:
		b.buffer = append(append(b.sh.grow(b.buffer, len(b.sole)+len(s)), b.sole...), s...)
		b.sole = ""
	}
}

// take returns the field so far and starts afresh.
func (b *builder) take() string {
	field := b.sole
	if len(b.buffer) > 0 {
		b.sh.alloc(len(b.buffer))
		field = string(b.buffer)
	}
	b.sole, b.buffer, b.quoted, b.started, b.globs = "", b.buffer[:0], b.quoted[:0], false, false
	return field
}

// add adds the result of an expansion, or quoted text.
func (b *builder) add(s string, quoted bool) {
	switch {
	case b.quote != nil && quoted:
		b.sh.alloc(2 * len(s))
		b.append(b.quote(s))
	case b.quote != nil:
		b.append(s)
	case quoted:
		b.quoted = append(b.quoted, [2]int{b.size(), b.size() + len(s)})
		b.append(s)
	default:
		b.split(s)
	}
}

// addUnsplit adds unquoted text that is not to be split.
func (b *builder) addUnsplit(s string) {
	b.globs = b.globs || hasGlobChars(s)
	b.append(s)
}

func hasGlobChars(s string) bool {
	for i := range len(s) {
		if c := s[i]; c == '*' || c == '?' || c == '[' || c == '(' {
			return true
		}
	}
	return false
}

func (b *builder) split(text string) {
	ifs := b.sh.separators()
	for s := text; s != ""; {
		if n := ifs.span(s); n > 0 {
			b.addUnsplit(trimmed(s[:n], text))
			s = s[n:]
			continue
		}
		class, size := ifs.at(s)
		if s = s[size:]; class == hardSeparator {
			b.endField(!b.afterBlank)
			b.afterBlank = false
		} else if b.started {
			b.endField(false)
			b.afterBlank = true
		}
	}
}

// addList adds the elements of $@, $* or an array.
func (b *builder) addList(list []string, quoted, star bool) {
	sh := b.sh
	if star && quoted || b.quote != nil {
		b.add(sh.join(list, star), quoted)
		return
	}
	if len(list) == 0 {
		b.vanished = true
		return
	}
	last := len(list) - 1
	if quoted && last > 1 {
		b.add(list[0], true)
		b.endField(true)
		sh.pushAll(list[1:last])
		b.add(list[last], true)
		return
	}
	for i, element := range list {
		if b.add(element, quoted); i == last {
			break
		}
		if joint := sh.separators().first(); !quoted && joint != "" {
			b.split(joint)
		} else {
			b.endField(false)
		}
	}
}

// join makes one string of a list: with the first character of IFS for *, else with spaces.
func (sh *Shell) join(list []string, star bool) string {
	joint := " "
	if star {
		joint = sh.separators().first()
	}
	sh.allocString(stringsSize(list) + (len(joint)-stringCost)*len(list))
	return strings.Join(list, joint)
}

// endField pushes the current field, if there is one or evenIfNone is set.
func (b *builder) endField(evenIfNone bool) {
	if !b.started && !evenIfNone {
		return
	}
	sh, globs, quoted := b.sh, b.globs && !b.sh.opts[optNoGlob], b.quoted
	field := b.take()
	if !globs {
		sh.push(field)
		return
	}
	var glob strings.Builder
	sh.alloc(2 * len(field))
	done := 0
	for _, span := range quoted {
		glob.WriteString(field[done:span[0]])
		glob.WriteString(pattern.Quote(field[span[0]:span[1]]))
		done = span[1]
	}
	glob.WriteString(field[done:])
	sh.expandGlob(glob.String(), field)
}
