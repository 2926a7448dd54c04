package grep

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/whelk-sh/whelk/internal/regex"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

// ripgrep is one run of rg.
type ripgrep struct {
	criteria
	rgFormat
	rgInputs
	c       *tool.Call
	queue   queue
	re      *regex.Regexp
	invalid error // a flag's bad value

	paths   []string
	implied bool // no path was given

	mode                       printMode
	listMatching, countMatches bool
	stats, json                bool
	text, searchBinary         bool

	matched, troubled atomic.Bool
	printedAny        bool   // used in turn
	totals            totals // likewise
}

// totals is what --stats and --json report.
type totals struct {
	searches, withMatch, lines, matches, bytesSearched, bytesPrinted int64
	elapsed                                                          time.Duration
}

func (t *totals) add(file totals) {
	*t = totals{
		t.searches + file.searches, t.withMatch + file.withMatch, t.lines + file.lines, t.matches + file.matches,
		t.bytesSearched + file.bytesSearched, t.bytesPrinted + file.bytesPrinted, t.elapsed + file.elapsed,
	}
}

func runRipgrep(c *tool.Call) error {
	r := &ripgrep{c: c}
	err := r.run()
	if _, isExit := errors.AsType[tool.Exit](err); err == nil || isExit || c.Stdout.Err() != nil {
		return err
	}
	c.Stderrf("%s\n", osError(err)) // rg does not begin a message with its name
	return tool.Exit(2)
}

// osError words an error as Rust does.
func osError(err error) string {
	if errno, ok := errors.AsType[vfs.Errno](err); ok {
		return fmt.Sprintf("%v (os error %d)", err, int(errno))
	}
	return err.Error()
}

func (r *ripgrep) run() error {
	c := r.c
	began := c.Sys.Now()
	if err := r.parse(); err != nil {
		return err
	}
	types, err := readTypes(c)
	if err != nil {
		return err
	}
	if r.on("type-list") {
		types.list(c)
		return nil
	}
	r.readCriteria()
	r.readMode()
	listing := r.on("files")
	if !listing {
		if err := r.compile(); err != nil {
			return err
		}
	}
	if r.paths, r.implied = c.Args, len(c.Args) == 0; r.implied {
		if r.paths = []string{"."}; !listing && r.stdinHasData() {
			r.paths, r.implied = []string{"-"}, false
		}
	}
	r.readFormat()
	tree, err := newTree(r, types)
	if err != nil {
		return err
	}
	if err := r.readInputs(); err != nil {
		return err
	}
	r.queue.c, r.queue.crew = c, r
	if threads := r.number("threads", 0); threads > 0 {
		r.queue.threads = int(min(threads, int64(defaultThreads())))
	}
	if listing || r.mode == printNothing || r.preprocessor != "" || r.decompress {
		r.queue.threads = 1
	}
	if r.invalid != nil {
		return r.invalid
	}
	if r.maxCount == 0 && !listing {
		return tool.Exit(1)
	}
	if err := r.queue.run(tree.addPaths); err != nil {
		return err
	}
	if r.implied && !listing && !tree.found {
		r.complaint("No files were searched, which means ripgrep probably applied a filter you didn't expect.\n" +
			"Running with --no-ignore or --hidden searches more files.")()
	}
	if !listing && (!r.json || r.mode != printNothing) {
		r.printTotals(c.Sys.Now().Sub(began))
	}
	c.Status = exitStatus(r.matched.Load(), r.troubled.Load(), r.mode == printNothing)
	return nil
}

// stdinHasData reports whether standard input is a file or a pipe, which is
// then searched in place of the directory.
func (r *ripgrep) stdinHasData() bool {
	stdin := r.c.FD(0)
	info, err := stdin.Stat()
	return err == nil && !stdin.IsTerminal() && !r.patternsFromStdin() && (info.Mode.IsRegular() || info.Mode&fs.ModeNamedPipe != 0)
}

func (r *ripgrep) patternsFromStdin() bool {
	for _, name := range r.c.Values("file") {
		if name == "-" {
			return true
		}
	}
	return false
}

