package binary

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/regex"
	"github.com/whelk-sh/whelk/internal/tool"
)

// textual is the encoding of a file. The zero value means that it is not text.
type textual struct {
	name, charset string
	body          []byte // without a byte-order mark, and a byte for each unit of UTF-16
}

// textSize is how much of a file decides its encoding and line ends.
const textSize = 64 << 10

func examineText(data []byte) textual {
	cut := len(data) > textSize
	t := textual{"ASCII", "us-ascii", data[:min(len(data), textSize)]}
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		t = textual{"Unicode text, UTF-16, little-endian", "utf-16le", narrow(t.body[2:], 0)}
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		t = textual{"Unicode text, UTF-16, big-endian", "utf-16be", narrow(t.body[2:], 1)}
	}
	var seen [256]bool
	for _, b := range t.body {
		seen[b] = true
	}
	latin, extended := false, false
	for b, present := range seen {
		if present && (b < ' ' && (b < '\a' || b > '\r') && b != 0x1b || b == 0x7f) {
			return textual{}
		}
		latin, extended = latin || present && b >= 0xa0, extended || present && b >= 0x80 && b < 0xa0
	}
	for cut && len(t.body) > textSize-utf8.UTFMax && !utf8.RuneStart(data[len(t.body)]) {
		t.body = t.body[:len(t.body)-1]
	}
	switch body, marked := bytes.CutPrefix(t.body, []byte("\ufeff")); {
	case !latin && !extended:
	case marked && utf8.Valid(body):
		t = textual{"Unicode text, UTF-8 (with BOM)", "utf-8", body}
	case utf8.Valid(body):
		t.name, t.charset = "Unicode text, UTF-8", "utf-8"
	case extended:
		t.name, t.charset = "Non-ISO extended-ASCII", "unknown-8bit"
	default:
		t.name, t.charset = "ISO-8859", "iso-8859-1"
	}
	return t
}

// narrow turns UTF-16 into ASCII, with a letter for each other character.
func narrow(data []byte, low int) (body []byte) {
	for ; len(data) > 1; data = data[2:] {
		if data[1-low] == 0 && data[low] < 0x80 {
			body = append(body, data[low])
		} else {
			body = append(body, 'x')
		}
	}
	return body
}

func (t textual) identify(c *tool.Call, data []byte) fileType {
	head := strings.ToLower(string(t.body[:min(len(t.body), 4096)]))
	switch values := countJSON(c, data); {
	case t.name == "":
		return fileType{"data", "application/octet-stream"}
	case values == 1:
		return fileType{"JSON text data", "application/json"}
	case values > 1:
		return fileType{"New Line Delimited JSON text data", "application/x-ndjson"}
	case isCSV(t.body):
		return fileType{"CSV text", "text/csv"}
	case strings.HasPrefix(head, "<svg") || strings.HasPrefix(head, "<?xml") && strings.Contains(head, "<svg"):
		return fileType{"SVG Scalable Vector Graphics image", "image/svg+xml"}
	}
	kind := language(c, t.body)
	kind.description = strings.Replace(kind.description, "@", t.name+" text", 1)
	if strings.HasPrefix(kind.description, "Perl") {
		return kind
	}
	return fileType{kind.description + t.remarks(), kind.mime}
}

// countJSON counts the objects or arrays that data consists of, up to two.
func countJSON(c *tool.Call, data []byte) (count int) {
	if data = bytes.TrimLeft(data, " \t\r\n"); len(data) == 0 || data[0] != '{' && data[0] != '[' {
		return 0
	}
	if json.Valid(data) {
		return 1
	}
	c.Must(3 * len(data))
	defer c.Release(3 * len(data))
	decoder := json.NewDecoder(bytes.NewReader(data))
	for range 2 {
		var value json.RawMessage
		if decoder.Decode(&value) != nil || value[0] != data[0] {
			return 0
		}
	}
	return 2
}

// isCSV wants three lines or more, of which the first ten have as many commas.
func isCSV(body []byte) bool {
	lines, commas, first, quoted := 0, 0, 0, false
	for _, b := range body {
		switch {
		case b == '"':
			quoted = !quoted
		case quoted:
		case b == ',':
			commas++
		case b == '\n':
			if lines++; lines == 1 {
				first = commas
			}
			if commas != first || first == 0 || lines == 10 {
				return commas == first && first > 0
			}
			commas = 0
		}
	}
	return lines > 2
}

