package tool

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// ErrOverflow is the error of a number that is too large.
var ErrOverflow = errors.New("Value too large for defined data type")

// ParseSize reads a count with one of GNU's suffixes: b (512), K or KiB (1024),
// KB (1000), and so on for M, G, T, P, E, Z and Y. A suffix alone means one.
// On [ErrOverflow] it returns [math.MaxInt64].
func ParseSize(text string) (int64, error) {
	text = strings.TrimPrefix(strings.TrimLeft(text, " \t"), "+")
	suffix := strings.TrimLeft(text, "0123456789")
	digits := text[:len(text)-len(suffix)]
	base, power := int64(1024), 0
	switch {
	case text == "":
		return 0, strconv.ErrSyntax
	case suffix == "":
	case suffix == "b":
		base, power = 512, 1
	default:
		power = 1 + max(strings.IndexByte("KMGTPEZY", suffix[0]), strings.IndexByte("km", suffix[0]))
		if suffix[1:] == "B" {
			base = 1000
		} else if suffix[1:] != "" && suffix[1:] != "iB" {
			power = 0
		}
		if power == 0 {
			return 0, strconv.ErrSyntax
		}
	}
	n := int64(1)
	if digits != "" {
		var err error
		if n, err = strconv.ParseInt(digits, 10, 64); err != nil {
			return math.MaxInt64, ErrOverflow
		}
	}
	for range power {
		if n > math.MaxInt64/base {
			return math.MaxInt64, ErrOverflow
		}
		n *= base
	}
	return n, nil
}
