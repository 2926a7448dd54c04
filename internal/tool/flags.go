package tool

import (
	"cmp"
	"slices"
	"strings"
)

// Option is one flag on the command line.
type Option struct {
	Name     string // the first long spelling, or else the letter
	Value    string
	HasValue bool
	Position int // how many operands came before it
}

type flag struct {
	name               string
	hasValue, optional bool
}

type longFlag struct {
	spelling string
	*flag
}

type flagTable struct {
	short [128]*flag
	long  []longFlag
	names map[string]bool
}

func (s *Spec) flags() *flagTable {
	s.parseFlags.Do(func() {
		s.table = &flagTable{names: map[string]bool{}}
		for line := range strings.Lines(s.Flags) {
			if line[0] == '-' {
				spellings, _, _ := strings.Cut(line, "  ")
				s.table.add(strings.TrimSpace(spellings))
			}
		}
		for _, name := range [...]string{"help", "version"} {
			if !s.table.names[name] {
				s.table.add("--" + name)
			}
		}
	})
	return s.table
}

func (t *flagTable) add(spellings string) {
	f := &flag{}
	letter := ""
	for spelling := range strings.SplitSeq(spellings, ", ") {
		if i := strings.IndexAny(spelling[2:], "=[ "); i >= 0 {
			f.hasValue, f.optional = true, spelling[2+i] == '['
			spelling = spelling[:2+i]
		}
		if long, ok := strings.CutPrefix(spelling, "--"); ok {
			t.long = append(t.long, longFlag{long, f})
			f.name = cmp.Or(f.name, long)
		} else {
			t.short[spelling[1]] = f
			letter = cmp.Or(letter, spelling[1:])
		}
	}
	f.name = cmp.Or(f.name, letter)
	t.names[f.name] = true
}

// Parse reads args as getopt_long does, into Options and Args. The kit calls
// it for every tool that is not [Raw]. It answers --help and --version.
func (c *Call) Parse(args []string) (err error) {
	c.Options, c.Args = c.options[:0], nil
	for len(args) > 0 && err == nil {
		arg := args[0]
		isFlag := len(arg) > 1 && arg[0] == '-'
		if arg == "--" {
			args = args[1:]
			break
		}
		if !isFlag && (c.Spec.Syntax == InOrder || len(args) == 1) {
			break
		}
		switch args = args[1:]; {
		case !isFlag:
			c.Args = append(c.Args, arg)
		case arg[1] == '-':
			args, err = c.parseLong(arg, args)
		default:
			args, err = c.parseShort(arg, args)
		}
	}
	if c.Args == nil {
		c.Args = slices.Clip(args)
	} else {
		c.Args = append(c.Args, args...)
	}
	return err
}

func (c *Call) parseShort(arg string, rest []string) ([]string, error) {
	table := c.Spec.flags()
	for i := 1; i < len(arg); i++ {
		letter := arg[i : i+1]
		if arg[i] >= 128 || table.short[arg[i]] == nil {
			c.Sys.NoteUnsupported(c.Spec.Name + " -" + letter)
			return nil, c.Usagef("invalid option -- '%s'", letter)
		}
		f := table.short[arg[i]]
		value := arg[i+1:]
		switch {
		case !f.hasValue:
			if err := c.accept(f, "", false); err != nil {
				return nil, err
			}
		case value != "" || f.optional:
			return rest, c.accept(f, value, value != "")
		case len(rest) == 0:
			return nil, c.Usagef("option requires an argument -- '%s'", letter)
		default:
			return rest[1:], c.accept(f, rest[0], true)
		}
	}
	return rest, nil
}

