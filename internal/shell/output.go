package shell

import (
	"fmt"

	"github.com/whelk-sh/whelk/internal/tool"
)

// maxScratch is the largest buffer that a shell keeps between commands.
const maxScratch = 4096

// takeScratch lends an empty buffer. Give it back with keepScratch.
func (sh *Shell) takeScratch() []byte {
	b := sh.scratch[:0]
	if sh.scratch = nil; b == nil {
		b = make([]byte, 0, 64)
	}
	return b
}

func (sh *Shell) keepScratch(b []byte) {
	if cap(b) <= maxScratch {
		sh.scratch = b
	}
}

// grow returns b with room for n more bytes, counted against the current command.
func (sh *Shell) grow(b []byte, n int) []byte {
	if n <= cap(b)-len(b) {
		return b
	}
	size := max(len(b)+n, min(2*cap(b), sh.rt.maxString), 64)
	if len(b) > 8<<20 {
		size = max(len(b)+n, min(len(b)+len(b)/4, sh.rt.maxString))
	}
	sh.allocString(size)
	if cap(b) > maxScratch { // only this function makes buffers so large
		sh.transient -= cap(b)
	}
	return append(make([]byte, 0, size), b...)
}

func (sh *Shell) appendString(b []byte, s string) []byte { return append(sh.grow(b, len(s)), s...) }

// write writes to standard output for a builtin and returns its status.
func (sh *Shell) write(b []byte) int {
	if len(b) == 0 {
		return 0
	}
	if _, err := sh.p.FD(1).Write(sh.p, b); err != nil {
		sh.p.Check()
		return sh.failf("write error: %v", err)
	}
	return 0
}

func (sh *Shell) print(s string) int { return sh.write(tool.Bytes(s)) }

func (sh *Shell) printf(format string, args ...any) int {
	return sh.write(fmt.Appendf(nil, format, args...))
}

func (sh *Shell) stderr(s string) {
	_, _ = sh.p.FD(2).Write(sh.p, tool.Bytes(s)) // nowhere left to complain
}
