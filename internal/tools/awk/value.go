package awk

import (
	"cmp"
	"math"
	"strings"
	"unsafe"
)

type kind uint8

const (
	kindUntyped kind = iota // never used; may still become an array
	kindNumber
	kindString
	kindInput // a string that counts as a number if it looks like one
	kindRegex
	kindMissing    // a field past the last
	kindUnassigned // both "" and 0
	kindArray
	// kindIndex is an integer that for-in has put in its variable. As in gawk, it
	// compares as a number once, and any use as text or comparison leaves a string.
	kindIndex
	kindDeleted // a hole in an array
)

// value is a scalar or an array in three words, so that it travels in
// registers. Strings never change.
type value struct {
	data unsafe.Pointer // a string's bytes, or an array
	n    float64        // a number, or the capacity of a growable string
	meta uint64         // the kind, the flags and a string's length
}

const (
	kindMask = 0xf
	// flagOwned marks a string that is a whole allocation. Any other may keep
	// more memory alive than its length.
	flagOwned = 1 << 4
	// flagGrowable marks an owned string with room behind it; see concat.
	flagGrowable = 1 << 5
	flagBool     = 1 << 6
	lengthShift  = 8

	plainNumber = uint64(kindNumber)
)

func number(n float64) value { return value{n: n, meta: plainNumber} }

func integer(n int) value { return number(float64(n)) }

func textOf(k kind, s string) value {
	if s == "" {
		return value{meta: uint64(k) | flagOwned}
	}
	return value{data: unsafe.Pointer(unsafe.StringData(s)), meta: uint64(len(s))<<lengthShift | uint64(k)}
}

func text(s string) value { return textOf(kindString, s) }

func input(s string) value { return textOf(kindInput, s) }

func ofKind(k kind) value { return value{meta: uint64(k)} }

func arrayValue(a *array) value { return value{data: unsafe.Pointer(a), meta: uint64(kindArray)} }

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func (v value) kind() kind { return kind(v.meta & kindMask) }

// isScalar is false for what must pass through asScalar.
func (v value) isScalar() bool { return v.kind()-1 < kindArray-1 }

// raw returns the bytes of a string, and "" for anything else.
func (v value) raw() string { return unsafe.String((*byte)(v.data), v.meta>>lengthShift) }

// array returns the array that v holds or may become, or nil.
func (v value) array() *array {
	if v.kind() != kindArray {
		return nil
	}
	return (*array)(v.data)
}

func (v value) isArray() bool { return v.kind() == kindArray && !v.array().tentative }

func (v value) number() float64 {
	if v.kind() == kindNumber {
		return v.n
	}
	return toNumber(v.raw())
}

// numeric returns v as a number, and whether it compares as one.
func (v value) numeric() (float64, bool) {
	switch v.kind() {
	case kindNumber:
		return v.n, true
	case kindInput:
		return wholeNumber(v.raw())
	case kindString, kindRegex, kindMissing:
		return 0, false
	}
	return 0, true
}

func (v value) isTrue() bool {
	if n, ok := v.numeric(); ok {
		return n != 0
	}
	return v.raw() != ""
}

// toInt truncates a number to a size that sums cannot overflow.
func toInt(n float64) int {
	const limit = math.MaxInt / 4
	if n > -limit && n < limit {
		return int(n)
	}
	if n > 0 {
		return limit
	}
	return -limit
}

func (v value) int() int { return toInt(v.number()) }

func (v value) typeName() string {
	switch v.kind() {
	case kindNumber:
		if v.meta&flagBool != 0 {
			return "number|bool"
		}
		return "number"
	case kindString, kindInput:
		if _, ok := v.numeric(); ok {
			return "strnum"
		}
		return "string"
	case kindRegex:
		return "regexp"
	case kindMissing, kindUnassigned:
		return "unassigned"
	}
	if v.isArray() {
		return "array"
	}
	return "untyped"
}

// string converts a scalar by CONVFMT.
func (m *machine) string(v value) string {
	if v.kind() != kindNumber {
		return v.raw()
	}
	return m.numberString(v.n)
}

func (m *machine) numberString(n float64) string {
	var buffer [32]byte
	return m.keep(m.appendNumber(buffer[:0], n, &m.conversionFormat)).raw()
}

// ordering is the outcome of a comparison. An operator is a set of them.
type ordering uint8

const (
	less ordering = 1 << iota
	equal
	greater
	unordered
)

func orderingsOf(operator string) ordering {
	switch operator {
	case "<":
		return less
	case "<=":
		return less | equal
	case "==":
		return equal
	case ">=":
		return greater | equal
	case ">":
		return greater
	}
	return less | greater | unordered
}

func orderNumbers(a, b float64) ordering {
	switch {
	case a < b:
		return less
	case a > b:
		return greater
	case a == b:
		return equal
	}
	return unordered
}

func (m *machine) order(a, b value) ordering {
	if x, ok := a.numeric(); ok {
		if y, ok := b.numeric(); ok {
			return orderNumbers(x, y)
		}
	}
	return m.orderStrings(m.string(a), m.string(b))
}

func (m *machine) orderStrings(a, b string) ordering { return less << (m.compareStrings(a, b) + 1) }

func (m *machine) compareStrings(a, b string) int {
	if m.ignoreCase {
		return cmp.Compare(m.lower(a), m.lower(b))
	}
	return strings.Compare(a, b)
}
