// Package gitpatch writes changes to files as a patch that git apply takes.
package gitpatch

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/ascii85"
	"fmt"
	"io/fs"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/linediff"
)

// File is a regular file or a symbolic link, whose data is its target. The nil File does not exist.
type File struct {
	Mode fs.FileMode
	Data []byte
}

// gitMode returns the mode as git knows it.
func (f *File) gitMode() string {
	switch {
	case f.Mode&fs.ModeSymlink != 0:
		return "120000"
	case f.Mode&0o100 != 0:
		return "100755"
	}
	return "100644"
}

func (f *File) data() []byte {
	if f == nil {
		return nil
	}
	return f.Data
}

// id returns the name of the file's blob, which git checks before it applies a binary patch.
func (f *File) id() []byte {
	if f == nil {
		return make([]byte, sha1.Size)
	}
	sum := sha1.New()
	sum.Write(fmt.Appendf(nil, "blob %d\x00", len(f.Data)))
	sum.Write(f.Data)
	return sum.Sum(nil)
}

// Writer writes a patch. Flush reports the first error. Methods charge the account, and unwind when it is stopped.
type Writer struct {
	*bufio.Writer
	Account *budget.Account
}

func (w Writer) printf(format string, args ...any) { _, _ = fmt.Fprintf(w, format, args...) }

// Note writes a line that git ignores.
func (w Writer) Note(name, text string) { w.printf("# %s: %s\n", quote(name), text) }

// Change writes what turns one file into another, if git can tell them apart.
func (w Writer) Change(name string, before, after *File) {
	both := before != nil && after != nil
	if both && before.Mode.Type() != after.Mode.Type() {
		w.Change(name, before, nil)
		w.Change(name, nil, after)
		return
	}
	same := bytes.Equal(before.data(), after.data())
	if before == after || both && same && before.gitMode() == after.gitMode() {
		return
	}
	from, to, mode := quote("a/"+name), quote("b/"+name), ""
	w.printf("diff --git %s %s\n", from, to)
	switch {
	case before == nil:
		from = "/dev/null"
		w.printf("new file mode %s\n", after.gitMode())
	case after == nil:
		to = "/dev/null"
		w.printf("deleted file mode %s\n", before.gitMode())
	case before.gitMode() != after.gitMode():
		w.printf("old mode %s\nnew mode %s\n", before.gitMode(), after.gitMode())
	default:
		mode = " " + after.gitMode()
	}
	switch {
	case same && both:
	case bytes.IndexByte(before.data(), 0) >= 0 || bytes.IndexByte(after.data(), 0) >= 0:
		w.printf("index %x..%x%s\nGIT binary patch\n", before.id(), after.id(), mode)
		w.literal(after.data())
		w.literal(before.data())
	default:
		if w.printf("index %.6x..%.6x%s\n", before.id(), after.id(), mode); !same {
			w.printf("--- %s\n+++ %s\n", delimited(from), delimited(to))
			w.hunks(before.data(), after.data())
		}
	}
}

// quote writes a name as a C string if it holds anything but printable ASCII.
func quote(name string) string {
	var quoted strings.Builder
	for _, b := range []byte(name) {
		switch {
		case b == '"' || b == '\\':
			quoted.Write([]byte{'\\', b})
		case b < ' ' || b > '~':
			fmt.Fprintf(&quoted, `\%03o`, b)
		default:
			quoted.WriteByte(b)
		}
	}
	if quoted.Len() == len(name) && !strings.HasSuffix(name, " ") {
		return name
	}
	return `"` + quoted.String() + `"`
}

// delimited ends a name that holds a blank with a tab, or the rest would be taken for a date.
func delimited(name string) string {
	if strings.Contains(name, " ") {
		return name + "\t"
	}
	return name
}

const contextLines = 3

func (w Writer) hunks(before, after []byte) {
	a, b := linediff.Split(w.Account, before), linediff.Split(w.Account, after)
	defer a.Release(w.Account)
	defer b.Release(w.Account)
	changes := linediff.Compare(w.Account, a, b, linediff.Options{Horizon: contextLines})
	defer linediff.Release(w.Account, changes)
	for len(changes) > 0 {
		n := 1
		for n < len(changes) && changes[n][0].Start-changes[n-1][0].End <= 2*contextLines {
			n++
		}
		first, last := changes[0], changes[n-1]
		above, below := min(contextLines, first[0].Start), min(contextLines, a.Len()-last[0].End)
		w.printf("@@ -%s +%s @@\n", span(first[0].Start-above, last[0].End+below), span(first[1].Start-above, last[1].End+below))
		line := first[0].Start - above
		for _, c := range changes[:n] {
			w.lines(' ', a, line, c[0].Start)
			w.lines('-', a, c[0].Start, c[0].End)
			w.lines('+', b, c[1].Start, c[1].End)
			line = c[0].End
		}
		w.lines(' ', a, line, line+below)
		changes = changes[n:]
	}
}

func span(start, end int) string {
	switch end - start {
	case 0:
		return fmt.Sprint(start, ",0")
	case 1:
		return fmt.Sprint(end)
	}
	return fmt.Sprint(start+1, ",", end-start)
}

func (w Writer) lines(mark byte, text *linediff.Text, from, to int) {
	for i := from; i < to; i++ {
		line := text.Line(i)
		_ = w.WriteByte(mark)
		if _, _ = w.Write(line); line[len(line)-1] != '\n' {
			w.printf("\n\\ No newline at end of file\n")
		}
	}
}

// literal writes a whole file, deflated and in git's base 85.
func (w Writer) literal(data []byte) {
	const (
		digits  = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"
		perLine = 52
	)
	w.Account.Must(len(data))
	defer w.Account.Release(len(data))
	var packed bytes.Buffer
	deflater, _ := zlib.NewWriterLevel(&packed, zlib.BestSpeed) // a valid level, and a buffer takes all
	_, _ = deflater.Write(data)
	_ = deflater.Close()
	w.printf("literal %d\n", len(data))
	for packed.Len() > 0 {
		w.Account.Check()
		var chunk [perLine]byte
		n, _ := packed.Read(chunk[:])
		line := append(w.AvailableBuffer(), digits[9+n]) // A to z count the bytes
		for i := 0; i < n; i += 4 {
			group := [5]byte{'!', '!', '!', '!', '!'}
			if [4]byte(chunk[i:]) != [4]byte{} { // which Ascii85 would shorten
				ascii85.Encode(group[:], chunk[i:i+4])
			}
			for _, digit := range group {
				line = append(line, digits[digit-'!'])
			}
		}
		_, _ = w.Write(append(line, '\n'))
	}
	w.printf("\n")
}
