package escape_test

import (
	"testing"

	"github.com/whelk-sh/whelk/internal/escape"
)

func TestVisibleLines(t *testing.T) {
	const want = "+\tpayload\\r\\x1b[2K\n+é \\u202e\\xff\n"
	if got := escape.VisibleLines("+\tpayload\r\x1b[2K\n+é \u202e\xff\n"); got != want {
		t.Errorf("got %q", got)
	}
}
