package sorting_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/whelk-sh/whelk"
)

// One comparison here reads a huge line once for each of very many keys.
func TestDeadlineEndsOneComparison(t *testing.T) {
	sh, err := whelk.New(whelk.WithTimeout(300*time.Millisecond), whelk.WithFile("/f", "b\n"+strings.Repeat("a", 20<<20)+"\n"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = sh.Close() }()
	if _, err := sh.Run(t.Context(), "sort -c"+strings.Repeat(" -k2", 50_000)+" /f"); !errors.Is(err, whelk.ErrLimit) {
		t.Errorf("got %v, want the deadline", err)
	}
}
