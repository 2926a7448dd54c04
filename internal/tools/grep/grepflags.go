package grep

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/regex"
	"github.com/whelk-sh/whelk/internal/tool"
)

const (
	grepUsage   = "[OPTION]... PATTERNS [FILE]..."
	grepVersion = "GNU grep 3.8"
	grepFlags   = `
Patterns:
-G, --basic-regexp  read patterns as POSIX basic expressions (the default)
-E, --extended-regexp  read them as POSIX extended expressions
-F, --fixed-strings, --fixed-regexp  read them as plain strings
-P, --perl-regexp  read the pattern as PCRE does
-e, --regexp=PATTERNS  add patterns, one on each line
-f, --file=FILE  add the patterns in FILE
-i, -y, --ignore-case  let a letter match in any case
--no-ignore-case  undo -i
-w, --word-regexp  a match must be a whole word
-x, --line-regexp  a match must be a whole line
-v, --invert-match  select the lines without a match
-z, --null-data  lines end with NUL

What to print:
-c, --count  the number of selected lines in each file
-l, --files-with-matches  the names of the files with a selected line
-L, --files-without-match  the names of the other files
-o, --only-matching  each match, on a line of its own
-q, --quiet, --silent  nothing, and stop at the first selected line
-m, --max-count=NUM  at most NUM selected lines of each file
-s, --no-messages  no complaints about unreadable files
-A, --after-context=NUM  also NUM lines after each selected one
-B, --before-context=NUM  also NUM lines before it
-C, --context=NUM  both; -NUM is short for this
--group-separator=SEP  SEP between groups of lines, in place of --
--no-group-separator  nothing between them

How to print it:
-H, --with-filename  begin each line with the file's name
-h, --no-filename  never do so
--label=NAME  the name for standard input
-n, --line-number  begin each line with its number
-b, --byte-offset  begin each line with its offset
-T, --initial-tab  line the text up with a tab
-Z, --null  end a file's name with NUL
--color[=WHEN], --colour[=WHEN]  highlight always, never or auto, as GREP_COLORS says
--line-buffered  write each line at once

Files:
-r, --recursive  search directories, following only the links that are named
-R, --dereference-recursive  search directories, following every link
-d, --directories=ACTION  read, recurse or skip
-D, --devices=ACTION  read or skip devices and FIFOs
--include=GLOB  search only the files that match
--exclude=GLOB  pass over the files that match
--exclude-from=FILE  read such globs from FILE
--exclude-dir=GLOB  pass over the directories that match
--binary-files=TYPE  binary, text or without-match
-a, --text  print from binary files too
-I  take binary files not to match
-U, --binary  has no effect on Linux
-u, --unix-byte-offsets  obsolete
-V, --version  print the version
`
)

// rewriteContext turns -NUM, which may stand among other letters, into -C NUM.
func rewriteContext(args []string) []string {
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		arg := args[i]
		if arg == "--regexp" || arg == "--file" || arg == "--label" || arg == "--group-separator" || arg == "--max-count" {
			i++
		}
		if len(arg) < 2 || arg[0] != '-' || arg[1] == '-' {
			continue
		}
		switch at := strings.IndexAny(arg, "0123456789ABCDdefm"); {
		case at < 0:
		case arg[at] <= '9':
			rest := strings.TrimLeft(arg[at:], "0123456789")
			split := []string{arg[:at] + "C" + arg[at:len(arg)-len(rest)]}
			if rest != "" {
				split = append(split, "-"+rest)
			}
			args = slices.Concat(args[:i], split, args[i+1:])
		case at == len(arg)-1:
			i++
		}
	}
	return args
}

// readOptions applies the flags in order.
func (g *grep) readOptions() error {
	context := int64(-1)
	g.before, g.after = -1, -1
	for _, o := range g.c.Options {
		var err error
		switch o.Name {
		case "context":
			context, err = contextLength(o.Value)
		case "after-context":
			g.after, err = contextLength(o.Value)
		case "before-context":
			g.before, err = contextLength(o.Value)
		default:
			err = g.applyOption(o)
		}
		if err != nil {
			return err
		}
	}
	if g.before < 0 {
		g.before = context
	}
	if g.after < 0 {
		g.after = context
	}
	g.grouped = max(g.before, g.after) >= 0
	g.before, g.after = max(g.before, 0), max(g.after, 0)
	return nil
}

// parseCount reads a number, taking one that is too large for the largest.
func parseCount(text string) (int64, bool) {
	n, err := strconv.ParseInt(strings.TrimLeft(text, " \t\n"), 10, 64)
	return n, err == nil || errors.Is(err, strconv.ErrRange)
}

func contextLength(text string) (int64, error) {
	n, ok := parseCount(text)
	if !ok || n < 0 {
		return 0, errors.New(text + ": invalid context length argument")
	}
	return n, nil
}

func (g *grep) applyOption(o tool.Option) error {
	switch o.Name {
	case "basic-regexp":
		return g.setSyntax(regex.Basic)
	case "extended-regexp":
		return g.setSyntax(regex.Extended)
	case "fixed-strings":
		return g.setSyntax(regex.Fixed)
	case "perl-regexp":
		return g.setSyntax(regex.Perl)
	case "regexp":
		g.patterns.addLines(g.c, o.Value, "")
	case "file":
		return g.patterns.addFile(g.c, o.Value)
	case "ignore-case", "no-ignore-case":
		g.options.IgnoreCase = o.Name == "ignore-case"
	case "word-regexp":
		g.options.Word = true
	case "line-regexp":
		g.options.Whole = true
	case "invert-match":
		g.invert = true
	case "null-data":
		g.options.Nul, g.terminator = true, 0
	case "count":
		g.mode = max(g.mode, printCount)
	case "files-with-matches", "files-without-match":
		g.mode, g.listMatching = max(g.mode, printNames), o.Name == "files-with-matches"
	case "quiet":
		g.mode = printNothing
	case "max-count":
		n, ok := parseCount(o.Value)
		if g.maxCount = n; !ok {
			return errors.New("invalid max count")
		} else if n < 0 {
			g.maxCount = math.MaxInt64
		}
	case "no-messages":
		g.noMessages = true
	case "binary-files":
		if g.binaryFiles = o.Value; o.Value != "binary" && o.Value != "text" && o.Value != "without-match" {
			return errors.New("unknown binary-files type")
		}
	case "text":
		g.binaryFiles = "text"
	case "I":
		g.binaryFiles = "without-match"
	case "unix-byte-offsets":
		g.c.Warnf("warning: --unix-byte-offsets (-u) is obsolete")
	case "color":
		return g.chooseColor(o)
	default:
		g.applyFormatOption(o)
		return g.applyFileOption(o)
	}
	return nil
}

func (g *grep) applyFormatOption(o tool.Option) {
	switch o.Name {
	case "only-matching":
		g.onlyMatching = true
	case "with-filename", "no-filename":
		g.namesChosen, g.withNames = true, o.Name == "with-filename"
	case "label":
		g.label = o.Value
	case "line-number":
		g.numbered = true
	case "byte-offset":
		g.withOffsets = true
	case "initial-tab":
		g.aligned = true
	case "null":
		g.nulAfterName = true
	case "line-buffered":
		g.lineBuffered = true
	case "group-separator", "no-group-separator":
		g.groupSeparator, g.noGroupSeparator = o.Value, !o.HasValue
	}
}

func (g *grep) setSyntax(syntax regex.Syntax) error {
	if g.syntaxChosen && g.options.Syntax != syntax {
		return errors.New("conflicting matchers specified")
	}
	g.options.Syntax, g.syntaxChosen = syntax, true
	return nil
}
