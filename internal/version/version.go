// Package version orders names that hold version numbers, as sort -V and ls -v do.
package version

import (
	"cmp"
	"strings"
)

// Compare returns -1, 0 or 1. Runs of digits compare as numbers, so names that
// differ only in leading zeros are equal; callers break that tie by bytes.
func Compare(a, b string) int {
	if order := cmp.Compare(rank(a), rank(b)); order != 0 {
		return order
	}
	stemA, stemB := stem(a), stem(b)
	if order := compareRuns(stemA, stemB); order != 0 || len(stemA)+len(stemB) == len(a)+len(b) {
		return order
	}
	return compareRuns(a, b)
}

// rank puts the empty name, the two special directories and hidden files first.
func rank(name string) int {
	switch {
	case name == "", name == ".", name == "..":
		return len(name)
	case name[0] == '.':
		return 3
	}
	return 4
}

// stem drops the longest suffix that matches (\.[A-Za-z~][A-Za-z0-9~]*)*.
func stem(name string) string {
	end := len(name)
	for i := end - 1; i >= 0; i-- {
		switch b := name[i]; {
		case isLetter(b) || isDigit(b) || b == '~':
		case b == '.' && i+1 < end && !isDigit(name[i+1]):
			end = i
		default:
			return name[:end]
		}
	}
	return name[:end]
}

// compareRuns compares text and numbers in turn, by Debian's rules.
func compareRuns(a, b string) int {
	for a != "" || b != "" {
		for a != "" && !isDigit(a[0]) || b != "" && !isDigit(b[0]) {
			if order := cmp.Compare(weight(a), weight(b)); order != 0 {
				return order
			}
			a, b = a[1:], b[1:]
		}
		var numberA, numberB string
		numberA, a = cutNumber(a)
		numberB, b = cutNumber(b)
		if order := cmp.Or(cmp.Compare(len(numberA), len(numberB)), strings.Compare(numberA, numberB)); order != 0 {
			return order
		}
	}
	return 0
}

// weight orders first bytes: a tilde, the end, digits, letters, and the rest.
func weight(s string) int {
	switch {
	case s == "":
		return -1
	case s[0] == '~':
		return -2
	case isDigit(s[0]):
		return 0
	case isLetter(s[0]):
		return int(s[0])
	}
	return int(s[0]) + 256
}

func cutNumber(s string) (significant, rest string) {
	for s != "" && s[0] == '0' {
		s = s[1:]
	}
	n := 0
	for n < len(s) && isDigit(s[n]) {
		n++
	}
	return s[:n], s[n:]
}

func isDigit(b byte) bool  { return b-'0' < 10 }
func isLetter(b byte) bool { return (b|0x20)-'a' < 26 }
