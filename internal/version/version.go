// Package version orders names that hold version numbers, as sort -V and ls -v do.
package version

import (
	"bytes"
	"encoding/binary"
)

// Compare returns -1, 0 or 1. Runs of digits compare as numbers, so names that
// differ only in leading zeros are equal; callers break that tie by bytes.
func Compare(a, b string) int {
	var keyA, keyB [128]byte
	return bytes.Compare(AppendKey(keyA[:0], a), AppendKey(keyB[:0], b))
}

// MaxKeySize bounds what [AppendKey] appends for a name of that length.
func MaxKeySize(length int) int { return 4*length + 16 }

// AppendKey appends bytes that compare as the name does under [Compare].
func AppendKey(key []byte, name string) []byte {
	return appendRuns(appendRuns(append(key, rank(name)), stem(name)), name)
}

// rank puts the empty name, the two special directories and hidden files first.
func rank(name string) byte {
	switch {
	case name == "", name == ".", name == "..":
		return byte(len(name))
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

// By Debian's rules a tilde comes before the end of a run of text, then come
// letters, and then all else.
const (
	tilde = iota
	endOfText
	firstLetter
	firstOther = firstLetter + 52
)

// appendRuns encodes text and numbers in turn.
func appendRuns(key []byte, s string) []byte {
	const longNumber = 0xFF
	for i := 0; ; {
		for ; i < len(s) && !isDigit(s[i]); i++ {
			key = append(key, weight(s[i]))
		}
		for i < len(s) && s[i] == '0' {
			i++
		}
		start := i
		for i < len(s) && isDigit(s[i]) {
			i++
		}
		if key = append(key, endOfText, byte(min(i-start, longNumber))); i-start >= longNumber {
			key = binary.BigEndian.AppendUint64(key, uint64(i-start))
		}
		if key = append(key, s[start:i]...); i == len(s) {
			return append(key, endOfText)
		}
	}
}

func weight(b byte) byte {
	switch {
	case b == '~':
		return tilde
	case b > 'z':
		return firstOther + (b - 62)
	case b >= 'a':
		return firstLetter + 26 + (b - 'a')
	case b > 'Z':
		return firstOther + (b - 36)
	case b >= 'A':
		return firstLetter + (b - 'A')
	case b > '9':
		return firstOther + (b - 10)
	}
	return firstOther + b
}

func isDigit(b byte) bool  { return b-'0' < 10 }
func isLetter(b byte) bool { return (b|0x20)-'a' < 26 }
