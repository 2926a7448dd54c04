package shell

import (
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/escape"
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
