package shell

import (
	"path"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/datetime"
	"github.com/whelk-sh/whelk/internal/syntax"
	"github.com/whelk-sh/whelk/internal/tool"
)

// expandPrompt expands the backslash escapes of a prompt, and then its variables and substitutions.
func (sh *Shell) expandPrompt(prompt string) string {
	var out []byte
	for {
		sh.p.Check()
		before, rest, found := strings.Cut(prompt, `\`)
		if out = sh.appendString(out, before); !found || rest == "" {
			out = sh.appendString(out, prompt[len(before):])
			break
		}
		text, size := sh.promptEscape(rest)
		out, prompt = sh.appendString(out, text), rest[size:]
	}
	if !sh.opts[optPromptVars] {
		return tool.String(out)
	}
	return sh.expandText(tool.String(out))
}

// expandText expands text as if it stood in double quotes.
func (sh *Shell) expandText(text string) string {
	if !strings.ContainsAny(text, "$`\\") {
		return text
	}
	w, err := syntax.ParseQuoted(&sh.p.Account, text)
	if err != nil {
		return text
	}
	const expansionCost = 1024 // its tree, closures and frames
	sh.alloc(expansionCost * strings.Count(text, "$"))
	c := sh.compiler()
	compiled := c.quotedWord(w)
	cost := sh.descend(c.deepest)
	text = compiled.text(sh)
	sh.p.Stack -= cost
	return text
}

// promptEscape returns what the escape at the start of s stands for, and its length.
func (sh *Shell) promptEscape(s string) (string, int) {
	sys := sh.p.Sys
	if n, err := strconv.ParseUint(s[:min(3, len(s))], 8, 16); err == nil {
		return strings.Trim(string([]byte{byte(n)}), "\x00"), min(3, len(s))
	}
	if i := strings.IndexByte("dtT@A", s[0]); i >= 0 {
		return sh.formatNow([]string{"%a %b %d", "%H:%M:%S", "%I:%M:%S", "%I:%M %p", "%H:%M"}[i]), 1
	}
	if format, _, closed := strings.Cut(s, "}"); closed && strings.HasPrefix(s, "D{") {
		if format == "D{" {
			return sh.formatNow("%X"), 3
		}
		return sh.formatNow(format[2:]), len(format) + 1
	}
	host, _, _ := strings.Cut(sys.Hostname, ".")
	dir := sh.abbreviate(sh.pwd)
	inert := strings.NewReplacer(`\`, `\\`, "$", `\$`, "`", "\\`").Replace
	if !sh.opts[optPromptVars] {
		inert = strings.Clone
	}
	texts := []string{
		"\a", "\x1b", "\n", "\r", `\`, inert("$"), "", "", sys.User, host, sys.Hostname, inert(dir), inert(path.Base(dir)),
		inert(path.Base(sh.name)), "5.2", "5.2.15", strconv.Itoa(len(listed(sh.jobs))), "tty", "1", "0",
	}
	if i := strings.IndexByte(`aenr\$[]uhHwWsvVjl!#`, s[0]); i >= 0 {
		return texts[i], 1
	}
	return `\` + s[:1], 1
}

func (sh *Shell) formatNow(format string) string {
	zone, _ := sh.named("TZ")
	return string(datetime.Append(&sh.p.Account, nil, format, sh.p.Sys.Now().In(datetime.Zone(zone)), datetime.Libc))
}