// remarks describes the lines and their ends.
func (t textual) remarks() (text string) {
	longest := 0
	for line := range bytes.Lines(t.body) {
		for part := range bytes.SplitSeq(bytes.TrimRight(line, "\r\n"), []byte("\r")) {
			if len(part) > max(longest, 300) {
				longest = max(longest, utf8.RuneCount(part))
			}
		}
	}
	if longest > 300 {
		text = fmt.Sprintf(", with very long lines (%d)", longest)
	}
	count := func(s string) int { return bytes.Count(t.body, []byte(s)) }
	var ends []string
	pairs := count("\r\n")
	for i, n := range [...]int{pairs, count("\r") - pairs, count("\n") - pairs} {
		if n > 0 {
			ends = append(ends, pick(i, "CRLF|CR|LF"))
		}
	}
	if ends == nil {
		text += ", with no line terminators"
	} else if ends[0] != "LF" {
		text += ", with " + strings.Join(ends, ", ") + " line terminators"
	}
	if count("\x1b") > 0 {
		text += ", with escape sequences"
	}
	if count("\b") > 0 {
		text += ", with overstriking"
	}
	return text
}

// In these descriptions, @ stands for the encoding.
const (
	python = "Python script, @ executable"
	shell  = "text/x-shellscript"
)

// languages are told by a line that is typical of them. The first match wins.
var languages = [...]struct {
	pattern string
	fileType
}{
	{`\A<\?xml version=.1\.0`, fileType{"XML 1.0 document, @", "text/xml"}},
	{`\A<\?php`, fileType{"PHP script, @", "text/x-php"}},
	{`(?i)<!doctype html|<(?:html|head|title|script|style|table)[ >]|<a href=`, fileType{"HTML document, @", "text/html"}},
	{`\A(?:diff .*\n(?:.*\n){0,4})?--- .*\n\+\+\+ .*\n@@`, fileType{"unified diff output, @", "text/x-diff"}},
	{`\Adiff `, fileType{"diff output, @", "text/x-diff"}},
	{`\A"""|^from\s+[\w.]+\s+import |^\s*def \w+ *\(.*\):\r?$|^class \w+(?:\(.*\))?:\r?$|^if __name__ == `, fileType{python, "text/x-script.python"}},
	{`^\s*require\s'[\w/.]+'|^\s*require\s"[\w/.]+"$`, fileType{"Ruby script, @", "text/x-ruby"}},
	{`['"]use strict['"]|^(?:const|var|let) \w+ *= *require\(|module\.exports|^import .* from ['"]|^export (?:default|function|const|class) `, fileType{"JavaScript source, @", "application/javascript"}},
	{`^import [\w.*]+;\r?$`, fileType{"Java source, @", "text/x-java"}},
	{`^using namespace \w+;|^#include <(?:iostream|vector|string|map)>|^template *<`, fileType{"C++ source, @", "text/x-c++"}},
	{`^#(?:include|pragma)\b|^(?:int |func )?main *\(.*\)\s*\{|^struct\s+\w+`, fileType{"C source, @", "text/x-c"}},
	{`^(?:CFLAGS|LDFLAGS|VPATH|all:|\.PRECIOUS|SUBDIRS)`, fileType{"makefile script, @", "text/x-makefile"}},
}

func language(c *tool.Call, body []byte) fileType {
	if rest, ok := bytes.CutPrefix(body, []byte("#!")); ok {
		line, _, _ := strings.Cut(string(rest[:min(len(rest), 127)]), "\n")
		return scriptType(strings.TrimSpace(line))
	}
	for _, known := range &languages {
		re, err := regex.Compile(&c.Account, known.pattern, regex.Options{Syntax: regex.Rust, Multiline: true, Bytes: true})
		if err != nil {
			budget.Unwind(err)
		}
		matched := re.Match(body[:min(len(body), 8192)])
		if re.Release(); matched {
			return known.fileType
		}
	}
	return fileType{"@", "text/plain"}
}

func scriptType(command string) fileType {
	command, searched := strings.CutPrefix(command, "/usr/bin/env ")
	program, _, _ := strings.Cut(command, " ")
	switch name := strings.TrimRight(path.Base(program), "0123456789."); {
	case name == "sh" && !searched:
		return fileType{"POSIX shell script, @ executable", shell}
	case name == "bash":
		return fileType{"Bourne-Again shell script, @ executable", shell}
	case name == "zsh":
		return fileType{"Paul Falstad's zsh script, @ executable", shell}
	case name == "python":
		return fileType{python, "text/x-script.python"}
	case name == "perl":
		return fileType{"Perl script text executable", "text/x-perl"}
	case name == "node":
		return fileType{"Node.js script executable, @", "application/javascript"}
	case name == "ruby":
		return fileType{"Ruby script, @ executable", "text/x-ruby"}
	case name == "lua":
		return fileType{"Lua script, @ executable", "text/x-lua"}
	case name == "awk":
		return fileType{"awk script, @ executable", "text/x-awk"}
	}
	return fileType{"a " + strings.ReplaceAll(command, "@", `\100`) + " script, @ executable", "text/plain"}
}
