package shell

import (
	"io/fs"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
)

var resources = [...]struct {
	letter           byte
	name, unit, soft string
}{
	{'R', "real-time non-blocking time", "microseconds, ", "unlimited"},
	{'c', "core file size", "blocks, ", "0"},
	{'d', "data seg size", "kbytes, ", "unlimited"},
	{'e', "scheduling priority", "", "0"},
	{'f', "file size", "blocks, ", "unlimited"},
	{'i', "pending signals", "", "64"},
	{'l', "max locked memory", "kbytes, ", "8192"},
	{'m', "max memory size", "kbytes, ", "unlimited"},
	{'n', "open files", "", ""},
	{'p', "pipe size", "512 bytes, ", "8"},
	{'q', "POSIX message queues", "bytes, ", "819200"},
	{'r', "real-time priority", "", "0"},
	{'s', "stack size", "kbytes, ", "8192"},
	{'t', "cpu time", "seconds, ", "unlimited"},
	{'u', "max user processes", "", ""},
	{'v', "virtual memory", "kbytes, ", "unlimited"},
	{'x', "file locks", "", "unlimited"},
}

// builtinUlimit shows and records limits. Only the budget is enforced, so
// lowering one that a script could run into is noted as unsupported.
func builtinUlimit(sh *Shell, args []string) int {
	f, args, ok := sh.parseFlags(args, "SHaRcdefilmnpqrstuvx")
	if !ok {
		return 2
	}
	kinds := "SH"
	if f.has('S') != f.has('H') {
		kinds = kinds[statusOf(f.has('S')):][:1]
	}
	if f.on &^= letterBit('S') | letterBit('H'); f.on == 0 {
		f.on = letterBit('f')
	}
	for _, r := range resources {
		letter := string(r.letter)
		switch value := sh.ulimit(kinds[:1], r.letter, r.soft); {
		case !f.has(r.letter) && !f.has('a'):
		case len(args) > 0 && !f.has('a'):
			return sh.setUlimit(kinds, letter, args[0], r.name, sh.ulimit("H", r.letter, r.soft))
		case f.on == letterBit(r.letter):
			sh.print(value + "\n")
		default:
			unit := "(" + r.unit + "-" + letter + ")"
			sh.printf("%-20s %19s %s\n", r.name, unit, value)
		}
	}
	return 0
}

func (sh *Shell) ulimit(kind string, letter byte, fallback string) string {
	switch value, ok := sh.ulimits.value[kind+string(letter)]; {
	case ok:
		return value
	case letter == 'n':
		return strconv.Itoa(sh.rt.maxFDs)
	case letter == 'u':
		return strconv.Itoa(sh.p.Max(budget.Processes))
	case kind == "H" && (letter == 'c' || letter == 's'):
		return "unlimited"
	}
	return fallback
}

func (sh *Shell) setUlimit(kinds, letter, value, name, hard string) int {
	if value == "hard" {
		value = hard
	}
	n, err := strconv.ParseUint(value, 10, 64)
	if err != nil && value != "unlimited" {
		return sh.failf("%s: invalid number", value)
	}
	if ceiling, noCeiling := strconv.ParseUint(hard, 10, 64); noCeiling == nil && (err != nil || n > ceiling) {
		return sh.failf("%s: cannot modify limit: Operation not permitted", name)
	}
	if value != hard && strings.Contains("dfmntuv", letter) {
		sh.p.Sys.NoteUnsupported("enforcing ulimit -" + letter)
	}
	for _, kind := range kinds {
		editMap(sh, &sh.ulimits)[string(kind)+letter] = strings.Clone(value)
	}
	return 0
}

func builtinUmask(sh *Shell, args []string) int {
	f, args, ok := sh.parseFlags(args, "pS")
	if !ok {
		return 2
	}
	if len(args) > 0 {
		mask, fault := parseUmask(args[0], sh.p.Umask)
		if fault != "" {
			return sh.failf("%s", fault)
		}
		if sh.p.Umask = mask; !f.has('S') {
			return 0
		}
	}
	prefix := ""
	if f.has('p') {
		prefix = "umask "
	}
	if !f.has('S') {
		return sh.printf("%s%04o\n", prefix, uint32(sh.p.Umask))
	}
	if prefix != "" {
		prefix += "-S "
	}
	allowed := (fs.ModePerm &^ sh.p.Umask).String()
	return sh.print(prefix + strings.ReplaceAll("u="+allowed[1:4]+",g="+allowed[4:7]+",o="+allowed[7:], "-", "") + "\n")
}

// parseUmask takes bash's grammar, which is narrower than chmod's: one operator a clause, and only rwx.
func parseUmask(text string, mask fs.FileMode) (fs.FileMode, string) {
	if isDigits(text[:min(len(text), 1)]) {
		n, err := strconv.ParseUint(text, 8, 12)
		if err != nil {
			return 0, text + ": octal number out of range"
		}
		return fs.FileMode(n) & fs.ModePerm, ""
	}
	allowed := fs.ModePerm &^ mask
	for clause := range strings.SplitSeq(text, ",") {
		rest := strings.TrimLeft(clause, "ugoa")
		var who, bits fs.FileMode
		for _, c := range clause[:len(clause)-len(rest)] {
			who |= [...]fs.FileMode{0o700, 0o070, 0o007, 0o777}[strings.IndexRune("ugoa", c)]
		}
		if rest == "" || !strings.Contains("+-=", rest[:1]) {
			return 0, "`" + rest[:min(len(rest), 1)] + "': invalid symbolic mode operator"
		}
		for _, c := range rest[1:] {
			i := strings.IndexRune("xwr", c)
			if i < 0 {
				return 0, "`" + string(c) + "': invalid symbolic mode character"
			}
			bits |= 0o111 << i
		}
		if who == 0 {
			who = fs.ModePerm
		}
		if rest[0] == '=' {
			allowed &^= who
		}
		if rest[0] == '-' {
			allowed &^= who & bits
		} else {
			allowed |= who & bits
		}
	}
	return fs.ModePerm &^ allowed, ""
}
