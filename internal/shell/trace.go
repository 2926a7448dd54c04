package shell

import (
	"path"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/datetime"
	"github.com/whelk-sh/whelk/internal/escape"
	"github.com/whelk-sh/whelk/internal/syntax"
	"github.com/whelk-sh/whelk/internal/tool"
)

// trace writes a line for set -x.
func (sh *Shell) trace(line string) {
	prefix, _ := sh.named("PS4")
	status, substituted := sh.status, sh.substituted
	sh.opts[optXTrace] = false
	sh.try(func(sh *Shell) { prefix = sh.expandPrompt(prefix) })
	sh.opts[optXTrace], sh.status, sh.substituted = true, status, substituted
	if prefix != "" {
		prefix = strings.Repeat(prefix[:sh.offset(prefix, 1)], sh.substitutions+sh.evaluations) + prefix
	}
	out := sh.p.FD(2)
	if value, ok := sh.named("BASH_XTRACEFD"); ok {
		if fd, err := strconv.Atoi(value); err == nil && sh.p.FD(fd) != nil {
			out = sh.p.FD(fd)
		}
	}
	sh.alloc(len(prefix) + len(line))
	_, _ = out.Write(sh.p, tool.Bytes(prefix+line+"\n")) // a trace is no reason to fail
}

func (sh *Shell) traceCommand(argv []string) {
	quoted := sh.each(listOperand(argv, false), func(arg string) string { return sh.quote(escape.Traced, arg) })
	for i, arg := range argv {
		if _, isArray := sh.arrayArgument(argv[i:]); isArray {
			quoted.list[i] = strings.TrimRight(arg, "+=")
		}
	}
	sh.trace(sh.flatten(quoted))
}

func (sh *Shell) traceArray(head string, items []item) {
	words := make([]string, len(items))
	for i, it := range items {
		if words[i] = sh.quote(escape.Single, it.value); it.keyed {
			words[i] = "[" + sh.quote(escape.Single, it.key) + "]=" + words[i]
		}
	}
	sh.trace(head + "=(" + sh.join(words, false) + ")")
}

func (sh *Shell) traceAssignment(head, value string) {
	if value != "" {
		value = sh.quote(escape.Traced, value)
	}
	sh.trace(head + value)
}

// expandPrompt expands the backslash escapes of a prompt, and then its variables and substitutions.
func (sh *Shell) expandPrompt(prompt string) string {
	var out []byte
	for {
		before, rest, found := strings.Cut(prompt, `\`)
		if out = sh.appendString(out, before); !found || rest == "" {
			out = sh.appendString(out, prompt[len(before):])
			break
		}
		text, size := sh.promptEscape(rest)
		out, prompt = sh.appendString(out, text), rest[size:]
	}
	if prompt = tool.String(out); !strings.ContainsAny(prompt, "$`\\") {
		return prompt
	}
	w, err := syntax.ParseQuoted(&sh.p.Account, prompt)
	if err != nil {
		return prompt
	}
	c := sh.compiler()
	compiled := c.quotedWord(w)
	cost := sh.descend(c.deepest)
	prompt = compiled.text(sh)
	sh.p.Stack -= cost
	return prompt
}

// promptEscape returns what the escape at the start of s stands for, and its length.
func (sh *Shell) promptEscape(s string) (string, int) {
	sys := sh.p.Sys
	if n, err := strconv.ParseUint(s[:min(3, len(s))], 8, 16); err == nil && len(s) >= 3 {
		return strings.Trim(string([]byte{byte(n)}), "\x00"), 3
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
	texts := []string{
		"\a", "\x1b", "\n", "\r", `\`, `\$`, "", "", sys.User, host, sys.Hostname, inert(dir), inert(path.Base(dir)),
		inert(path.Base(sh.name)), "5.2", "5.2.15", strconv.Itoa(len(listed(sh.jobs))), "tty", "1", "1",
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
