package diff

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/linediff"
	"github.com/whelk-sh/whelk/internal/tool"
)

// mergeFormats holds the values of the --…-format flags, by flag name less "-format".
type mergeFormats map[string]string

func (f *mergeFormats) apply(o tool.Option) {
	if styleOf(o.Name) != mergedStyle {
		return
	}
	if *f == nil {
		*f = mergeFormats{}
	}
	if o.Name != "ifdef" {
		(*f)[strings.TrimSuffix(o.Name, "-format")] = o.Value
		return
	}
	name := strings.ReplaceAll(o.Value, "%", "%%")
	(*f)["old-group"] = "#ifndef " + name + "\n%<#endif /* ! " + name + " */\n"
	(*f)["new-group"] = "#ifdef " + name + "\n%>#endif /* " + name + " */\n"
	(*f)["changed-group"] = "#ifndef " + name + "\n%<#else /* " + name + " */\n%>#endif /* " + name + " */\n"
}

// first returns the first of the named formats that was given, or else fallback.
func (f mergeFormats) first(fallback string, names ...string) string {
	for _, name := range names {
		if format, ok := f[name]; ok {
			return format
		}
	}
	return fallback
}

func (r *report) printGroup(spans linediff.Change, changed bool) {
	deleted, added := r.formats.first("%<", "old-group", "changed-group"), r.formats.first("%>", "new-group", "changed-group")
	var format string
	switch {
	case !changed:
		format = r.formats.first("%=", "unchanged-group")
	case spans[1].Len() == 0:
		format = deleted
	case spans[0].Len() == 0:
		format = added
	default:
		format = r.formats.first(deleted+added, "changed-group")
	}
	r.expandGroup(format, "", spans, true, 0)
}

// expandGroup expands a group format up to end, if that is not empty, and returns what follows.
func (r *report) expandGroup(format, end string, spans linediff.Change, show bool, depth int) string {
	r.Check()
	r.Within(budget.NestingDepth, depth)
	number := func(letter byte) (int, bool) {
		i := strings.IndexByte("eflmnEFLMN", letter)
		if i < 0 {
			return 0, false
		}
		span := spans[i/5]
		return [...]int{span.Start, span.Start + 1, span.End, span.End + 1, span.Len()}[i%5], true
	}
	for format != "" && format[:1] != end {
		if equal, rest, ok := cutCondition(format, number); ok {
			rest = r.expandGroup(rest, ":", spans, show && equal, depth+1)
			format = r.expandGroup(rest, ")", spans, show && !equal, depth+1)
			continue
		}
		if i := strings.Index("%<%>%=", format[:min(len(format), 2)]); len(format) > 1 && i >= 0 && i%2 == 0 {
			if format = format[2:]; show {
				r.expandLines([...]string{"old-line", "new-line", "unchanged-line"}[i/2], i/2%2, spans)
			}
			continue
		}
		var text string
		if text, format = cutDirective(format, number); show {
			r.out.WriteString(text)
		}
	}
	return strings.TrimPrefix(format, end)
}

func (r *report) expandLines(kind string, side int, spans linediff.Change) {
	whole := r.formats.first("%l\n", kind, "line")
	for i := spans[side].Start; i < spans[side].End && whole != ""; i++ {
		r.Check()
		for format := whole; format != ""; {
			var text string
			switch line := r.texts[side].Line(i); {
			case strings.HasPrefix(format, "%L"):
				r.text(line, "")
				format = format[2:]
			case strings.HasPrefix(format, "%l"):
				r.text(chomp(line), "")
				format = format[2:]
			default:
				text, format = cutDirective(format, func(letter byte) (int, bool) { return i + 1, letter == 'n' })
				r.out.WriteString(text)
			}
		}
	}
}

// cutCondition reads the %(A=B? that format starts with, if it does.
func cutCondition(format string, number func(letter byte) (int, bool)) (equal bool, rest string, ok bool) {
	if rest, ok = strings.CutPrefix(format, "%("); !ok {
		return false, "", false
	}
	var values [2]int
	for i, separator := range [...]string{"=", "?"} {
		var operand string
		var err error
		if operand, rest, ok = strings.Cut(rest, separator); !ok {
			return false, "", false
		}
		if values[i], err = strconv.Atoi(operand); err != nil && len(operand) == 1 {
			values[i], ok = number(operand[0])
		} else {
			ok = err == nil
		}
		if !ok {
			return false, "", false
		}
	}
	return values[0] == values[1], rest, true
}

// cutDirective expands the %%, %c'C' or number that format starts with, or else takes one byte.
func cutDirective(format string, number func(letter byte) (int, bool)) (text, rest string) {
	if strings.HasPrefix(format, "%%") {
		return "%", format[2:]
	}
	if quoted, ok := strings.CutPrefix(format, "%c'"); ok {
		char, rest, _ := strings.Cut(quoted, "'")
		if code, err := strconv.ParseUint(strings.TrimPrefix(char, `\`), 8, 8); err == nil && char[0] == '\\' {
			return string([]byte{byte(code)}), rest
		} else if len(char) == 1 {
			return char, rest
		}
	}
	if format[0] != '%' {
		return format[:1], format[1:]
	}
	if verb := strings.TrimLeft(format[1:], "-'0123456789."); len(verb) > 1 && strings.Contains("doxX", verb[:1]) {
		if n, ok := number(verb[1]); ok {
			return fmt.Sprintf(strings.ReplaceAll(format[:len(format)-len(verb)+1], "'", ""), n), verb[2:]
		}
	}
	return "%", format[1:]
}
