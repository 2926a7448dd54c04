package regex_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/regex"
)

var (
	basic    = regex.Options{Syntax: regex.Basic}
	extended = regex.Options{Syntax: regex.Extended}
	awk      = regex.Options{Syntax: regex.Awk}
	emacs    = regex.Options{Syntax: regex.Emacs}
	perl     = regex.Options{Syntax: regex.Perl}
	rust     = regex.Options{Syntax: regex.Rust}
	onig     = regex.Options{Syntax: regex.Oniguruma}
)

const noMatch = "no match"

// describe gives the first match and its groups, with a dash for an unset one.
func describe(re *regex.Regexp, text string) string {
	match := re.Submatch([]byte(text), 0, nil)
	if match == nil {
		return noMatch
	}
	var parts []string
	for pair := range slices.Chunk(match, 2) {
		if pair[1] < 0 {
			parts = append(parts, "-")
		} else {
			parts = append(parts, text[pair[0]:pair[1]])
		}
	}
	return strings.Join(parts, "|")
}

func TestDialects(t *testing.T) {
	for _, c := range []struct {
		options             regex.Options
		pattern, text, want string
	}{
		{basic, `a\|ab\|abc`, "xabcd", "abc"},
		{basic, `*a+\(b\)\{2\}`, "*a+bb", "*a+bb|b"},
		{basic, `a^b$c`, "a^b$c", "a^b$c"},
		{basic, `\(^a\|b$\)`, "cab", "b|b"},
		{basic, `\(a*\)*b`, "aab", "aab|aa"},
		{basic, `\(a*\)*`, "b", "|"},
		{basic, `\(.\)\(.\)\2\1`, "xabbay", "abba|a|b"},
		{basic, `\<é\w*\>`, "café école", "école"},
		{basic, `[]\-a]*`, `]\_a`, `]\_a`},
		{basic, `a.c`, "a\xffc a\nc", "a\nc"},
		{basic, `[^x]`, "\xff", noMatch},
		{basic, "\xc3", "é", noMatch},
		{basic, "a\xff*", "a\xff\xff", "a\xff\xff"},
		{regex.Options{Bytes: true}, `^..[^x]$`, "é\xff", "é\xff"},
		{regex.Options{Bytes: true}, `[[:alpha:]]`, "é", noMatch},
		{regex.Options{IgnoreCase: true}, `\(é[a-c]\)\1`, "ÉAéa", "ÉAéa|ÉA"},
		{regex.Options{Multiline: true}, `^b.*`, "a\nbc\nd", "bc"},
		{regex.Options{Multiline: true}, "\\`b", "a\nb", noMatch},
		{regex.Options{Word: true}, `ab*`, "abbc ab", "ab"},
		{regex.Options{Whole: true}, `a\|ab`, "ab", "ab"},
		{extended, `(a|ab)(c|bcd)`, "abcd", "abcd|a|bcd"},
		{extended, `(.+){0,2}`, "abc", "abc|c"},
		{extended, `(a*){1,2}`, "aa", "aa|aa"},
		{extended, `(a)|b`, "b", "b|-"},
		{extended, `a{,2}b)`, "aaab)", "aab)"},
		{extended, `[[:upper:][:digit:]]+`, "aÄ1b", "Ä1"},
		{awk, `\y\101[\t\]]+\/`, "BA\t/ A]\t/", "A]\t/"},
		{awk, `+a{`, "+a{", "+a{"},
		{awk, `\303\251+`, "éé", "éé"},
		{emacs, `\(a\|b\)+{2}`, "ab{2}", "ab{2}|b"},
		{regex.Options{Syntax: regex.Fixed, IgnoreCase: true}, `A.*[`, "xa.*[", "a.*["},
		{perl, `a|ab`, "ab", "a"},
		{perl, `<.+?>`, "<a><b>", "<a>"},
		{perl, `a++a`, "aaa", noMatch},
		{perl, `(?>a|ab)c`, "abc", noMatch},
		{perl, `id=\K\d+`, "id=42", "42"},
		{perl, `(?<=\$|EUR )\d+(?!\d|%)`, "$10% EUR 7", "7"},
		{perl, `(?=(a+))a`, "aaa", "a|aaa"},
		{perl, `(?!(a)c)a`, "ab", "a|-"},
		{perl, `(?<q>['"]).*?\k<q>`, `"it's"`, `"it's"|"`},
		{perl, `(a|b\1)+`, "aba", "aba|ba"},
		{perl, `\((?:[^()]|(?R))*\)`, "((a)(b)", "(a)"},
		{perl, `^((.)(?1)\2|.?)$`, "abcba", "abcba|abcba|a"},
		{perl, `(<)?\w+(?(1)>|!)`, "<a! b", "a!|-"},
		{perl, `(?(?=\d)\d\d|[a-z])`, "1a", "a"},
		{perl, `(?|(a)|(b))\1`, "bb", "bb|b"},
		{perl, `"[^"]*"(*SKIP)(*F)|\w+`, `"a b" c`, "c"},
		{perl, `(?x) a \  b # c`, "a b", "a b"},
		{perl, `a(?i)b(?-i:c)\Q.*\E`, "aBc.*", "aBc.*"},
		{perl, `\w+`, "café", "caf"},
		{perl, `(*UCP)\w+`, "café", "café"},
		{perl, `\p{Greek}\P{L}\x{e9}\h\R`, "α1é \r\n", "α1é \r\n"},
		{perl, `a$`, "a\n", "a"},
		{perl, `a\z`, "a\n", noMatch},
		{perl, `(a*)*b`, "aab", "aab|"},
		{rust, `[a-z&&[^aeiou]]+`, "abcde", "bcd"},
		{rust, `[\w--\d]+`, "1é2", "é"},
		{rust, `(?U)a+`, "aa", "a"},
		{rust, `(?-u)\xff`, "\xff", "\xff"},
		{regex.Options{Syntax: regex.Rust, SmartCase: true}, `a\S`, "AB", "AB"},
		{regex.Options{Syntax: regex.Rust, SmartCase: true}, `aB`, "AB", noMatch},
		{onig, `(?<=a+)b\w`, "aabé", "bé"},
		{regex.Options{Syntax: regex.Oniguruma, NotEmpty: true}, `a*`, "baa", "aa"},
		{regex.Options{Syntax: regex.Oniguruma, Longest: true}, `a|ab`, "ab", "ab"},
		{regex.Options{Syntax: regex.Perl, Lines: true, Nul: true}, `(?m)^b$`, "a\nb\nc", "b"},
	} {
		re := compile(t, c.pattern, c.options)
		// The engines change as a pattern is used more.
		for use := range 300 {
			if got := describe(re, c.text); got != c.want || re.Match([]byte(c.text)) != (got != noMatch) {
				t.Errorf("%q on %q, use %d: got %q, want %q", c.pattern, c.text, use, got, c.want)
				break
			}
		}
	}
}

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		options       regex.Options
		pattern, want string
	}{
		{basic, `\(a`, `Unmatched ( or \(`},
		{basic, `a\)`, `Unmatched ) or \)`},
		{basic, `a\{1`, `Unmatched \{`},
		{basic, `a\{2,1\}`, `Invalid content of \{\}`},
		{basic, `[b-a]`, "Invalid range end"},
		{basic, `[[:word:]]`, "Invalid character class name"},
		{basic, `[a`, "Unmatched [, [^, [:, [., or [="},
		{basic, `\(a\)\|\1`, "Invalid back reference"},
		{basic, `a\`, "Trailing backslash"},
		{regex.Options{Sed: true}, `[:space:]`, "character class syntax is [[:space:]], not [:space:]"},
		{extended, `*a`, "Invalid preceding regular expression"},
		{extended, `((a{1000}){1000}){1000}`, "Regular expression too big"},
		{extended, `(){9999}{9999}{9999}`, "Regular expression too big"},
		{perl, `(?<=a+)b`, "lookbehind assertion is not fixed length"},
		{perl, `(a)\2`, "reference to non-existent subpattern"},
		{perl, `(*COMMIT)`, "the verb (*COMMIT) is not supported"},
		{onig, `(a`, "end pattern with unmatched parenthesis"},
		{rust, `é(`, "regex parse error:\n    é(\n     ^\nerror: unclosed group"},
	} {
		a := budget.Unlimited()
		if _, err := regex.Compile(a, c.pattern, c.options); err == nil || err.Error() != c.want || a.Held() != 0 {
			t.Errorf("%q: got %v holding %d bytes, want %q", c.pattern, err, a.Held(), c.want)
		}
	}
}

func TestGroupNames(t *testing.T) {
	if got := compile(t, `(?<y>a)(b)(?P<d>c)`, perl).GroupNames(); !slices.Equal(got, []string{"", "y", "", "d"}) {
		t.Errorf("got %q", got)
	}
}

// limited runs f under a ceiling of 16 MiB and a deadline.
func limited(timeout time.Duration, f func(a *budget.Account) error) error {
	b := &budget.Budget{Limits: budget.Default()}
	b.Limits[budget.Memory], b.Limits[budget.Timeout] = 16<<20, int64(timeout)
	run := b.Start(context.Background())
	err := run.Guard(func() error { return f(&run.Account) })
	return errors.Join(err, run.Finish())
}

// Each of these would pass the deadline if it took quadratic time or worse.
func TestHardInputs(t *testing.T) {
	as := strings.Repeat("a", 200_000)
	var counter strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&counter, "%b", i*7919)
	}
	for _, c := range []struct {
		options       regex.Options
		pattern, text string
		matches       int
		err           error
	}{
		{extended, `^(a+)+$`, as + "!", 0, nil},
		{extended, `((a|aa)*b|(a*)*c|a*)$`, as[:20_000], 1, nil},
		{extended, `[ab]|xyz`, as, len(as), nil},
		{regex.Options{IgnoreCase: true}, `a`, as, len(as), nil},
		{regex.Options{Syntax: regex.Perl, Lines: true}, `(?<=a)[a-z]aa`, as, len(as) / 3, nil},
		{extended, `1[01]{18}2`, counter.String(), 0, nil},
		{perl, `^(?=a)(a+)+[bc]?(?<!a)`, as[:5000], 0, nil},
		{perl, `^(a+)+\1[bc]`, as[:60] + "!b", 0, regex.ErrBacktrack},
		{perl, `(?R)`, "a", 0, budget.ErrLimit},
		{extended, strings.Repeat("(", 5000) + strings.Repeat(")", 5000), "", 0, budget.ErrLimit},
		{extended, "a" + strings.Repeat("*", 50_000), "", 0, budget.ErrLimit},
		{rust, strings.Repeat("[", 50_000), "", 0, budget.ErrLimit},
	} {
		matches := 0
		err := limited(3*time.Minute, func(a *budget.Account) error {
			re, err := regex.Compile(a, c.pattern, c.options)
			if err == nil {
				matches = len(findAll(re, []byte(c.text)))
			}
			return err
		})
		if !errors.Is(err, c.err) || matches != c.matches {
			t.Errorf("%.40q: got %d matches and %v, want %d and %v", c.pattern, matches, err, c.matches, c.err)
		}
	}
}

func TestCacheIsBounded(t *testing.T) {
	var cache regex.Cache
	err := limited(3*time.Minute, func(a *budget.Account) error {
		first, _ := cache.Compile(a, "^0*$", extended)
		if again, _ := cache.Compile(a, "^0*$", extended); again != first {
			t.Error("the pattern was compiled twice")
		}
		for i := range 20_000 {
			if re, err := cache.Compile(a, fmt.Sprintf("^(%d)+$", i), extended); err != nil || !re.Match(fmt.Append(nil, i)) {
				t.Fatalf("pattern %d: %v", i, err)
			}
		}
		if !first.Match([]byte("00")) {
			t.Error("an evicted pattern no longer matches")
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestCacheOutlivesItsAccount(t *testing.T) {
	var cache regex.Cache
	root := budget.Unlimited()
	for range 3 {
		var a budget.Account
		a.Open(root)
		if _, err := cache.Compile(&a, "a+b", extended); err != nil || a.Held() == 0 {
			t.Fatalf("got %v, holding %d bytes", err, a.Held())
		}
		if a.Close(); root.Budget().Used() != 0 {
			t.Fatalf("%d bytes are left charged", root.Budget().Used())
		}
	}
}

// FuzzCompile wants no crash, and the same answer from every engine.
func FuzzCompile(f *testing.F) {
	for i, pattern := range []string{`\(a*\)\1`, `(a|b)+[[:alpha:]]{2}`, `\y[\]a]`, `\(a\)?`, `a.`, `(?<=a)(?<n>b)\k<n>(?1)`, `[a&&[^b]]\pL`, `(?i)é*?\b`} {
		f.Add(pattern, "abbb é\n", uint8(i), uint8(i*37))
	}
	f.Fuzz(func(t *testing.T, pattern, text string, syntax, flags uint8) {
		o := regex.Options{
			Syntax: regex.Syntax(syntax % 8), IgnoreCase: flags&1 != 0, Bytes: flags&2 != 0, Multiline: flags&4 != 0,
			Lines: flags&8 != 0, Word: flags&16 != 0, Grep: flags&32 != 0,
		}
		err := limited(200*time.Millisecond, func(a *budget.Account) error {
			re, err := regex.Compile(a, pattern, o)
			if err != nil {
				return nil
			}
			start, _ := re.Find([]byte(text), 0)
			for range 260 {
				if match := re.Submatch([]byte(text), 0, nil); match == nil && start >= 0 || match != nil && match[0] != start {
					t.Fatalf("a match at %d became %v", start, match)
				}
			}
			return nil
		})
		if internal, ok := errors.AsType[*budget.InternalError](err); ok {
			t.Fatalf("%v\n%s", internal.Value, internal.Stack)
		}
	})
}
