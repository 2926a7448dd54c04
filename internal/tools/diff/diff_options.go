package diff

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/pattern"
	"github.com/whelk-sh/whelk/internal/regex"
	"github.com/whelk-sh/whelk/internal/tool"
)

const diffFlags = `Output:
--normal  changed lines marked < and > (the default)
-q, --brief  say only whether the files differ
-s, --report-identical-files  say so when they do not
-u  unified format, with three lines of context
-U NUM  unified format, with NUM lines
--unified[=NUM]  the same
-c  context format, with three lines of context
-C NUM  context format, with NUM lines
--context[=NUM]  the same
-e, --ed  a script for ed
-f, --forward-ed  like an ed script, in file order
-n, --rcs  the format of RCS
-y, --side-by-side  two columns
-W, --width=NUM  both columns together take NUM (130)
--left-column  show equal lines on the left only
--suppress-common-lines  leave equal lines out
-p, --show-c-function  name the function above each hunk
-F, --show-function-line=RE  show the last line above each hunk that matches RE
-L, --label=LABEL  a header in place of name and time; once for each file
-t, --expand-tabs  print tabs as spaces
-T, --initial-tab  put a tab before each line
--tabsize=NUM  columns between tab stops (8)
--suppress-blank-empty  put no blank before an empty line
--color[=WHEN]  never, always or auto
--palette=COLORS  as in rs=0:hd=1:ad=32:de=31:ln=36
-l, --paginate  not supported
-D, --ifdef=NAME  one merged file, with #ifdef NAME around the changes
--line-format=FORMAT  for every line: %L, %l without its newline, %dn its number
--old-line-format=FORMAT  for lines of the first file only
--new-line-format=FORMAT  for lines of the second file only
--unchanged-line-format=FORMAT  for lines of both
--old-group-format=FORMAT  for deleted lines: %<, and numbers such as %df and %dl
--new-group-format=FORMAT  for added lines: %>
--changed-group-format=FORMAT  for replaced lines
--unchanged-group-format=FORMAT  for equal lines: %=
Directories:
-r, --recursive  go into subdirectories
--no-dereference  compare links, not what they lead to
-N, --new-file  a missing file counts as empty
-P, --unidirectional-new-file  only a missing first file does
--ignore-file-name-case  pair names whatever their case
--no-ignore-file-name-case  do not
-x, --exclude=GLOB  pass over these names
-X, --exclude-from=FILE  read such globs from FILE
-S, --starting-file=NAME  pass over names before this one
--from-file=FILE  compare FILE with each operand
--to-file=FILE  compare each operand with FILE
What counts as a change:
-i, --ignore-case  not letter case
-E, --ignore-tab-expansion  not tabs against spaces
-Z, --ignore-trailing-space  not blanks at the end of a line
-b, --ignore-space-change  not the amount of blanks
-w, --ignore-all-space  no blanks at all
-B, --ignore-blank-lines  not empty lines
-I, --ignore-matching-lines=RE  not lines that match RE
--strip-trailing-cr  not CRLF against LF
-a, --text  compare binary files by line too
--binary  no effect
-d, --minimal  find the fewest changes, however slowly
--horizon-lines=NUM  let changes slide NUM lines into the common start and end
-H, --speed-large-files  no effect
-v, --version  show the version
`

type style uint8

const (
	unspecified style = iota
	normalStyle
	unifiedStyle
	contextStyle
	edStyle
	forwardEdStyle
	rcsStyle
	columnStyle
	mergedStyle
)

// differ is one run of diff.
type differ struct {
	*tool.Call
	ignoring
	open                      opener
	style                     style
	context, horizon, width   int
	labels                    []string
	brief, expandTabs         bool
	initialTab, suppressBlank bool
	ignoreLines, functionLine *regex.Regexp
	excludes                  []*pattern.Pattern
	palette                   palette
	formats                   mergeFormats
	flagArgs                  []string // as typed, for the line above each pair in a directory
}

func (d *differ) readOptions() error {
	args, digits := cutDigitFlags(d.Args)
	if err := d.Parse(args); err != nil {
		return err
	}
	d.flagArgs = flagArguments(args, d.Options)
	d.width, d.tabSize, d.context = 130, 8, -1
	for _, option := range d.Options {
		if err := d.applyOption(option); err != nil {
			return err
		}
	}
	if d.style == unspecified && d.Has("show-c-function") {
		d.style = contextStyle
	}
	switch {
	case d.style != unifiedStyle && d.style != contextStyle:
		d.context = 0
	case digits >= 0:
		d.context = digits
	case d.context < 0:
		d.context = 3
	}
	d.horizon = max(d.horizon, d.context)
	functions := d.Values("show-function-line")
	if d.Has("show-c-function") {
		functions = append(functions, "^[[:alpha:]$_]")
	}
	var err error
	if d.functionLine, err = d.compileAny(functions); err != nil {
		return err
	}
	if d.ignoreLines, err = d.compileAny(d.Values("ignore-matching-lines")); err != nil {
		return err
	}
	return d.readPalette()
}

// cutDigitFlags takes the obsolete context length out of arguments such as -u5.
func cutDigitFlags(args []string) (rest []string, context int) {
	context = -1
	for i, arg := range args {
		letters := strings.TrimRight(arg, "0123456789")
		isValue := i > 0 && len(args[i-1]) == 2 && args[i-1][0] == '-' && strings.Contains("-CDFILSUWXx", args[i-1][1:])
		if letters != arg && !isValue && strings.TrimRight(letters, "abcdipruwBN") == "-" {
			if context, _ = parseCount(arg[len(letters):]); letters == "-" {
				continue
			}
			arg = letters
		}
		rest = append(rest, arg)
	}
	return rest, context
}

