package eval

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/jq/value"
)

// text returns a string as it is, and any other value as JSON.
func (m *Machine) text(v Value) Value {
	if v.IsString() {
		return v
	}
	return m.JSON(v)
}

func toString(m *Machine, in Value, _ []Value) (Value, error) { return m.text(in), nil }

func toJSON(m *Machine, in Value, _ []Value) (Value, error) { return m.JSON(in), nil }

func fromJSON(m *Machine, in Value, _ []Value) (Value, error) {
	if !in.IsString() {
		return m.blame(in, "only strings can be parsed")
	}
	v, err := m.Parse(in.Text())
	if err != nil {
		return m.fail(err.Error())
	}
	return v, nil
}

func toNumber(m *Machine, in Value, _ []Value) (Value, error) {
	number := in
	if in.IsString() {
		number = m.ParseNumber(in.Text())
	}
	if !number.IsNumber() {
		return m.blame(in, "cannot be parsed as a number")
	}
	return number, nil
}

func toBoolean(m *Machine, in Value, _ []Value) (Value, error) {
	switch {
	case in.Kind() == value.KindTrue || in.Kind() == value.KindFalse:
		return in, nil
	case in.IsString() && (in.Text() == "true" || in.Text() == "false"):
		return value.Bool(in.Text() == "true"), nil
	}
	return m.blame(in, "cannot be parsed as a boolean")
}

func byteLength(m *Machine, in Value, _ []Value) (Value, error) {
	if !in.IsString() {
		return m.blame(in, "only strings have UTF-8 byte length")
	}
	return value.Int(len(in.Text())), nil
}

func startsWith(m *Machine, in Value, args []Value) (Value, error) {
	if !in.IsString() || !args[0].IsString() {
		return m.fail("startswith() requires string inputs")
	}
	return value.Bool(strings.HasPrefix(in.Text(), args[0].Text())), nil
}

func endsWith(m *Machine, in Value, args []Value) (Value, error) {
	if !in.IsString() || !args[0].IsString() {
		return m.fail("endswith() requires string inputs")
	}
	return value.Bool(strings.HasSuffix(in.Text(), args[0].Text())), nil
}

func trimPrefix(m *Machine, in Value, args []Value) (Value, error) {
	if found, err := startsWith(m, in, args); !found.Truthy() {
		return unless(in, err)
	}
	return m.Copy(in.Text()[len(args[0].Text()):]), nil
}

func trimSuffix(m *Machine, in Value, args []Value) (Value, error) {
	if found, err := endsWith(m, in, args); !found.Truthy() {
		return unless(in, err)
	}
	return m.Copy(strings.TrimSuffix(in.Text(), args[0].Text())), nil
}

func (m *Machine) trim(in Value, trim func(string, func(rune) bool) string) (Value, error) {
	if !in.IsString() {
		return m.fail("trim input must be a string")
	}
	return m.Copy(trim(in.Text(), unicode.IsSpace)), nil
}

func trimBoth(m *Machine, in Value, _ []Value) (Value, error) { return m.trim(in, strings.TrimFunc) }
func trimLeft(m *Machine, in Value, _ []Value) (Value, error) {
	return m.trim(in, strings.TrimLeftFunc)
}
func trimRight(m *Machine, in Value, _ []Value) (Value, error) {
	return m.trim(in, strings.TrimRightFunc)
}

const explodeNeedsString = "explode input must be a string"

// switchCase switches the case of the 26 letters from a.
func (m *Machine) switchCase(in Value, a byte) (Value, error) {
	if !in.IsString() {
		return m.fail(explodeNeedsString)
	}
	m.AllocText(len(in.Text()))
	text := []byte(in.Text())
	for i, c := range text {
		if c-a < 26 {
			text[i] ^= 'a' - 'A'
		}
	}
	return value.String(tool.String(text)), nil
}

func downcase(m *Machine, in Value, _ []Value) (Value, error) { return m.switchCase(in, 'A') }
func upcase(m *Machine, in Value, _ []Value) (Value, error)   { return m.switchCase(in, 'a') }

func explode(m *Machine, in Value, _ []Value) (Value, error) {
	if !in.IsString() {
		return m.fail(explodeNeedsString)
	}
	points := m.newArray(utf8.RuneCountInString(in.Text()))
	for _, r := range in.Text() {
		m.Push(points, value.Int(int(r)))
	}
	return points, nil
}

func implode(m *Machine, in Value, _ []Value) (Value, error) {
	if !in.IsArray() {
		return m.fail("implode input must be an array")
	}
	text := m.Builder(in.Len() + utf8.UTFMax)
	for _, point := range in.Items() {
		if !point.IsNumber() || point.Float() != point.Float() {
			return m.blame(point, "can't be imploded, unicode codepoint needs to be numeric")
		}
		text.AddRune(rune(clamp(point.Float())))
	}
	return text.Value(), nil
}

func split(m *Machine, in Value, args []Value) (Value, error) {
	if !in.IsString() || !args[0].IsString() {
		return m.fail("split input and separator must be strings")
	}
	return m.split(in.Text(), args[0].Text()), nil
}

func (m *Machine) split(text, separator string) Value {
	if text == "" {
		return m.NewArray(0)
	}
	parts := m.newArray(strings.Count(text, separator) + 1)
	for part := range strings.SplitSeq(text, separator) {
		m.Push(parts, m.Copy(part))
	}
	return parts
}

func join(m *Machine, in Value, args []Value) (Value, error) {
	if !in.IsContainer() {
		return m.cannotIterate(in)
	}
	text, separator := m.Builder(0), args[0]
	for i, item := range in.Items() {
		switch {
		case i == 0 || separator.IsNull():
		case !separator.IsString():
			return add(m, text.Value(), separator)
		default:
			text.Add(separator.Text())
		}
		if item.IsContainer() {
			return add(m, text.Value(), item)
		}
		if !item.IsNull() {
			text.Add(m.text(item).Text())
		}
	}
	return text.Value(), nil
}
