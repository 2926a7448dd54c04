package files_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/whelk-sh/whelk"
)

// FuzzArguments covers the small languages in these tools' arguments and in
// LS_COLORS. Whatever they hold, only a limit may end the run.
func FuzzArguments(f *testing.F) {
	for _, seed := range []string{
		`stat --printf=%-9.3Y%Hd%N\x41%#a% f lf`, "dd if=f bs=2x1w cbs=3 conv=block,swab skip=1B seek=1",
		"truncate -s %1KB f", "chown 1:root f", "ls -lsR --color --block-size=kB --time-style=+%s", "ls -Cw9 -T3",
		"mktemp -p d aXXXb", "du -t-1K --time", "tree -lJ --du -P a|b/", "df --output=size,file .",
	} {
		f.Add(seed, `*.c=1:ln=target:di=\e`)
	}
	f.Fuzz(func(t *testing.T, words, colors string) {
		if strings.Contains(words+colors, "\x00") {
			t.Skip("arguments and variables hold no NUL")
		}
		sandbox, err := whelk.New(whelk.WithTimeout(time.Second), whelk.WithMemory(16<<20))
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = sandbox.Close() }()
		_, err = sandbox.Run(t.Context(), fixture+`"$@"`, whelk.Args("fuzz", strings.Split(words, " ")...), whelk.Env("LS_COLORS", colors))
		if err != nil && !errors.Is(err, whelk.ErrLimit) {
			t.Fatal(err)
		}
	})
}
