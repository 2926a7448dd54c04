package escape_test

import (
	"strings"
	"testing"

	"github.com/whelk-sh/whelk/internal/escape"
	"github.com/whelk-sh/whelk/internal/shelltest"
)

// Each row has what the text gives in ANSIC, Echo, PrintfB and PrintfFormat.
var decodings = map[string][4]string{
	`a\tb\E\\`:      {"a\tb\x1b\\", "a\tb\x1b\\", "a\tb\x1b\\", "a\tb\x1b\\"},
	`\101\0101`:     {"A\b1", `\101A`, "AA", "A\b1"},
	`\"\?\q`:        {`"?\q`, `\"\?\q`, `\"\?\q`, `"?\q`},
	`\x41\x4g`:      {"A\x04g", "A\x04g", "A\x04g", "A\x04g"},
	`\u20ac\U1F41A`: {"€🐚", "€🐚", "€🐚", "€🐚"},
	`\ud800`:        {"\xed\xa0\x80", "\xed\xa0\x80", "\xed\xa0\x80", "\xed\xa0\x80"},
	`a\cAb`:         {"a\x01b", "a", "a", `a\cAb`},
	`a\0b`:          {"a", "a\x00b", "a\x00b", "a\x00b"},
}

// Each row has what Backslash, Single and Double give.
var quotings = map[string][3]string{
	"":            {"''", "''", `""`},
	"a b,$c":      {`a\ b\,\$c`, `'a b,$c'`, `"a b,\$c"`},
	"it's":        {`it\'s`, `'it'\''s'`, `"it's"`},
	"'":           {`\'`, `\'`, `"'"`},
	"#é#":         {`\#é#`, "'#é#'", `"#é#"`},
	"~a~":         {`\~a~`, "'~a~'", `"~a~"`},
	"\n\x1b\xff'": {`$'\n\E\377\''`, `$'\n\E\377\''`, `$'\n\E\377\''`},
}

func TestDecode(t *testing.T) {
	for text, wants := range decodings {
		for dialect, want := range wants {
			if got, _ := escape.Decode(nil, text, escape.Dialect(dialect), true); string(got) != want {
				t.Errorf("%s in dialect %d: got %q, want %q", text, dialect, got, want)
			}
		}
	}
	if got, stop := escape.Decode(nil, `\u00e9\cx`, escape.Echo, false); string(got) != `\u00E9` || !stop {
		t.Errorf("in the C locale: got %q, %v", got, stop)
	}
}

func TestQuote(t *testing.T) {
	for s, want := range quotings {
		if got := [3]string{escape.Backslash(s, true), escape.Single(s, true), escape.Double(s, true)}; got != want {
			t.Errorf("%q: got %q, want %q", s, got, want)
		}
	}
	got := [4]string{escape.IfNeeded("a,é", true), escape.IfNeeded("é", false), escape.IfNeeded("a\tb", true), escape.Traced("a\tb", true)}
	if want := [4]string{"a,é", `$'\303\251'`, `$'a\tb'`, "'a\tb'"}; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTablesInBash(t *testing.T) {
	var cases []shelltest.Case
	for text, wants := range decodings {
		script := "x='" + text + `'; printf %s "${x@E}"; echo -ne "$x"; printf %b "$x"; printf "$x"`
		cases = append(cases, shelltest.Case{Name: text, Script: script, Stdout: strings.Join(wants[:], "")})
	}
	for _, want := range quotings {
		script := "x=" + want[1] + `; printf '%q %s ' "$x" "${x@Q}"; declare -p x`
		cases = append(cases, shelltest.Case{Name: want[1], Script: script, Stdout: want[0] + " " + want[1] + " declare -- x=" + want[2] + "\n"})
	}
	shelltest.Confirm(t, cases)
}

func FuzzDollarSingle(f *testing.F) {
	f.Add("a\\x{41\n\xff'\\c")
	f.Fuzz(func(t *testing.T, s string) {
		want, _, _ := strings.Cut(s, "\x00")
		quoted := escape.DollarSingle(s, true)
		if got, _ := escape.Decode(nil, quoted[2:len(quoted)-1], escape.ANSIC, true); string(got) != want {
			t.Errorf("%q came back as %q", s, got)
		}
		for dialect := range escape.PrintfFormat + 1 {
			escape.Decode(nil, s, dialect, true)
		}
	})
}