// flagArguments returns the arguments that the options were read from.
func flagArguments(args []string, options []tool.Option) (flags []string) {
	for i := 0; i < len(args) && len(options) > 0; i++ {
		arg := args[i]
		if len(arg) < 2 || arg[0] != '-' {
			continue
		}
		count := 1
		for arg[1] != '-' && count < len(arg)-1 && !options[count-1].HasValue {
			count++
		}
		attached := strings.Contains(arg, "=") || arg[1] != '-' && count < len(arg)-1
		if flags = append(flags, arg); options[count-1].HasValue && !attached {
			i++
			flags = append(flags, args[i])
		}
		options = options[count:]
	}
	return flags
}

// parseCount reads a number that is not negative, and caps it so that sums cannot overflow.
func parseCount(text string) (int, bool) {
	n, err := strconv.ParseInt(text, 10, 32)
	return min(int(n), math.MaxInt32/4), n >= 0 && (err == nil || errors.Is(err, strconv.ErrRange))
}

func (d *differ) applyOption(o tool.Option) (err error) {
	number := func(what string, least int) int {
		n, ok := parseCount(o.Value)
		if !ok || n < least {
			err = usagef(d.Call, "invalid %s '%s'", what, o.Value)
		}
		return n
	}
	switch o.Name {
	case "u", "U", "unified", "c", "C", "context":
		context := 3
		if o.HasValue {
			context = number("context length", 0)
		}
		d.context = max(d.context, context)
	case "width":
		d.width = number("width", 1)
	case "tabsize":
		d.tabSize = number("tabsize", 1)
	case "horizon-lines":
		d.horizon = max(d.horizon, number("horizon length", 0))
	case "label":
		if d.labels = append(d.labels, o.Value); len(d.labels) > 2 {
			return errors.New("too many file label options")
		}
	case "brief":
		d.brief = true
	case "expand-tabs":
		d.expandTabs = true
	case "initial-tab":
		d.initialTab = true
	case "suppress-blank-empty":
		d.suppressBlank = true
	case "exclude":
		d.exclude(o.Value)
	case "exclude-from":
		return d.excludeFrom(o.Value)
	case "paginate":
		return d.Unsupported("--paginate")
	default:
		d.ignoring.apply(o.Name)
		d.formats.apply(o)
	}
	if s := styleOf(o.Name); s != unspecified && err == nil {
		if d.style = cmp.Or(d.style, s); d.style != s {
			return usagef(d.Call, "conflicting output style options")
		}
	}
	return err
}

func styleOf(flag string) style {
	switch flag {
	case "normal":
		return normalStyle
	case "u", "U", "unified":
		return unifiedStyle
	case "c", "C", "context":
		return contextStyle
	case "ed":
		return edStyle
	case "forward-ed":
		return forwardEdStyle
	case "rcs":
		return rcsStyle
	case "side-by-side":
		return columnStyle
	}
	if flag == "ifdef" || strings.HasSuffix(flag, "-format") {
		return mergedStyle
	}
	return unspecified
}

func (d *differ) foldsNames() bool {
	return d.Last("ignore-file-name-case", "no-ignore-file-name-case") == "ignore-file-name-case"
}

func (d *differ) exclude(glob string) {
	var flags pattern.Flags
	if d.foldsNames() {
		flags = pattern.FoldCase
	}
	const compiledByteCost = 64
	d.Must((len(glob) + 2) * compiledByteCost)
	d.excludes = append(d.excludes, pattern.Compile(glob, flags))
}

func (d *differ) excludeFrom(name string) error {
	data, err := d.ReadFile(name)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	for line := range strings.Lines(tool.String(data)) {
		if line = strings.TrimRight(line, blanks+"\n"); line != "" {
			d.exclude(line)
		}
	}
	return nil
}

// compileAny returns a regular expression that matches where one of the patterns does, or nil.
func (d *differ) compileAny(patterns []string) (re *regex.Regexp, err error) {
	if len(patterns) > 1 {
		patterns = append(patterns, strings.Join(patterns, `\|`))
	}
	for _, text := range patterns {
		if re, err = regex.Compile(&d.Account, text, regex.Options{Bytes: !d.UTF8()}); err != nil {
			return nil, fmt.Errorf("%s: %w", text, err)
		}
	}
	return re, nil
}

// palette is the escape sequences for each kind of line. It is empty without color.
type palette struct {
	header, numbers, reset string
	sides                  [2]string
}

func (d *differ) readPalette() error {
	when, given := d.Lookup("color")
	switch {
	case when != "" && when != "auto" && when != "never" && when != "always":
		return usagef(d.Call, "invalid color '%s'", when)
	case !given || when == "never" || when != "always" && !d.FD(1).IsTerminal():
		return nil
	}
	p := &d.palette
	colors := map[string]*string{"rs": &p.reset, "hd": &p.header, "ln": &p.numbers, "de": &p.sides[0], "ad": &p.sides[1]}
	for setting := range strings.SplitSeq("rs=0:hd=1:ad=32:de=31:ln=36:"+d.Value("palette", ""), ":") {
		if name, code, _ := strings.Cut(setting, "="); colors[name] != nil {
			*colors[name] = "\x1b[" + code + "m"
		} else if setting != "" {
			return d.Unsupported("--palette=" + setting)
		}
	}
	return nil
}
