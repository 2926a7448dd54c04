// Package value is jq's data model, with its JSON reader and writer.
//
// A [Value] never changes as far as its holder can tell. Whatever allocates is
// a method of [Heap], which charges the budget. A heap and its values serve one
// goroutine, though scalars may be shared.
package value

import (
	"math"
	"unsafe"
)

// Kind is the type of a value. Kinds are declared in jq's sort order.
type Kind uint8

// The kinds. Absent is that of the zero Value, which is no value at all.
const (
	Absent Kind = iota
	KindNull
	KindFalse
	KindTrue
	KindNumber
	KindString
	KindArray
	KindObject
)

// String returns the name that jq's type gives.
func (k Kind) String() string {
	return [...]string{"<invalid>", "null", "boolean", "boolean", "number", "string", "array", "object"}[k]
}

// MaxDepth is how deep jq follows nested values.
const MaxDepth = 10_000

// Value is a JSON value in two words, so that scalars need no box. Comparing
// two with == asks whether they are the very same value.
type Value struct {
	// pointer is floatTag, the bytes of a string or of a number's literal, or
	// a container.
	pointer unsafe.Pointer
	// bits is a float, or else the kind in the low byte under the text's length.
	bits uint64
}

var floatTag byte

// Null returns null.
func Null() Value { return Value{bits: uint64(KindNull)} }

// Bool returns true or false.
func Bool(b bool) Value {
	if b {
		return Value{bits: uint64(KindTrue)}
	}
	return Value{bits: uint64(KindFalse)}
}

// Float returns a number.
func Float(f float64) Value { return Value{unsafe.Pointer(&floatTag), math.Float64bits(f)} }

// Int returns a number.
func Int(n int) Value { return Float(float64(n)) }

// String returns a string that shares s, which must be valid UTF-8 and already
// paid for. [Heap.String] takes any other.
func String(s string) Value { return textual(KindString, s) }

// Literal returns a number that is written as text, which must be valid JSON.
func Literal(text string) Value { return textual(KindNumber, text) }

func textual(kind Kind, s string) Value {
	return Value{unsafe.Pointer(unsafe.StringData(s)), uint64(len(s))<<8 | uint64(kind)}
}

// IsFloat reports whether v is a number that keeps no literal.
func (v Value) IsFloat() bool { return v.pointer == unsafe.Pointer(&floatTag) }

// Kind returns the type of v.
func (v Value) Kind() Kind {
	if v.IsFloat() {
		return KindNumber
	}
	return Kind(v.bits)
}

// Present reports whether v is a value at all.
func (v Value) Present() bool { return v != Value{} }

// IsNull reports whether v is null.
func (v Value) IsNull() bool { return v == Null() }

// IsNumber reports whether v is a number.
func (v Value) IsNumber() bool { return v.Kind() == KindNumber }

// IsString reports whether v is a string.
func (v Value) IsString() bool { return v.Kind() == KindString }

// IsArray reports whether v is an array.
func (v Value) IsArray() bool { return v.Kind() == KindArray }

// IsObject reports whether v is an object.
func (v Value) IsObject() bool { return v.Kind() == KindObject }

// IsContainer reports whether v is an array or an object.
func (v Value) IsContainer() bool { return v.Kind() >= KindArray }

// Truthy reports whether v is neither false nor null.
func (v Value) Truthy() bool { return v.Kind() > KindFalse }

// Text returns the content of a string.
func (v Value) Text() string { return unsafe.String((*byte)(v.pointer), v.bits>>8) }

// Float returns the value of a number.
func (v Value) Float() float64 {
	if v.IsFloat() {
		return math.Float64frombits(v.bits)
	}
	return v.literalFloat()
}

// Or returns v, or fallback if v is absent.
func (v Value) Or(fallback Value) Value {
	if v.Present() {
		return v
	}
	return fallback
}
