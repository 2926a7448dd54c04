package filemode

import (
	"io/fs"
	"strconv"
	"strings"
)

// Change is a mode as chmod takes it: octal, or symbolic like "u+x,go-w".
// The zero value changes nothing.
type Change struct {
	// text is read again by each Apply, which costs as little as a list of
	// steps would and takes no memory that a script could control.
	text string
}

// Parse reads a change, and reports whether it is valid.
func Parse(text string) (Change, bool) {
	if !eachStep(text, func(step) {}) {
		return Change{}, false
	}
	return Change{text}, true
}

// Apply returns mode after the change. The type in mode is kept, and matters:
// X applies to every directory, and one keeps its set-ID bits unless the change
// names them. The umask limits the clauses that name no class.
func (c Change) Apply(mode, umask fs.FileMode) fs.FileMode {
	bits := Bits(mode)
	eachStep(c.text, func(s step) { bits = s.apply(bits, Bits(umask), mode.IsDir()) })
	return mode&^All | FromBits(bits)
}

// step is one operator and its operand.
type step struct {
	operator     byte
	classes      uint32 // the bits that it may change; 0 if no class was named
	bits         uint32
	copies       bool // bits is the class to copy from
	searchable   bool // X
	clearsSetIDs bool // also on a directory
}

func eachStep(text string, use func(step)) bool {
	if startsWithDigit(text) {
		bits, ok := parseOctal(text)
		use(step{operator: '=', classes: allBits, bits: bits, clearsSetIDs: len(text) > 4})
		return ok
	}
	for clause := range strings.SplitSeq(text, ",") {
		classes, rest := readLetters(clause, "ugoa", setuid|0o700, setgid|0o070, sticky|0o007, allBits)
		for more := true; more; more = rest != "" {
			s := step{classes: classes}
			var ok bool
			if rest, ok = s.read(rest); !ok {
				return false
			}
			use(s)
		}
	}
	return true
}

func (s *step) read(text string) (rest string, ok bool) {
	if text == "" || strings.IndexByte("+-=", text[0]) < 0 {
		return "", false
	}
	s.operator, text = text[0], text[1:]
	switch {
	case startsWithDigit(text):
		s.bits, ok = parseOctal(text)
		ok = ok && s.classes == 0
		s.classes, s.clearsSetIDs = allBits, true
		return "", ok
	case text != "" && strings.IndexByte("ugo", text[0]) >= 0:
		s.bits, _ = readLetters(text[:1], "ugo", 0o700, 0o070, 0o007)
		s.copies = true
		return text[1:], true
	}
	s.bits, rest = readLetters(text, "rwxXst", 0o444, 0o222, 0o111, 0, setuid|setgid, sticky)
	s.searchable = strings.Contains(text[:len(text)-len(rest)], "X")
	return rest, true
}

// readLetters unites the values of the letters that text starts with.
func readLetters(text, letters string, values ...uint32) (bits uint32, rest string) {
	for ; text != ""; text = text[1:] {
		i := strings.IndexByte(letters, text[0])
		if i < 0 {
			break
		}
		bits |= values[i]
	}
	return bits, text
}

func startsWithDigit(text string) bool { return text != "" && '0' <= text[0] && text[0] <= '9' }

func parseOctal(text string) (uint32, bool) {
	bits, err := strconv.ParseUint(text, 8, 12)
	return uint32(bits), err == nil
}

func (s step) apply(old, umask uint32, isDir bool) uint32 {
	bits := s.bits
	if s.copies {
		bits &= old
		bits = (bits | bits>>3 | bits>>6) & 7 * 0o111
	}
	if s.searchable && (isDir || old&0o111 != 0) {
		bits |= 0o111
	}
	classes := s.classes
	if classes == 0 {
		classes, bits = allBits, bits&^umask
	}
	bits &= classes
	switch s.operator {
	case '+':
		return old | bits
	case '-':
		return old &^ bits
	}
	if isDir && !s.clearsSetIDs {
		classes &^= setuid | setgid
	}
	return old&^classes | bits
}
