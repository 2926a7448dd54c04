package shell

import (
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/vfs"
)

func isUnaryTest(op string) bool {
	return len(op) == 2 && op[0] == '-' && strings.IndexByte("abcdefghknoprstuvwxzGLNORS", op[1]) >= 0
}

func isNumericTest(op string) bool {
	switch op {
	case "-eq", "-ne", "-lt", "-le", "-gt", "-ge":
		return true
	}
	return false
}

func isBinaryTest(op string) bool {
	switch op {
	case "=", "==", "!=", "<", ">", "-nt", "-ot", "-ef":
		return true
	}
	return isNumericTest(op)
}

func compareNumbers(a int64, op string, b int64) bool {
	switch op {
	case "-eq":
		return a == b
	case "-ne":
		return a != b
	case "-lt":
		return a < b
	case "-le":
		return a <= b
	case "-gt":
		return a > b
	}
	return a >= b
}

func (sh *Shell) unaryTest(op, operand string) bool {
	switch op[1] {
	case 'n':
		return operand != ""
	case 'z':
		return operand == ""
	case 'o':
		o, ok := findOption(setOptions, operand)
		return ok && sh.opts[o]
	case 'v':
		return sh.isSet(operand, false)
	case 'R':
		sym := sh.symbols.find(operand)
		return sym != nil && sh.peek(sym).is(attrNameref) && sh.peek(sym).holds != holdsNothing
	case 't':
		fd, ok := parseInteger(operand)
		return ok && sh.p.FD(int(fd)).IsTerminal()
	case 'r':
		return sh.p.Access(operand, vfs.Read) == nil
	case 'w':
		return sh.p.Access(operand, vfs.Write) == nil
	case 'x':
		return sh.p.Access(operand, vfs.Execute) == nil
	case 'h', 'L':
		info, err := sh.p.Lstat(operand)
		return err == nil && info.Mode&fs.ModeSymlink != 0
	}
	info, err := sh.p.Stat(operand)
	return err == nil && sh.fileTest(op[1], &info)
}

func (sh *Shell) fileTest(letter byte, info *vfs.Info) bool {
	switch letter {
	case 'f':
		return info.Mode.IsRegular()
	case 's':
		return info.Size > 0
	case 'b':
		return info.Mode.Type() == fs.ModeDevice
	case 'O':
		return info.UID == sh.p.Sys.UID
	case 'G':
		return info.GID == sh.p.Sys.GID
	case 'N':
		return info.Mtime.After(info.Atime)
	}
	modes := [...]fs.FileMode{fs.ModeDir, fs.ModeCharDevice, fs.ModeNamedPipe, fs.ModeSocket, fs.ModeSetuid, fs.ModeSetgid, fs.ModeSticky}
	i := strings.IndexByte("dcpSugk", letter)
	return i < 0 || info.Mode&modes[i] != 0
}

func (sh *Shell) isSet(name string, expanded bool) bool {
	if n, err := strconv.Atoi(name); err == nil {
		return n >= 0 && n <= len(sh.params)
	}
	ref, ok := sh.parseArgument(name, expanded)
	if !ok {
		return false
	}
	if v, sub := sh.lookup(ref); sub.isAll() && v.is(attrAssoc) {
		_, ok = v.element(position{key: sub.raw})
	} else {
		_, ok = sh.fetch(ref)
	}
	return ok
}

// binaryTest does the tests that are not numeric.
func (sh *Shell) binaryTest(left, op, right string) bool {
	switch op {
	case "=", "==":
		return left == right
	case "!=":
		return left != right
	case "<":
		return left < right
	case ">":
		return left > right
	case "-ot":
		left, right = right, left
	}
	a, errA := sh.p.Stat(left)
	b, errB := sh.p.Stat(right)
	if op == "-ef" {
		return errA == nil && errB == nil && a.SameFile(b)
	}
	return errA == nil && (errB != nil || a.Mtime.After(b.Mtime))
}