func (c *Call) parseLong(arg string, rest []string) ([]string, error) {
	name, value, hasValue := strings.Cut(arg[2:], "=")
	var matches []longFlag
	for _, long := range c.Spec.flags().long {
		if long.spelling == name {
			matches = []longFlag{long}
			break
		}
		if strings.HasPrefix(long.spelling, name) && (matches == nil || matches[0].flag != long.flag) {
			matches = append(matches, long)
		}
	}
	if len(matches) == 0 {
		c.Sys.NoteUnsupported(c.Spec.Name + " --" + name)
		return nil, c.Usagef("unrecognized option '%s'", arg)
	}
	if len(matches) > 1 {
		var list strings.Builder
		for _, match := range matches {
			list.WriteString(" '--" + match.spelling + "'")
		}
		return nil, c.Usagef("option '%s' is ambiguous; possibilities:%s", arg, list.String())
	}
	switch f := matches[0]; {
	case hasValue && !f.hasValue:
		return nil, c.Usagef("option '--%s' doesn't allow an argument", f.spelling)
	case hasValue || !f.hasValue || f.optional:
		return rest, c.accept(f.flag, value, hasValue)
	case len(rest) == 0:
		return nil, c.Usagef("option '--%s' requires an argument", f.spelling)
	default:
		return rest[1:], c.accept(f.flag, rest[0], true)
	}
}

func (c *Call) accept(f *flag, value string, hasValue bool) error {
	if f.name == "help" || f.name == "version" {
		return c.describe(f.name)
	}
	c.Options = append(c.Options, Option{f.name, value, hasValue, len(c.Args)})
	return nil
}

// OwnWork follows the version, unless the real tool prints one line only.
const OwnWork = "\nThis is whelk's own implementation."

// describe answers --help or --version.
func (c *Call) describe(what string) error {
	s := c.Spec
	if what == "version" && s.Banner != "" {
		c.Stdout.WriteString(s.Banner + "\n")
		return Exit(0)
	}
	if what == "version" {
		origin := cmp.Or(s.Version, "GNU coreutils 9.1")
		last := strings.LastIndexByte(origin, ' ')
		c.Stdout.Printf("%s (%s)%s%s\n", s.Name, origin[:max(last, 0)], origin[max(last, 0):], OwnWork)
		return Exit(0)
	}
	c.Stdout.Printf("Usage: %s %s\n%s\n", s.Name, s.Usage, s.Summary)
	for line := range strings.Lines(s.Flags) {
		if line != "\n" {
			c.Stdout.WriteString("  ")
		}
		c.Stdout.WriteString(strings.TrimSuffix(line, "\n") + "\n")
	}
	return Exit(0)
}

// Lookup returns the value last given to a flag, and whether it was given.
func (c *Call) Lookup(name string) (string, bool) {
	for i := len(c.Options) - 1; i >= 0; i-- {
		if c.Options[i].Name == name {
			return c.Options[i].Value, true
		}
	}
	if !c.Spec.flags().names[name] {
		panic("tool: " + c.Spec.Name + " has no flag named " + name)
	}
	return "", false
}

// Has reports whether a flag was given.
func (c *Call) Has(name string) bool {
	_, ok := c.Lookup(name)
	return ok
}

// Value returns the value last given to a flag, or fallback.
func (c *Call) Value(name, fallback string) string {
	if value, ok := c.Lookup(name); ok {
		return value
	}
	return fallback
}

// Values returns every value given to a flag.
func (c *Call) Values(name string) []string {
	var values []string
	for _, option := range c.Options {
		if option.Name == name {
			values = append(values, option.Value)
		}
	}
	return values
}

// Last returns which of several flags that override each other came last, or "".
func (c *Call) Last(names ...string) string {
	for _, option := range slices.Backward(c.Options) {
		if slices.Contains(names, option.Name) {
			return option.Name
		}
	}
	return ""
}

// Choose returns the choice that value is, or abbreviates, for the long flag.
func (c *Call) Choose(flag, value string, choices ...string) (string, error) {
	var matches []string
	for _, choice := range choices {
		if choice == value {
			return choice, nil
		}
		if strings.HasPrefix(choice, value) {
			matches = append(matches, choice)
		}
	}
	if len(matches) == 1 {
		return matches[0], nil
	}
	fault := "invalid"
	if len(matches) > 1 {
		fault = "ambiguous"
	}
	var list strings.Builder
	for _, choice := range choices {
		list.WriteString("\n  - " + c.QuoteValue(choice))
	}
	return "", c.Usagef("%s argument %s for %s\nValid arguments are:%s", fault, c.QuoteValue(value), c.QuoteValue("--"+flag), list.String())
}
