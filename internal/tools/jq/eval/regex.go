package eval

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"github.com/whelk-sh/whelk/internal/regex"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/jq/value"
)

// search finds the matches of a pattern in a string, one by one.
type search struct {
	*regex.Regexp
	text   string
	global bool
	from   int
	spans  []int // of the current match and its groups
	// byteAt and runeAt are one place in text, from which offsets are counted.
	byteAt, runeAt int
}

// newSearch takes a pattern, and flags if there is a second argument.
func (m *Machine) newSearch(in Value, args []Value) (s search, err error) {
	pattern, flags := args[0], value.Null()
	switch {
	case len(args) > 1:
		flags = args[1]
	case pattern.IsArray() && pattern.Len() > 1:
		pattern, flags = pattern.Items()[0], pattern.Items()[1]
	case pattern.IsArray() && pattern.Len() == 1:
		pattern = pattern.Items()[0]
	case !pattern.IsString():
		return s, m.Failf("%v not a string or array", pattern.Kind())
	}
	switch {
	case !in.IsString():
		_, err = m.blame(in, "cannot be matched, as it is not a string")
	case !pattern.IsString():
		_, err = m.blame(pattern, "is not a string")
	case !flags.IsString() && !flags.IsNull():
		_, err = m.blame(flags, "is not a string")
	}
	if err != nil {
		return s, err
	}
	options := regex.Options{Syntax: regex.Oniguruma}
	for _, flag := range flags.Text() {
		switch flag {
		case 'g':
			s.global = true
		case 'i':
			options.IgnoreCase = true
		case 'x':
			options.FreeSpacing = true
		case 'm', 'p':
			options.DotAll = true
		case 'n':
			options.NotEmpty = true
		case 'l':
			options.Longest = true
		case 's': // how jq's dialect reads anchors anyway
		default:
			return s, m.Failf("%s is not a valid modifier string", flags.Text())
		}
	}
	if m.regexes == nil {
		m.regexes = &regex.Cache{}
	}
	if s.Regexp, err = m.regexes.Compile(m.Account, pattern.Text(), options); err != nil {
		return s, m.Failf("Regex failure: %v", err)
	}
	s.text = in.Text()
	return s, nil
}

func (s *search) next() bool {
	if s.from > len(s.text) {
		return false
	}
	if s.spans = s.Submatch(tool.Bytes(s.text), s.from, s.spans); s.spans == nil {
		return false
	}
	switch s.from = s.spans[1]; {
	case !s.global:
		s.from = len(s.text) + 1
	case s.spans[0] == s.from:
		s.from += max(runeOffset(s.text[s.from:], 1), 1)
	}
	return true
}

// group returns the text of a group, or null if it took no part.
func (s *search) group(m *Machine, i int) Value {
	if s.spans[2*i] < 0 {
		return value.Null()
	}
	return m.Copy(s.text[s.spans[2*i]:s.spans[2*i+1]])
}

// measure returns where a group is, in characters.
func (s *search) measure(i int) (offset, length Value) {
	start, end := s.spans[2*i], s.spans[2*i+1]
	if start < 0 {
		return value.Int(-1), value.Int(0)
	}
	s.runeAt += cmp.Compare(start, s.byteAt) * utf8.RuneCountInString(s.text[min(start, s.byteAt):max(start, s.byteAt)])
	s.byteAt = start
	return value.Int(s.runeAt), value.Int(utf8.RuneCountInString(s.text[start:end]))
}

// eachGroup returns an array of something about each group. The slot of the
// stack keeps it alive.
func (s *search) eachGroup(m *Machine, about func(i int) Value) Value {
	base, groups := m.reserve(1), m.NewArray(s.NumGroups())
	m.stack[base] = groups
	for i := range s.NumGroups() {
		m.Push(groups, about(i+1))
	}
	m.stack = m.stack[:base]
	return groups
}

// named returns the named groups as an object.
func (s *search) named(m *Machine) Value {
	base, object := m.reserve(1), m.NewObject(s.NumGroups())
	m.stack[base] = object
	for i, name := range s.GroupNames() {
		if name != "" {
			m.Put(object, name, s.group(m, i))
		}
	}
	m.stack = m.stack[:base]
	return object
}

func test(m *Machine, in Value, args []Value) (Value, error) {
	s, err := m.newSearch(in, args)
	if err != nil {
		return none, err
	}
	return value.Bool(s.Match(tool.Bytes(s.text))), nil
}

