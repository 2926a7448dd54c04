package text

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
)

var prSpec = tool.Spec{
	Name: "pr", Usage: "[OPTION]... [FILE]...", Summary: "Set text in pages and columns.", Run: pr, Rewrite: rewritePr,
	Differs: "A last line without a newline is set like any other.",
	Flags: `--columns=N  set N columns, filled downwards; also written -N
--pages=FIRST[:LAST]  write only these pages; also written +FIRST[:LAST]
-a, --across  fill the columns row by row
-b  has no effect
-m, --merge  set the files side by side
-l, --length=LINES  the length of a page (66)
-w, --width=WIDTH  the width of a page of columns (72)
-W, --page-width=WIDTH  the width of any page; longer lines are cut
-J, --join-lines  neither cut lines nor align columns
-o, --indent=N  the left margin
-s, --separator[=CHAR]  write CHAR (a tab) between columns, and without -w do as -J
-S, --sep-string[=TEXT]  write TEXT between columns
-h, --header=TEXT  the title, in place of the file's name
-D, --date-format=FORMAT  how the header shows the date
-t, --omit-header  write no headers and footers
-T, --omit-pagination  the same, and drop form feeds
-F, -f, --form-feed  end pages with a form feed, not with empty lines
-d, --double-space  write an empty line after each line
-n, --number-lines[=SEP[DIGITS]]  number the lines (a tab, 5)
-N, --first-line-number=N  start counting at N
-e, --expand-tabs[=CHAR[WIDTH]]  turn tabs into spaces
-i, --output-tabs[=CHAR[WIDTH]]  turn spaces into tabs
-c, --show-control-chars  write control bytes as ^X, and high ones in octal
-v, --show-nonprinting  write both in octal
-r, --no-file-warnings  say nothing of files that cannot be opened`,
}

func rewritePr(args []string) []string {
	args = rewriteNumbers(args, "--columns", "lwWohDN sSnei")
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		isValue := i > 0 && len(args[i-1]) == 2 && args[i-1][0] == '-' && strings.Contains("lwWohDN", args[i-1][1:])
		if len(args[i]) > 1 && args[i][0] == '+' && isDigit(args[i][1]) && !isValue {
			args[i] = "--pages=" + args[i][1:]
		}
	}
	return args
}

// pageLayout is what the flags of pr come to.
type pageLayout struct {
	columns, pageWidth, columnWidth, margin int
	bodyLines                               int
	firstPage, lastPage                     int
	separator                               string

	across, merges, framed, formFeeds, keepsFormFeeds bool
	doubleSpaced, truncates                           bool
	showsControls, showsOctal                         bool

	numbers, inputTabs, outputTabs marker
	numberWidth                    int
}

// marker is the [CHAR[NUMBER]] of -n, -e and -i.
type marker struct {
	on   bool
	char byte
	size int
}

func parseMarker(c *tool.Call, flag, letter string, size int) (marker, error) {
	text, on := c.Lookup(flag)
	m := marker{on, '\t', size}
	if text != "" && !isDigit(text[0]) {
		m.char, text = text[0], text[1:]
	}
	if n, err := strconv.ParseInt(text, 10, 32); err == nil && n > 0 {
		m.size = int(n)
	} else if text != "" {
		return m, c.Usagef("'-%s' extra characters or invalid number in the argument: %s", letter, c.QuoteValue(text))
	}
	return m, nil
}

// The lines of a page above and below its body.
const headerLines, footerLines = 5, 5

