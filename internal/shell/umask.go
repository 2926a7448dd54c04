package shell

import (
	"io/fs"
	"strconv"
	"strings"
)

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
