package eval

import (
	"encoding/base64"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/jq/value"
)

// escapes lists bytes, and then what to write for each.
type escapes struct {
	special      string
	replacements []string
}

var (
	csvEscapes   = escapes{"\"\x00", []string{`""`, `\0`}}
	tsvEscapes   = escapes{"\t\r\n\\\x00", []string{`\t`, `\r`, `\n`, `\\`, `\0`}}
	shellEscapes = escapes{"'\x00", []string{`'\''`, `\0`}}
	htmlEscapes  = escapes{"&<>'\"\x00", []string{"&amp;", "&lt;", "&gt;", "&apos;", "&quot;", `\0`}}
)

func (e *escapes) write(out *value.Builder, text string) {
	for {
		i := strings.IndexAny(text, e.special)
		if i < 0 {
			out.Add(text)
			return
		}
		out.Add(text[:i])
		out.Add(e.replacements[strings.IndexByte(e.special, text[i])])
		text = text[i+1:]
	}
}

func format(m *Machine, in Value, args []Value) (Value, error) {
	if !args[0].IsString() {
		return m.blame(args[0], "is not a valid format")
	}
	switch args[0].Text() {
	case "text":
		return m.text(in), nil
	case "json":
		return m.JSON(in), nil
	case "csv":
		return m.row(in, "csv", ",", `"`, &csvEscapes)
	case "tsv":
		return m.row(in, "tsv", "\t", "", &tsvEscapes)
	case "sh":
		if !in.IsArray() {
			in = m.Array(in)
		}
		return m.row(in, "sh", " ", "'", &shellEscapes)
	case "html":
		out := m.Builder(0)
		htmlEscapes.write(&out, m.text(in).Text())
		return out.Value(), nil
	case "uri":
		text := m.text(in).Text()
		m.Alloc(3 * len(text))
		return m.Copy(strings.ReplaceAll(url.QueryEscape(text), "+", "%20")), nil
	case "urid":
		return m.decodeURI(m.text(in))
	case "base64":
		text := m.text(in).Text()
		m.AllocText(base64.StdEncoding.EncodedLen(len(text)))
		return value.String(tool.String(base64.StdEncoding.AppendEncode(nil, tool.Bytes(text)))), nil
	case "base64d":
		return m.decodeBase64(m.text(in))
	}
	return m.fail(args[0].Text() + " is not a valid format")
}

// row joins the scalars of an array, with its strings escaped and quoted.
func (m *Machine) row(in Value, name, separator, quote string, e *escapes) (Value, error) {
	if !in.IsArray() {
		return m.blame(in, "cannot be "+name+"-formatted, only array")
	}
	out := m.Builder(64)
	for i, item := range in.Items() {
		if i > 0 {
			out.Add(separator)
		}
		switch {
		case item.IsString():
			out.Add(quote)
			e.write(&out, item.Text())
			out.Add(quote)
		case item.IsContainer() && name == "sh":
			return m.blame(item, "can not be escaped for shell")
		case item.IsContainer():
			return m.blame(item, "is not valid in a csv row")
		default:
			if text := m.JSON(item).Text(); text != "null" || name == "sh" {
				out.Add(text)
			}
		}
	}
	return out.Value(), nil
}

func (m *Machine) decodeURI(in Value) (Value, error) {
	m.AllocText(len(in.Text()))
	text, err := url.PathUnescape(in.Text())
	if err != nil || !utf8.ValidString(text) {
		return m.blame(in, "is not a valid uri encoding")
	}
	return value.String(text), nil
}

func (m *Machine) decodeBase64(in Value) (Value, error) {
	text, _, _ := strings.Cut(in.Text(), "=")
	whole := text
	if len(text)%4 == 1 {
		whole += "A"
	}
	m.AllocText(len(text))
	data, err := base64.RawStdEncoding.DecodeString(whole)
	switch {
	case err != nil || strings.ContainsAny(text, "\r\n"):
		return m.blame(in, "is not valid base64 data")
	case whole != text:
		return m.blame(in, "trailing base64 byte found")
	}
	return m.String(tool.String(data)), nil
}
