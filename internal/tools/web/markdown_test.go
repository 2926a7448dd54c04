package web_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/internal/shelltest"
)

func TestMarkdown(t *testing.T) {
	shelltest.Run(t, []shelltest.Case{
		{Name: "page", Script: `echo '<title>t</title><h1>A &amp; B</h1><script>x<y</script><p><b>bold</b> <a href="/l">link</a> <code>a&lt;b</code><ul><li>one<li><s>two</s></ul>' | html-to-markdown`,
			Stdout: "# A & B\n\n**bold** [link](/l) `a<b`\n\n- one\n- ~~two~~\n"},
		{Name: "flags", Script: `echo '<h1>Hi</h1><ul><li><a href=x>y</a></ul><hr>' | html-to-markdown -b + --heading-style setext --domain https://example.test`,
			Stdout: "Hi\n===\n\n+ [y](https://example.test/x)\n\n---\n"},
		{Name: "code", Script: `printf '<pre><code class=language-go>a\n  b</code></pre>' | html-to-markdown`, Stdout: "```go\na\n  b\n```\n"},
		{Name: "table", Script: `echo '<table><tr><th>a<th>b<tr><td>1<td>2</table>' | html-to-markdown`, Stdout: "| a | b |\n|---|---|\n| 1 | 2 |\n"},
		{Name: "BOM and CRLF", Script: `printf '\xef\xbb\xbf<p>a\r\nb</p>\r\n' | html-to-markdown`, Stdout: "a b\n"},
		{Name: "long text in a list", Script: `{ echo '<ul><li><b>'; yes a | head -n 40000; echo '</b></ul>'; } | html-to-markdown | tr -s 'a ' _`, Stdout: "-_**_**\n"},
		{Name: "missing file", Script: `html-to-markdown nope`, Stderr: "html-to-markdown: nope: No such file or directory\n", Status: 1},
		{Name: "deep", Script: `yes '<div>' | head -n 9999 | html-to-markdown`, Stderr: "html-to-markdown: -: elements are nested too deeply\n", Status: 1},
	})
}

func TestMarkdownChargesForWhatMultiplies(t *testing.T) {
	for _, page := range []string{
		`yes '<p>x'`,
		`echo '<pre>'; yes '' | head -n 1000000`,
		`yes '<ol start=999999999999999999><li>' | head -n 20; echo '<pre>'; yes | head -n 2000`,
		`echo '<table>'; yes '<tr><td colspan=999999999 rowspan=999999999>x' | head -n 500`,
		`yes '<blockquote>' | head -n 400; echo '<pre>'; yes | head -n 100000`,
	} {
		sandbox, err := whelk.New(whelk.WithMemory(16 << 20))
		if err != nil {
			t.Fatal(err)
		}
		if res, _ := sandbox.Run(t.Context(), "{ "+page+"; } | html-to-markdown"); res.Limit != "memory" {
			t.Errorf("%s: the limit is %q, want memory", page, res.Limit)
		}
	}
}

func TestMarkdownStopsAtTheDeadline(t *testing.T) {
	sandbox, err := whelk.New(whelk.WithFile("f", strings.Repeat("[", 3<<20)), whelk.WithTimeout(300*time.Millisecond))
	if err != nil {
		t.Fatal(err)
	}
	if res, _ := sandbox.Run(t.Context(), "html-to-markdown f"); res.Duration > 20*time.Second {
		t.Errorf("it ran for %v", res.Duration)
	}
}

// FuzzWeb feeds the parsers of pages, URL globs, form fields, cookie files and -w. No URL is allowed.
func FuzzWeb(f *testing.F) {
	for _, seed := range []string{"<table><td rowspan=2><b><p>", "{a,b}[1-3:2][a-c]", `a=@"f\";type=x`, "%{json}%header{a}%{\\", "a\tTRUE\t/\tFALSE\t0\tk\tv"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		sandbox, err := whelk.New(whelk.WithFile("f", text), whelk.WithTimeout(time.Second))
		if err != nil {
			t.Fatal(err)
		}
		_, err = sandbox.Run(t.Context(), `x=$(<f); html-to-markdown f; curl -b f -w "$x" -o "$x" --url "$x"; curl -F "$x" a.test; wget -i f`)
		if errors.Is(err, whelk.ErrInternal) {
			t.Fatal(err)
		}
	})
}
