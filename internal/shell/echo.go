package shell

import (
	"bytes"
	"strings"

	"github.com/whelk-sh/whelk/internal/escape"
	"github.com/whelk-sh/whelk/internal/printf"
	"github.com/whelk-sh/whelk/internal/tool"
)

func builtinEcho(sh *Shell, args []string) int {
	newline, escapes := true, sh.opts[optXPGEcho]
	takesOptions := !escapes || !sh.opts[optPosix]
	for ; takesOptions && len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], "neE") == ""; args = args[1:] {
		for _, letter := range args[0][1:] {
			if letter == 'n' {
				newline = false
			} else {
				escapes = letter == 'e'
			}
		}
	}
	out := sh.takeScratch()
	for i, arg := range args {
		if i > 0 {
			out = append(out, ' ')
		}
		if escapes {
			var stop bool
			if out, stop = escape.Decode(sh.grow(out, 2*len(arg)), arg, escape.Echo, sh.utf8()); stop {
				return sh.write(out)
			}
		} else if len(out)+len(arg) < tool.BlockSize {
			out = append(out, arg...)
		} else if sh.write(out) != 0 || sh.print(arg) != 0 {
			return 1
		} else {
			out = out[:0]
		}
	}
	if newline {
		out = append(out, '\n')
	}
	sh.keepScratch(out)
	return sh.write(out)
}

func builtinPrintf(sh *Shell, args []string) int {
	f, args, ok := sh.parseFlags(args, "v:")
	if !ok {
		return 2
	} else if len(args) == 0 {
		return sh.usage()
	}
	toVariable, name := f.has('v'), f.value('v')
	if toVariable && !isReference(name) {
		sh.failf("`%s': not a valid identifier", name)
		return 2
	}
	failed, charged := 0, 0
	printer := printf.Printer{
		Process: sh.p,
		UTF8:    sh.utf8(),
		Warn:    func(message string) { sh.failf("%s", message) },
		Assign:  func(name string, n int) { sh.setNumber(sh.intern(name), int64(n)) },
		Flush: func(out []byte) ([]byte, bool) {
			if !toVariable {
				failed = sh.write(out)
				return out[:0], failed == 0
			}
			if cap(out) > charged {
				sh.allocString(len(out))
				sh.alloc(cap(out) - len(out))
				sh.transient -= charged
				charged = cap(out)
			}
			return out, true
		},
	}
	out, status := printer.Append(sh.takeScratch(), args[0], args[1:])
	if toVariable {
		out, _, _ = bytes.Cut(out, []byte{0})
		sh.allocString(len(out))
		return max(status, statusOf(sh.setNamed(name, sh.finishString(out))))
	}
	sh.keepScratch(out)
	return max(status, failed, sh.write(out))
}
