// Package snapshot is the stored form of a sandbox, which docs/sessions.md specifies.
//
// A snapshot is a [Table] of records, held in objects that are named by their
// SHA-256. The filesystem and the shell write and read the records of their
// kinds. Whatever a release has written, every later one must read: a change
// to any encoding takes a new version and a new golden file.
package snapshot

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math"
	"time"
)

const version = 1

var (
	// ErrDamaged matches the error for bytes that no release wrote.
	ErrDamaged = errors.New("the saved state is damaged")
	// ErrNewer matches the error for a later version of the format.
	ErrNewer = errors.New("the saved state is from a newer release of whelk")
)

// Damaged returns an error that matches [ErrDamaged].
func Damaged(cause string) error { return fmt.Errorf("%w: %s", ErrDamaged, cause) }

// Hash is the SHA-256 of an object.
type Hash = [sha256.Size]byte

// Encoder appends fields.
type Encoder []byte

// Begin starts a message that names its kind and version.
func Begin(magic string) Encoder { return binary.AppendUvarint([]byte(magic), version) }

// Seal ends a message with its checksum.
func (e Encoder) Seal() []byte {
	e.Hash(sha256.Sum256(e))
	return e
}

// Uint appends numbers.
func (e *Encoder) Uint(values ...uint64) {
	for _, v := range values {
		*e = binary.AppendUvarint(*e, v)
	}
}

// Bool appends a flag.
func (e *Encoder) Bool(on bool) {
	if on {
		e.Uint(1)
	} else {
		e.Uint(0)
	}
}

// String appends strings of any bytes.
func (e *Encoder) String(values ...string) {
	for _, s := range values {
		e.Uint(uint64(len(s)))
		*e = append(*e, s...)
	}
}

// Time appends times.
func (e *Encoder) Time(values ...time.Time) {
	for _, t := range values {
		*e = binary.AppendVarint(*e, t.Unix())
		e.Uint(uint64(t.Nanosecond()))
	}
}

// Hash appends a hash.
func (e *Encoder) Hash(h Hash) { *e = append(*e, h[:]...) }

// Decoder reads fields. After a fault it returns zeros, and [Decoder.End] the error.
type Decoder struct {
	rest []byte
	bad  bool
}

// Decode starts to read data.
func Decode(data []byte) *Decoder { return &Decoder{rest: data} }

// Resume reads what [Begin] wrote. The version is checked before anything that a later one may change.
func Resume(magic string, data []byte) (*Decoder, error) {
	rest, ok := bytes.CutPrefix(data, []byte(magic))
	d := Decode(rest)
	switch found := d.Uint(); {
	case !ok || found == 0:
		return nil, Damaged(fmt.Sprintf("it does not start with %q and a version", magic))
	case found > version:
		return nil, fmt.Errorf("%w: it has format %d, and this release reads up to %d", ErrNewer, found, version)
	}
	return d, nil
}

// Unseal is [Resume] for a message that [Encoder.Seal] ended.
func Unseal(magic string, data []byte) (*Decoder, error) {
	d, err := Resume(magic, data)
	if err != nil {
		return nil, err
	}
	if end := len(data) - sha256.Size; len(d.rest) < sha256.Size || sha256.Sum256(data[:end]) != Hash(data[end:]) {
		return nil, Damaged("its checksum is wrong, so it was changed or cut short")
	}
	d.rest = d.rest[:len(d.rest)-sha256.Size]
	return d, nil
}

// Require notes a fault unless ok.
func (d *Decoder) Require(ok bool) {
	if !ok {
		d.rest, d.bad = nil, true
	}
}

// End reports whether all was read without a fault.
func (d *Decoder) End() error {
	if d.bad || len(d.rest) > 0 {
		return Damaged("a record is malformed")
	}
	return nil
}

// Uint reads a number. It must be in its shortest form, so that equal keys have equal bytes.
func (d *Decoder) Uint() uint64 {
	v, n := binary.Uvarint(d.rest)
	if d.Require(n == 1 || n > 1 && d.rest[n-1] != 0); d.bad {
		return 0
	}
	d.rest = d.rest[n:]
	return v
}

// Upto reads a number that is at most limit.
func (d *Decoder) Upto(limit uint64) uint64 {
	v := d.Uint()
	if d.Require(v <= limit); d.bad {
		return 0
	}
	return v
}

// Count reads a number that fits an int on every platform.
func (d *Decoder) Count() int { return int(d.Upto(math.MaxInt32)) }

// Bool reads a flag.
func (d *Decoder) Bool() bool { return d.Upto(1) == 1 }

// List reads a length, and yields each index until there is a fault. Every item must take a byte or more.
func (d *Decoder) List() iter.Seq[int] {
	n := d.Count()
	return func(yield func(int) bool) {
		for i := 0; i < n && !d.bad && yield(i); i++ {
		}
	}
}

func (d *Decoder) take(n uint64) []byte {
	if d.Require(n <= uint64(len(d.rest))); d.bad {
		return nil
	}
	taken := d.rest[:n:n]
	d.rest = d.rest[n:]
	return taken
}

// Bytes reads a string without copying it.
func (d *Decoder) Bytes() []byte { return d.take(d.Uint()) }

// String reads a string.
func (d *Decoder) String() string { return string(d.Bytes()) }

// Text reads a string that holds no NUL.
func (d *Decoder) Text() string {
	b := d.Bytes()
	d.Require(bytes.IndexByte(b, 0) < 0)
	return string(b)
}

// Time reads a time, in UTC.
func (d *Decoder) Time() time.Time {
	zigzag := d.Uint()
	return time.Unix(int64(zigzag>>1)^-int64(zigzag&1), int64(d.Upto(1e9-1))).UTC()
}

// Hash reads a hash.
func (d *Decoder) Hash() (h Hash) {
	copy(h[:], d.take(sha256.Size))
	return h
}
