// Package compress reads and writes gzip, bzip2, xz and zstd under a budget.
//
// Start with [Detect], [NewReader] and [NewWriter]. A window or dictionary is
// charged before it is allocated, whatever size a stream claims to need. Neither
// readers nor writers unwind: they return the error of a stopped process.
package compress

import (
	"bytes"
	"errors"
)

// Format is a kind of compressed stream.
type Format uint8

// The formats.
const (
	None Format = iota
	Gzip
	Bzip2
	XZ
	Zstd
	Deflate // bare, as in a zip file; never detected
	Plain   // not compressed, whatever it starts with; for a [Reader] only
)

// MagicSize is how many bytes [Detect] needs.
const MagicSize = 6

const xzMagic = "\xfd7zXZ\x00"

// Detect returns the format of a stream that starts with head.
func Detect(head []byte) Format {
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	switch {
	case starts("\x1f\x8b"):
		return Gzip
	case starts("BZh") && len(head) > 3 && '1' <= head[3] && head[3] <= '9':
		return Bzip2
	case starts(xzMagic):
		return XZ
	case starts("\x28\xb5\x2f\xfd"), len(head) > 3 && head[0]&0xf0 == 0x50 && string(head[1:4]) == "\x2a\x4d\x18":
		return Zstd
	}
	return None
}

// What can be wrong with a stream. Any other error is the source's or the budget's.
var (
	ErrFormat    = errors.New("not in the expected compressed format")
	ErrTruncated = errors.New("compressed data ends too soon")
	ErrCorrupt   = errors.New("compressed data is corrupt")
	ErrChecksum  = errors.New("compressed data fails its checksum")
	// ErrTrailing comes in place of [io.EOF], after all the data was read.
	ErrTrailing = errors.New("other data follows the compressed data")
	// ErrFilter is for xz's branch and delta filters.
	ErrFilter = errors.New("an xz filter other than LZMA2")
)
