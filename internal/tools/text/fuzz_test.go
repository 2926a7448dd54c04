package text_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/whelk-sh/whelk"
)

// FuzzArguments passes two words to each tool that parses a language of its
// own. A tool may refuse them or meet a limit, but nothing else may go wrong.
func FuzzArguments(f *testing.F) {
	for _, seed := range [][2]string{{"a-z", "[x*]"}, {"1,3-", "2.1b,3n"}, {"%05.1f", "1.5"}, {"[:", `\777`}, {"/a/+1", "{2}"}, {"l/2/3", "2,+4"}} {
		f.Add(seed[0], seed[1], "b 1\ta\n\n2K é\xff\fc")
	}
	const script = `printf %s "$3" >f
		tr -- "$1" "$2" <f; tr -cs -- "$1" <f; cut -f "$1" f; cut -c "$2" f; sort -k "$2" f; sort "$1" -g f; sort -V f
		seq -f "$1" 2; seq -- "$1" "$2" 3 | head; numfmt --format="$1" --from=auto --to=si -- "$2"; head "$1" f; tail -n "$2" f
		csplit f "$1" "$2"; split -n "$1" f; expand -t "$2" f; unexpand -t "$1" f; join -o "$1" f f; paste -d "$1" f f
		pr "$1" "$2" f; fmt -p "$1" f; fold "$1" f; column -t -s "$1" -W "$2" -c9 f; tac -rs "$1" f; tsort f
		envsubst "$1" <f; iconv -f "$1" -t "$2" f; dos2unix "$1" f`
	f.Fuzz(func(t *testing.T, first, second, input string) {
		if strings.Contains(first+second+input, "\x00") {
			t.Skip("no argument can hold a NUL")
		}
		sh, err := whelk.New(whelk.WithTimeout(time.Second), whelk.WithMemory(32<<20))
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = sh.Close() }()
		if _, err := sh.Run(t.Context(), script, whelk.Args("fuzz", first, second, input)); err != nil && !errors.Is(err, whelk.ErrLimit) {
			t.Fatal(err)
		}
	})
}