func (r *ripgrep) readPatterns() ([]string, error) {
	c := r.c
	var fromFiles patternList
	for _, name := range c.Values("file") {
		if err := fromFiles.addFile(c, name); err != nil {
			return nil, err
		}
	}
	for i, text := range fromFiles.texts {
		fromFiles.texts[i] = strings.TrimSuffix(text, "\r")
	}
	patterns := c.Values("regexp")
	switch {
	case len(patterns) > 0 || fromFiles.given:
		return append(patterns, fromFiles.texts...), nil
	case len(c.Args) == 0:
		return nil, errors.New("error: The following required arguments were not provided:\n    <PATTERN>\n\nFor more information try --help")
	}
	patterns, c.Args = c.Args[:1], c.Args[1:]
	return patterns, nil
}

func (r *ripgrep) compile() error {
	patterns, err := r.readPatterns()
	if err != nil {
		return err
	}
	casing, extent := r.c.Last("ignore-case", "smart-case", "case-sensitive"), r.c.Last("word-regexp", "line-regexp")
	o := regex.Options{
		Syntax: regex.Rust, IgnoreCase: casing == "ignore-case", SmartCase: casing == "smart-case", Word: extent == "word-regexp",
		Bytes: r.on("no-unicode"), Multiline: true, Nul: r.terminator == 0, CRLF: r.on("crlf", "null-data"),
	}
	engine := r.choice("engine", "default", "default", "pcre2", "auto")
	switch r.c.Last("engine", "pcre2", "no-pcre2", "auto-hybrid-regex", "no-auto-hybrid-regex") {
	case "pcre2":
		engine = "pcre2"
	case "auto-hybrid-regex":
		engine = "auto"
	case "no-pcre2", "no-auto-hybrid-regex":
		engine = "default"
	}
	for i, text := range patterns {
		if r.on("fixed-strings") {
			r.c.Must(len(text))
			text = quoteMeta(text)
		}
		if extent == "line-regexp" {
			text = "^(?:" + text + ")$"
		}
		patterns[i] = text
	}
	if engine != "pcre2" {
		if err = r.compileAs(patterns, o); err == nil || engine == "default" {
			return withAdvice(err)
		}
	}
	if o.Syntax, o.Unicode = regex.Perl, !o.Bytes; o.Unicode {
		r.encoding = unicode.UTF8 // rg repairs the text, as PCRE takes only valid UTF-8
	}
	if err := r.compileAs(patterns, o); err != nil {
		return fmt.Errorf("PCRE2: error compiling pattern: %w", err)
	}
	return nil
}

// compileAs searches by lines unless the pattern needs, and may have, more.
func (r *ripgrep) compileAs(patterns []string, o regex.Options) (err error) {
	if r.on("multiline") {
		o.DotAll = r.on("multiline-dotall")
		if r.re, err = regex.CompileAny(&r.c.Account, patterns, o); err != nil {
			return err
		}
		if r.multiline = r.re.SeesLines() || o.Nul; r.multiline {
			return nil
		}
		r.re.Release()
	}
	o.Lines = true
	r.re, err = regex.CompileAny(&r.c.Account, patterns, o)
	return err
}

func quoteMeta(text string) string {
	var quoted strings.Builder
	for i := range len(text) {
		if strings.IndexByte(`\.+*?()|[]{}^$`, text[i]) >= 0 {
			quoted.WriteByte('\\')
		}
		quoted.WriteByte(text[i])
	}
	return quoted.String()
}

// withAdvice names the flag that would make a rejected pattern work.
func withAdvice(err error) error {
	switch {
	case errors.Is(err, regex.ErrTerminator):
		return errors.New(`the literal '"\n"' is not allowed in a regex` + "\n\nTo match across lines, add --multiline (-U).")
	case err != nil && strings.HasSuffix(err.Error(), "not supported"):
		return fmt.Errorf("%w\n\nFor look-around and back-references, add --pcre2 (-P).", err)
	}
	return err
}

// complaint returns what reports a failure after which the search goes on.
func (r *ripgrep) complaint(message string) func() {
	r.troubled.Store(true)
	return func() {
		if !r.on("no-messages") {
			r.c.Stderrf("%s\n", message)
		}
	}
}

func (r *ripgrep) printTotals(elapsed time.Duration) {
	t := &r.totals
	if r.json {
		r.c.Stdout.Put(appendSummary(nil, t, elapsed))
	} else if r.stats {
		r.c.Stdout.Printf("\n%d matches\n%d matched lines\n%d files contained matches\n%d files searched\n"+
			"%d bytes printed\n%d bytes searched\n%.6f seconds spent searching\n%.6f seconds\n",
			t.matches, t.lines, t.withMatch, t.searches, t.bytesPrinted, t.bytesSearched, t.elapsed.Seconds(), elapsed.Seconds())
	}
}
