package filemode_test

import (
	"io/fs"
	"testing"

	"github.com/whelk-sh/whelk/internal/filemode"
)

func TestBitsRoundTrip(t *testing.T) {
	for bits := range uint32(0o10000) {
		if got := filemode.Bits(filemode.FromBits(bits)); got != bits {
			t.Fatalf("%o came back as %o", bits, got)
		}
	}
}

func TestApply(t *testing.T) {
	for _, row := range []struct {
		mode         fs.FileMode
		change, want string
	}{
		{0o644, "755", "-rwxr-xr-x"},
		{0o644, "7000", "---S--S--T"},
		{0o644, "+x", "-rwxr-xr-x"},
		{0o444, "+w", "-rw-r--r--"},
		{0o777, "=r", "-r--r--r--"},
		{0o640, "o=g,g=u-w+x", "-rw-r-xr--"},
		{0o644, "a+X", "-rw-r--r--"},
		{0o744, "a+X,u+s,+t", "-rwsr-xr-t"},
		{0o777, "-022", "-rwxr-xr-x"},
		{fs.ModeDir | 0o600, "a+X", "drwx--x--x"},
		{fs.ModeDir | fs.ModeSetgid, "755", "drwxr-sr-x"},
		{fs.ModeDir | fs.ModeSetgid, "00755", "drwxr-xr-x"},
		{fs.ModeDir | fs.ModeSetgid | 0o070, "g=", "d-----S---"},
	} {
		change, ok := filemode.Parse(row.change)
		if got := filemode.String(change.Apply(row.mode, 0o022)); !ok || got != row.want {
			t.Errorf("%s on %v: got %s (valid: %v), want %s", row.change, row.mode, got, ok, row.want)
		}
	}
}

func TestInvalid(t *testing.T) {
	for _, text := range []string{"", "8", "17777", "u", "u+x,", ",u+x", "u+q", "u=755", "u=gx", "644,u+x"} {
		if _, ok := filemode.Parse(text); ok {
			t.Errorf("%q was accepted", text)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"0644", "ug=rwX,o-t+u", "+111"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		change, _ := filemode.Parse(text)
		if got := change.Apply(fs.ModeDir|0o750, 0o022); got.Type() != fs.ModeDir {
			t.Errorf("%q changed the type: %v", text, got)
		}
	})
}