// parseInteger reads a builtin's numeric argument.
func parseInteger(s string) (int64, bool) {
	if n, ok := parseDecimal(s); ok {
		return n, true
	}
	n, err := strconv.ParseInt(strings.TrimRight(strings.TrimLeft(s, " \t\n\v\f\r"), " \t"), 10, 64)
	return n, err == nil
}

func builtinBracket(sh *Shell, args []string) int {
	if len(args) == 0 || args[len(args)-1] != "]" {
		sh.failf("missing `]'")
		return 2
	}
	return builtinTest(sh, args[:len(args)-1])
}

func builtinTest(sh *Shell, args []string) int {
	t := tester{sh: sh}
	result := t.byCount(args)
	if t.fault != "" {
		sh.failf("%s", t.fault)
		return 2
	}
	return statusOf(result)
}

// tester evaluates the arguments of test.
type tester struct {
	sh    *Shell
	rest  []string
	fault string
	depth int
}

func (t *tester) fail(format string, operand ...any) bool {
	if t.fault == "" {
		t.fault = fmt.Sprintf(format, operand...)
	}
	t.rest = nil
	return false
}

// byCount applies POSIX's rules for up to four arguments, and the grammar beyond.
func (t *tester) byCount(args []string) bool {
	switch n := len(args); {
	case n <= 1:
		return n == 1 && args[0] != ""
	case n == 3 && isBinaryTest(args[1]):
		return t.binary(args)
	case n == 3 && args[1] == "-a":
		return args[0] != "" && args[2] != ""
	case n == 3 && args[1] == "-o":
		return args[0] != "" || args[2] != ""
	case n <= 4 && args[0] == "!":
		return !t.byCount(args[1:])
	case n == 2 && isUnaryTest(args[0]):
		return t.sh.unaryTest(args[0], args[1])
	case n == 2:
		return t.fail("%s: unary operator expected", args[0])
	case n <= 4 && args[0] == "(" && args[n-1] == ")":
		return t.byCount(args[1 : n-1])
	case n == 3:
		return t.fail("%s: binary operator expected", args[1])
	}
	t.rest = args
	result := t.or()
	if len(t.rest) > 0 && strings.HasPrefix(t.rest[0], "-") {
		return t.fail("syntax error: `%s' unexpected", t.rest[0])
	} else if len(t.rest) > 0 {
		return t.fail("too many arguments")
	}
	return result
}

func (t *tester) binary(args []string) bool {
	if !isNumericTest(args[1]) {
		return t.sh.binaryTest(args[0], args[1], args[2])
	}
	a, ok := parseInteger(args[0])
	if !ok {
		return t.fail("%s: integer expression expected", args[0])
	}
	b, ok := parseInteger(args[2])
	if !ok {
		return t.fail("%s: integer expression expected", args[2])
	}
	return compareNumbers(a, args[1], b)
}

func (t *tester) accept(token string) bool {
	ok := len(t.rest) > 0 && t.rest[0] == token
	if ok {
		t.rest = t.rest[1:]
	}
	return ok
}

func (t *tester) or() bool {
	result := t.and()
	for t.accept("-o") {
		result = t.and() || result
	}
	return result
}

func (t *tester) and() bool {
	result := t.term()
	for t.accept("-a") {
		result = t.term() && result
	}
	return result
}

func (t *tester) term() bool {
	negate := false
	for t.accept("!") {
		negate = !negate
	}
	args := t.rest
	switch {
	case len(args) == 0:
		return t.fail("argument expected")
	case t.accept("("):
		t.depth++
		t.sh.p.Within(budget.NestingDepth, t.depth)
		result := t.or()
		if t.depth--; !t.accept(")") {
			return t.fail("`)' expected")
		}
		return result != negate
	case len(args) >= 3 && isBinaryTest(args[1]):
		t.rest = args[3:]
		return t.binary(args) != negate
	case len(args) >= 2 && isUnaryTest(args[0]):
		t.rest = args[2:]
		return t.sh.unaryTest(args[0], args[1]) != negate
	}
	t.rest = args[1:]
	return (args[0] != "") != negate
}
