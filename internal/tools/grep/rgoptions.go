package grep

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/escape"
	"github.com/whelk-sh/whelk/internal/tool"
)

// parse reads the flags of the configuration file, and then the command line.
func (r *ripgrep) parse() error {
	c := r.c
	args := c.Args
	if path := c.Getenv("RIPGREP_CONFIG_PATH"); path != "" && !slices.Contains(args, "--no-config") {
		data, err := c.ReadFile(path)
		if err != nil {
			c.Stderrf("%s: %s\n", path, osError(err))
		}
		var configured []string
		for line := range strings.Lines(tool.String(data)) {
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
				c.Must(128)
				configured = append(configured, line)
			}
		}
		args = append(configured, args...)
	}
	return c.Parse(args)
}

// on reports whether a flag was given, and not undone by a later one.
func (r *ripgrep) on(name string, undoers ...string) bool {
	for _, o := range slices.Backward(r.c.Options) {
		if o.Name == name {
			return true
		}
		opposite, negative := strings.CutPrefix(name, "no-")
		if rest, ok := strings.CutPrefix(o.Name, "no-"); ok && rest == name || negative && o.Name == opposite || slices.Contains(undoers, o.Name) {
			break
		}
	}
	return false
}

// number returns a flag's value, or fallback. A bad one is noted in r.invalid.
func (r *ripgrep) number(name string, fallback int64) int64 {
	text, ok := r.c.Lookup(name)
	if !ok {
		return fallback
	}
	n, err := strconv.ParseUint(strings.TrimPrefix(text, "="), 10, 64)
	if err != nil {
		r.invalid = fmt.Errorf("error: Invalid value for '--%s <NUM>': invalid digit found in string", name)
	}
	return int64(min(n, math.MaxInt64))
}

// choice is number for a flag that takes one of some words.
func (r *ripgrep) choice(name, fallback string, choices ...string) string {
	value := r.c.Value(name, fallback)
	if !slices.Contains(choices, value) {
		r.invalid = fmt.Errorf("error: '%s' isn't a valid value for '--%s'\n\t[possible values: %s]", value, name, strings.Join(choices, ", "))
	}
	return value
}

// size is number for a flag that takes a suffix.
func (r *ripgrep) size(name string) int64 {
	text, ok := r.c.Lookup(name)
	if !ok {
		return math.MaxInt64
	}
	n, err := tool.ParseSize(text)
	if suffix := strings.TrimLeft(text, "0123456789"); err != nil || suffix == text || !slices.Contains([]string{"", "K", "M", "G"}, suffix) {
		r.invalid = fmt.Errorf("invalid format for size '%s', which should be a sequence of digits followed by an optional 'K', 'M' or 'G' suffix", text)
	}
	return n
}

// separator returns a flag's value with its escapes decoded.
func (r *ripgrep) separator(name, fallback string) string {
	text, _ := escape.Decode(nil, r.c.Value(name, fallback), escape.ANSIC, false)
	return string(text)
}

func (r *ripgrep) unrestricted() int { return len(r.c.Values("unrestricted")) }

func (r *ripgrep) readCriteria() {
	r.terminator, r.invert, r.lateMatches = '\n', r.on("invert-match"), true
	if r.on("null-data", "crlf") {
		r.terminator = 0
	}
	r.maxCount = r.number("max-count", math.MaxInt64)
	// -C and --passthru each cancel the other context flags before them, and are cancelled by them.
	if r.on("after-context", "context", "passthru") {
		r.after = r.number("after-context", 0)
	}
	if r.on("before-context", "context", "passthru") {
		r.before = r.number("before-context", 0)
	}
	switch r.c.Last("after-context", "before-context", "context", "passthru") {
	case "context":
		r.before = r.number("context", 0)
		r.after = r.before
	case "passthru":
		r.passthru = true
	}
	r.text = r.on("text", "binary", "no-binary") || r.terminator == 0
	r.searchBinary = r.on("binary", "text", "no-text") || r.unrestricted() >= 3
}

func (r *ripgrep) readMode() {
	c := r.c
	r.onlyMatching, r.stats, r.json = r.on("only-matching"), r.on("stats"), r.on("json")
	counting := c.Last("count", "count-matches")
	switch listing := c.Last("files-with-matches", "files-without-match"); {
	case r.json && (counting != "" || listing != "" || r.on("files")):
		r.invalid = errors.New("error: The argument '--json' cannot be used with --count, --files or the flags that list files")
	case r.on("quiet"):
		r.mode = printNothing
	case counting != "":
		r.mode, r.countMatches = printCount, (counting == "count-matches" || r.onlyMatching) && !r.invert
	case listing != "":
		r.mode, r.listMatching = printNames, listing == "files-with-matches"
	}
}

// readFormat needs the paths, since searching one file or a pipe changes the defaults.
func (r *ripgrep) readFormat() {
	c := r.c
	terminal, pretty := c.FD(1).IsTerminal(), r.on("pretty")
	r.perMatch, r.ordered = r.on("vimgrep"), c.Last("sort", "sortr", "sort-files") != "" || c.Value("threads", "") == "1"
	r.withColumns = r.on("column") || r.perMatch && !r.on("no-column")
	r.withOffsets, r.trim, r.nulAfterName = r.on("byte-offset"), r.on("trim"), r.on("null")
	r.includeZero, r.lineBuffered = r.on("include-zero"), r.on("line-buffered", "block-buffered")
	r.heading = !r.on("no-heading") && !r.perMatch && (terminal || pretty || r.on("heading"))
	onlyStdin := slices.Equal(r.paths, []string{"-"})
	r.numbered = !r.on("no-line-number") && (r.json || terminal && !onlyStdin || pretty || r.withColumns || r.perMatch || r.on("line-number"))
	if last := c.Last("with-filename", "no-filename"); last != "" {
		r.withNames = last == "with-filename"
	} else if r.withNames = r.perMatch || len(r.paths) > 1; !r.withNames && !onlyStdin {
		info, err := c.Stat(r.paths[0])
		r.withNames = err == nil && info.IsDir()
	}
	r.replacement, r.replaces = c.Lookup("replace")
	r.maxColumns, r.preview = int(min(r.number("max-columns", 0), math.MaxInt32)), r.on("max-columns-preview")
	r.groupSeparator = r.separator("context-separator", "--")
	r.grouped = max(r.before, r.after) > 0 && !r.on("no-context-separator")
	r.matchSeparator, r.contextSeparator = r.separator("field-match-separator", ":"), r.separator("field-context-separator", "-")
	if r.pathSeparator = r.separator("path-separator", ""); len(r.pathSeparator) > 1 {
		r.invalid = fmt.Errorf("A path separator must be exactly one byte, but the given separator is %d bytes: %s", len(r.pathSeparator), r.pathSeparator)
	}
	if r.lineEnd = string(rune(r.terminator)); r.on("crlf", "null-data") {
		r.lineEnd = "\r\n"
	}
	when := r.choice("color", "auto", "always", "ansi", "auto", "never")
	automatic := (terminal || pretty) && !r.perMatch && termHasColor(c) && c.Getenv("NO_COLOR") == ""
	colors, err := parseColors(c.Values("colors"))
	if err != nil {
		r.invalid = err
	}
	if when == "always" || when == "ansi" || when == "auto" && automatic {
		r.colors = colors
	}
}
