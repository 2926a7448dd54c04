package find_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/whelk-sh/whelk"
)

// survive runs a script on the arguments, and wants no error but a limit.
func survive(t *testing.T, script, input string, args ...string) {
	if strings.Contains(strings.Join(args, ""), "\x00") {
		t.Skip("arguments hold no NUL")
	}
	sandbox, err := whelk.New(whelk.WithTimeout(time.Second), whelk.WithMemory(16<<20))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = sandbox.Close() }()
	_, err = sandbox.Run(t.Context(), script, whelk.Args("fuzz", args...), whelk.Stdin(strings.NewReader(input)))
	if err != nil && !errors.Is(err, whelk.ErrLimit) {
		t.Fatal(err)
	}
}

func FuzzExpression(f *testing.F) {
	f.Add(`( -name a* -o ! -type d,l ) -size -2k -perm /u+w , -newermt now`)
	f.Add(`-mtime +1.5 -o -printf %-5p\101%T@%%\c -execdir echo {} + -fls x`)
	f.Fuzz(func(t *testing.T, words string) {
		survive(t, `mkdir d; touch d/a; ln -s d l; find . "$@"`, "", strings.Split(words, " ")...)
	})
}

func FuzzItems(f *testing.F) {
	f.Add("-L2 -s20", "a 'b c'\\\n\"d\" \ne")
	f.Add(`-d\x61 -I{} -P2 echo {}`, "banana")
	f.Fuzz(func(t *testing.T, flags, input string) { survive(t, `xargs "$@"`, input, strings.Split(flags, " ")...) })
}