func parsePageLayout(c *tool.Call) (l pageLayout, err error) {
	number := func(flag, fallback string, low int64, what string) int {
		n, failure := parseBounded(c, c.Value(flag, fallback), low, math.MaxInt32, what)
		err = cmp.Or(err, failure)
		return int(n)
	}
	l = pageLayout{
		columns:   number("columns", "1", 1, "invalid number of columns"),
		bodyLines: number("length", "66", 1, "'-l PAGE_LENGTH' invalid number of lines"),
		margin:    number("indent", "0", 0, "'-o MARGIN' invalid line offset"),
		pageWidth: number("width", "72", 1, "'-w PAGE_WIDTH' invalid number of characters"),
		across:    c.Has("across"), merges: c.Has("merge"), formFeeds: c.Has("form-feed"), doubleSpaced: c.Has("double-space"),
		truncates: c.Has("page-width"), showsControls: c.Has("show-control-chars"), showsOctal: c.Has("show-nonprinting"),
	}
	if l.truncates {
		l.pageWidth = number("page-width", "", 1, "'-W PAGE_WIDTH' invalid number of characters")
	}
	for i, m := range [...]*marker{&l.numbers, &l.inputTabs, &l.outputTabs} {
		if err == nil {
			*m, err = parseMarker(c, [...]string{"number-lines", "expand-tabs", "output-tabs"}[i], "nei"[i:i+1], [...]int{5, 8, 8}[i])
		}
	}
	pages := c.Value("pages", "1")
	first, last, bounded := strings.Cut(pages, ":")
	l.firstPage, _ = parseCount(first)
	if l.lastPage, _ = parseCount(last); !bounded {
		l.lastPage = math.MaxInt
	}
	switch {
	case err != nil:
		return l, err
	case l.firstPage == 0 || l.lastPage < l.firstPage:
		return l, fmt.Errorf("invalid page range %s", c.QuoteValue(pages))
	case l.merges && c.Has("columns"):
		return l, errors.New("cannot specify number of columns when printing in parallel")
	case l.merges && l.across:
		return l, errors.New("cannot specify both printing across and printing in parallel")
	}
	omits := c.Last("omit-header", "omit-pagination")
	l.keepsFormFeeds = omits == "omit-header" || l.bodyLines <= headerLines+footerLines
	if l.framed = omits == "" && l.bodyLines > headerLines+footerLines; l.framed {
		l.bodyLines -= headerLines + footerLines
	}
	if l.doubleSpaced {
		l.bodyLines = max(l.bodyLines/2, 1)
	}
	return l, l.setColumns(c)
}

func (l *pageLayout) setColumns(c *tool.Call) error {
	// The old flags -w and -s each imply things that -W, -S and -J spell out.
	asksColumns, joins := l.merges || c.Has("columns"), c.Has("join-lines")
	oldWidth := c.Last("width", "page-width") == "width"
	separator, separated := c.Lookup("sep-string")
	if old, given := c.Lookup("separator"); given && !separated && asksColumns {
		joins = joins || !oldWidth && !l.truncates
		separator, separated = old, oldWidth || l.truncates || old != ""
	}
	l.truncates, joins = l.truncates || oldWidth && asksColumns, joins || oldWidth && !asksColumns
	if l.merges = l.merges && len(c.Args) > 0; l.merges {
		l.columns = len(c.Args)
	}
	if l.columns > 1 {
		switch {
		case !separated && joins:
			separator = "\t"
		case !separated, separator == "\t" && !joins:
			separator = " "
		}
		l.truncates, l.outputTabs.on, l.inputTabs.on = true, true, l.inputTabs.on || separator != "\t"
	}
	l.separator, l.truncates = separator, l.truncates && !joins
	if l.numberWidth = l.numbers.size + 1; l.numbers.char == '\t' {
		l.numberWidth = (l.numbers.size + 8) / 8 * 8
	}
	room := l.pageWidth - (l.columns-1)*len(separator)
	if l.merges && l.numbers.on {
		room -= l.numberWidth
	}
	if l.columnWidth = room / l.columns; l.columnWidth < 1 {
		return errors.New("page width too narrow")
	}
	return nil
}

func pr(c *tool.Call) error {
	layout, err := parsePageLayout(c)
	if err != nil {
		return err
	}
	firstNumber, err := parseBounded(c, c.Value("first-line-number", "1"), math.MinInt32, math.MaxInt32, "'-N NUMBER' invalid starting line number")
	if err != nil {
		return err
	}
	var inputs []*pageInput
	for _, name := range c.Files() {
		in, err := c.Open(name)
		if err != nil {
			if c.Status = 1; !c.Has("no-file-warnings") {
				c.Warnf("%v", fileError(name, err))
			}
			continue
		}
		c.Within(budget.Descriptors, len(inputs))
		if inputs = append(inputs, &pageInput{name: name, in: in}); !layout.merges {
			newPager(c, layout, inputs, int(firstNumber)).writePages()
			in.Close()
			inputs = nil
		}
	}
	if layout.columns = len(inputs); len(inputs) > 0 {
		newPager(c, layout, inputs, int(firstNumber)).writePages()
	}
	return nil
}