// eachMatch makes a filter with an output for each match.
func eachMatch(args []expr, global bool, about func(m *Machine, s *search) Value) expr {
	return combine(args, func(m *Machine, in Value, args []Value, out *frame) (Value, error) {
		s, err := m.newSearch(in, args)
		if s.global = s.global || global; err == nil && !s.global && s.next() {
			return about(m, &s), nil
		}
		for err == nil && s.global && s.next() {
			err = m.emit(out, about(m, &s))
		}
		return none, err
	})
}

func match(args []expr) expr {
	whole := value.NewKeys("offset", "length", "string", "captures")
	filled, blank := value.NewKeys("offset", "length", "string", "name"), value.NewKeys("offset", "string", "length", "name")
	return eachMatch(args, false, func(m *Machine, s *search) Value {
		captures := s.eachGroup(m, func(i int) Value {
			name := value.Null()
			if text := s.GroupNames()[i]; text != "" {
				name = value.String(text)
			}
			offset, length := s.measure(i)
			if length.Float() == 0 {
				return m.Object(blank, offset, s.group(m, i), length, name)
			}
			return m.Object(filled, offset, length, s.group(m, i), name)
		})
		offset, length := s.measure(0)
		return m.Object(whole, offset, length, s.group(m, 0), captures)
	})
}

func capture(args []expr) expr {
	return eachMatch(args, false, func(m *Machine, s *search) Value { return s.named(m) })
}

// withFlags adds null for flags that were left out.
func withFlags(args []expr, n int) []expr {
	if len(args) == n {
		return args
	}
	return append(slices.Clip(args), nullary(func(*Machine, Value, []Value) (Value, error) { return value.Null(), nil }))
}

func scan(args []expr) expr {
	return eachMatch(withFlags(args, 2), true, func(m *Machine, s *search) Value {
		if s.NumGroups() == 0 {
			return s.group(m, 0)
		}
		return s.eachGroup(m, func(i int) Value { return s.group(m, i) })
	})
}

func splitByRegex(m *Machine, in Value, args []Value) (Value, error) {
	s, err := m.newSearch(in, args)
	if err != nil {
		return none, err
	}
	parts, done := m.newArray(0), 0
	for s.global = true; s.next(); done = s.spans[1] {
		m.Push(parts, m.Copy(s.text[done:max(done, s.spans[0])]))
	}
	m.Push(parts, m.Copy(s.text[done:]))
	return parts, nil
}

func sub(args []expr) expr  { return substitution(withFlags(args, 3), false) }
func gsub(args []expr) expr { return substitution(withFlags(args, 3), true) }

// substitution gives one string for each output of the replacement: the first
// is made of the first outputs for every match, and so on.
func substitution(args []expr, global bool) expr {
	replace := func(m *Machine, f *frame, flags Value) (Value, error) {
		s, err := m.newSearch(f.in, []Value{f.held, flags})
		if s.global = s.global || global; err != nil {
			return none, err
		}
		return m.substitute(&s, args[1].run, f.env, f.in)
	}
	return iterate(with(args[0], func(m *Machine, outer *frame, pattern Value) (Value, error) {
		f := m.push(replace, outer.env, outer.in, outer.out)
		f.held = pattern
		m.detach(f)
		return m.feed(f, args[2].run)
	}), false)
}

func (m *Machine) substitute(s *search, replacement code, e *env, in Value) (Value, error) {
	f := m.push(nil, e, in, nil)
	defer m.pop(f)
	results, done := m.NewArray(1), 0
	for f.held = results; s.next(); done = s.spans[1] {
		inserts, err := m.collect(replacement, e, s.named(m))
		if f.current = inserts; err != nil {
			return none, err
		}
		gap := s.text[done:max(done, s.spans[0])]
		for i, insert := range inserts.Items() {
			if !insert.IsString() && !insert.IsNull() {
				return add(m, value.String(gap), insert)
			}
			if i == results.Len() {
				m.Push(results, value.String(""))
			}
			result := &results.Items()[i]
			*result = m.Join(*result, value.String(gap), insert)
		}
	}
	for i, result := range results.Items() {
		results.Items()[i] = m.Join(result, value.String(s.text[done:]))
	}
	if results.Len() == 0 {
		m.Push(results, in)
	}
	return results, nil
}
