// Package filemode converts between [fs.FileMode] and the ways that Unix
// writes a mode: octal bits, the string that ls prints, and chmod's changes.
package filemode

import "io/fs"

// All is every bit that chmod can set.
const All = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

const (
	setuid  = 0o4000
	setgid  = 0o2000
	sticky  = 0o1000
	allBits = 0o7777
)

// Bits returns the twelve permission bits of a mode, as chmod numbers them.
func Bits(mode fs.FileMode) uint32 {
	bits := uint32(mode.Perm())
	if mode&fs.ModeSetuid != 0 {
		bits |= setuid
	}
	if mode&fs.ModeSetgid != 0 {
		bits |= setgid
	}
	if mode&fs.ModeSticky != 0 {
		bits |= sticky
	}
	return bits
}

// FromBits is the inverse of [Bits]. It ignores higher bits.
func FromBits(bits uint32) fs.FileMode {
	mode := fs.FileMode(bits).Perm()
	if bits&setuid != 0 {
		mode |= fs.ModeSetuid
	}
	if bits&setgid != 0 {
		mode |= fs.ModeSetgid
	}
	if bits&sticky != 0 {
		mode |= fs.ModeSticky
	}
	return mode
}

// Kind is a type of file, in each of the ways that tools name it.
type Kind struct {
	Letter byte   // as find -type has it
	Bits   uint32 // in st_mode
	Name   string // as stat prints it
}

// KindOf returns the type of a file with that mode.
func KindOf(mode fs.FileMode) Kind {
	switch {
	case mode.IsRegular():
		return Kind{'f', 0o100000, "regular file"}
	case mode.IsDir():
		return Kind{'d', 0o040000, "directory"}
	case mode&fs.ModeSymlink != 0:
		return Kind{'l', 0o120000, "symbolic link"}
	case mode&fs.ModeNamedPipe != 0:
		return Kind{'p', 0o010000, "fifo"}
	case mode&fs.ModeSocket != 0:
		return Kind{'s', 0o140000, "socket"}
	case mode&fs.ModeCharDevice != 0:
		return Kind{'c', 0o020000, "character special file"}
	case mode&fs.ModeDevice != 0:
		return Kind{'b', 0o060000, "block special file"}
	}
	return Kind{'?', 0, "weird file"}
}

// String returns the mode as ls prints it, such as "drwxr-xr-x".
func String(mode fs.FileMode) string { return string(Append(make([]byte, 0, 10), mode)) }

// Append appends the [String] of a mode to b.
func Append(b []byte, mode fs.FileMode) []byte {
	letter := KindOf(mode).Letter
	if letter == 'f' {
		letter = '-'
	}
	b = append(b, letter)
	bits := Bits(mode)
	for class, executeLetters := range [...]string{"-xSs", "-xSs", "-xTt"} {
		rwx, special := bits>>(6-3*class), bits>>(11-class)&1
		b = append(b, "-r"[rwx>>2&1], "-w"[rwx>>1&1], executeLetters[special<<1|rwx&1])
	}
	return b
}
