// Package units writes sizes as GNU's tools do.
package units

import "strconv"

// DiskBlock is the block size of the filesystem that scripts believe they are on.
const DiskBlock = 4096

// VolumeType is the type of that filesystem, as df and find name it.
const VolumeType = "whelk"

// Ceil returns how many units hold n bytes.
func Ceil(n, unit int64) int64 { return n/unit + min(n%unit, 1) }

// Human writes n as "ls -h" does, rounding up: 1023, 1.0K, 9.9K, 10K.
// The base is 1024 or 1000.
func Human(n, base int64) string { return string(appendHuman(nil, n, base)) }

func appendHuman(b []byte, n, base int64) []byte {
	if n < base {
		return strconv.AppendInt(b, n, 10)
	}
	unit, power := base, 1
	for Ceil(n, unit) >= base {
		unit, power = unit*base, power+1
	}
	// Unsigned, because ten times a remainder of an exbibyte is past int64.
	if tenths := n/unit*10 + int64((uint64(n%unit)*10+uint64(unit)-1)/uint64(unit)); tenths < 100 {
		b = append(b, '0'+byte(tenths/10), '.', '0'+byte(tenths%10))
	} else {
		b = strconv.AppendInt(b, Ceil(n, unit), 10)
	}
	return append(b, Prefix(power, base))
}

// Prefix returns the letter for a power, from 1 to 6, of 1024 or 1000.
func Prefix(power int, base int64) byte {
	if power == 1 && base == 1000 {
		return 'k'
	}
	return "KMGTPE"[power-1]
}

// Scale is a way to write sizes, as --block-size chooses it.
type Scale struct {
	// Base, if not zero, makes sizes [Human].
	Base int64
	// Otherwise they are counts of Unit, rounded up and followed by Suffix.
	Unit   int64
	Suffix string
}

// Append appends n bytes, written in the scale, to b.
func (s Scale) Append(b []byte, n int64) []byte {
	if s.Base != 0 {
		return appendHuman(b, n, s.Base)
	}
	return append(strconv.AppendInt(b, Ceil(n, s.Unit), 10), s.Suffix...)
}

// Format returns n bytes written in the scale.
func (s Scale) Format(n int64) string { return string(s.Append(nil, n)) }
