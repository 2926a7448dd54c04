package printf

import (
	"math"
	"math/bits"
	"unicode/utf8"
)

// next takes an argument. Missing ones are empty.
func (j *job) next() (arg string) {
	if len(j.args) > 0 {
		arg, j.args = j.args[0], j.args[1:]
	}
	return arg
}

// character returns the code of the character in an argument such as 'c.
func (j *job) character(arg string) (code uint64, ok bool) {
	if arg == "" || arg[0] != '\'' && arg[0] != '"' {
		return 0, false
	}
	if len(arg) == 1 {
		return 0, !j.Coreutils
	}
	r, size := utf8.DecodeRuneInString(arg[1:])
	if size == 1 || !j.UTF8 {
		r, size = rune(arg[1]), 1
	}
	if rest := arg[1+size:]; j.Coreutils && rest != "" {
		j.warn("warning: " + rest + ": character(s) following character constant have been ignored")
	}
	return uint64(r), true
}

// parseInteger reads a prefix of s as strtoumax does with base 0, but keeps the sign apart.
func parseInteger(s string) (magnitude uint64, negative bool, n int, inRange bool) {
	i, negative := skipSign(s)
	base := uint64(10)
	if i < len(s) && s[i] == '0' {
		if base = 8; i+2 < len(s) && s[i+1]|' ' == 'x' && digitValue(s[i+2]) < 16 {
			base, i = 16, i+2
		}
	}
	inRange = true
	for ; i < len(s) && digitValue(s[i]) < base; i++ {
		high, low := bits.Mul64(magnitude, base)
		magnitude, n = low+digitValue(s[i]), i+1
		inRange = inRange && high == 0 && magnitude >= low
	}
	return magnitude, negative, n, inRange
}

func (j *job) signed() int64 {
	arg := j.next()
	if code, ok := j.character(arg); ok {
		return int64(code)
	}
	magnitude, negative, n, inRange := parseInteger(arg)
	limit := uint64(math.MaxInt64)
	if negative {
		limit++
	}
	if inRange = inRange && magnitude <= limit; !inRange {
		magnitude = limit
	}
	if j.verify(arg, n, inRange); negative {
		magnitude = -magnitude
	}
	return int64(magnitude)
}

func (j *job) unsigned() uint64 {
	arg := j.next()
	if code, ok := j.character(arg); ok {
		return code
	}
	magnitude, negative, n, inRange := parseInteger(arg)
	switch j.verify(arg, n, inRange); {
	case !inRange:
		return math.MaxUint64
	case negative:
		return -magnitude
	}
	return magnitude
}

func (j *job) real() Long {
	arg := j.next()
	if code, ok := j.character(arg); ok {
		return quotient(code, 1)
	}
	x, n, inRange := ParseLong(arg)
	j.verify(arg, n, inRange)
	return x
}

// verify complains unless all of arg, of which n bytes were read, was a number in range.
func (j *job) verify(arg string, n int, inRange bool) {
	switch {
	case n == len(arg) && inRange:
	case j.Coreutils && !inRange:
		j.fail(j.quote(arg) + ": Numerical result out of range")
	case j.Coreutils && n == 0:
		j.fail(j.quote(arg) + ": expected a numeric value")
	case j.Coreutils:
		j.fail(j.quote(arg) + ": value not completely converted")
	case n == len(arg):
		j.warn("warning: " + arg + ": Numerical result out of range")
	case len(arg) > 1 && arg[0] == '0' && arg[1]-'0' < 10:
		j.fail(arg + ": invalid octal number")
	case len(arg) > 1 && arg[:2] == "0x":
		j.fail(arg + ": invalid hex number")
	default:
		j.fail(arg + ": invalid number")
	}
}
