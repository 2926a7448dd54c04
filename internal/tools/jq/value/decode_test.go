package value_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tools/jq/value"
)

// transcript decodes text in pieces of that size, up to the first fault.
func transcript(text string, size int, stream bool) string {
	h := value.NewHeap(budget.Unlimited())
	d := h.NewDecoder()
	d.Stream = stream
	var out strings.Builder
	for ended := false; ; {
		switch v, err := d.Next(); {
		case err != nil:
			return out.String() + err.Error()
		case v.Present():
			fmt.Fprintln(&out, h.JSON(v).Text())
		case ended:
			return out.String()
		default:
			n := min(size, len(text))
			ended = n == 0
			d.Feed(text[:n], ended)
			text = text[n:]
		}
	}
}

func FuzzPiecesDoNotMatter(f *testing.F) {
	for _, seed := range []string{`{"a\\":[1.50,-2e3,true],"é\u00e9\"":{}} 12 "x"`, "[1,\n nul]", `"a` + "\n" + `b"`, `1,2`, "\xEF\xBB\xBF[1]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, stream := range []bool{false, true} {
			whole := transcript(text, len(text), stream)
			for size := 1; size <= 3; size++ {
				if got := transcript(text, size, stream); got != whole {
					t.Errorf("in pieces of %d: %q, but whole: %q", size, got, whole)
				}
			}
		}
		// Go accepts a lone high surrogate, and jq does not.
		if got := transcript(text, len(text), false); json.Valid([]byte(text)) && !json.Valid([]byte(got)) && !strings.Contains(got, "surrogate") {
			t.Errorf("valid JSON became %q", got)
		}
	})
}
