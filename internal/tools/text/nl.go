package text

import (
	"bytes"
	"errors"
	"math"
	"strings"

	"github.com/whelk-sh/whelk/internal/printf"
	"github.com/whelk-sh/whelk/internal/regex"
	"github.com/whelk-sh/whelk/internal/tool"
)

var nlSpec = tool.Spec{
	Name: "nl", Usage: "[OPTION]... [FILE]...", Summary: "Number lines.", Run: nl,
	Flags: `-b, --body-numbering=STYLE  which lines of the body get numbers (t)
-h, --header-numbering=STYLE  which lines of a header do (n)
-f, --footer-numbering=STYLE  which lines of a footer do (n)
-d, --section-delimiter=MARK  MARK three times, twice or once starts a header, body or footer (\:)
-v, --starting-line-number=N  start each section at N
-i, --line-increment=N  count in steps of N
-p, --no-renumber  count on from section to section
-l, --join-blank-lines=N  under style a, number only each Nth of a run of empty lines
-n, --number-format=FORMAT  ln (left), rn (right) or rz (right, with zeros)
-w, --number-width=N  give numbers N columns (6)
-s, --number-separator=TEXT  write TEXT after the number, not a tab
STYLE is a (all), t (not empty), n (none) or pREGEX (those that match).`,
}

type numberingStyle struct {
	letter  byte
	pattern *regex.Regexp
}

type numberer struct {
	styles                [3]numberingStyle // footer, body, header: by how often the mark comes
	mark, separator       string
	first, step, blankRun int64
	spec                  printf.Spec
}

func newNumberer(c *tool.Call) (n numberer, err error) {
	n = numberer{mark: `\:`, separator: c.Value("number-separator", "\t"), spec: printf.Spec{Verb: 'd', Precision: -1}}
	for i, section := range [3]string{"footer", "body", "header"} {
		text := c.Value(section+"-numbering", "ntn"[i:i+1])
		if text == "" || strings.IndexByte("atnp", text[0]) < 0 {
			return n, c.Usagef("invalid %s numbering style: %s", section, c.QuoteValue(text))
		}
		if n.styles[i].letter = text[0]; text[0] == 'p' {
			if n.styles[i].pattern, err = regex.Compile(&c.Account, text[1:], regex.Options{Bytes: !c.UTF8()}); err != nil {
				return n, err
			}
		}
	}
	number := func(flag, fallback string, low, high int64, what string) (value int64) {
		if err == nil {
			value, err = parseBounded(c, c.Value(flag, fallback), low, high, what)
		}
		return value
	}
	n.first = number("starting-line-number", "1", math.MinInt64, math.MaxInt64, "invalid starting line number")
	n.step = number("line-increment", "1", math.MinInt64, math.MaxInt64, "invalid line number increment")
	n.blankRun = number("join-blank-lines", "1", 1, math.MaxInt64, "invalid line number of blank lines")
	n.spec.Width = int(number("number-width", "6", 1, math.MaxInt32, "invalid line number field width"))
	if n.mark = c.Value("section-delimiter", n.mark); len(n.mark) == 1 {
		n.mark += ":"
	}
	switch format := c.Value("number-format", "rn"); format {
	case "ln":
		n.spec.Flags = printf.Left
	case "rz":
		n.spec.Flags = printf.Zero
	case "rn":
	default:
		return n, c.Usagef("invalid line numbering format: %s", c.QuoteValue(format))
	}
	return n, err
}

// section returns the style that a line announces, or -1.
func (n *numberer) section(line []byte) int {
	if n.mark == "" || len(line) < 2 || len(line) > 3*len(n.mark) || len(line)%len(n.mark) != 0 {
		return -1
	}
	if times := len(line) / len(n.mark); bytes.Count(line, tool.Bytes(n.mark)) == times {
		return times - 1
	}
	return -1
}

func nl(c *tool.Call) error {
	n, err := newNumberer(c)
	if err != nil {
		return err
	}
	c.Must(n.spec.Room())
	out, style, restarts := c.Stdout, &n.styles[1], !c.Has("no-renumber")
	number, blanks, overflowed := n.first, int64(0), false
	return c.EachInput(func(_ string, in *tool.Input) error {
		for out.Err() == nil && in.Scan() {
			line := in.Text()
			if section := n.section(line); section >= 0 {
				if style = &n.styles[section]; restarts {
					number, overflowed = n.first, false
				}
				out.PutByte('\n')
				continue
			}
			var numbered bool
			switch style.letter {
			case 'a':
				blanks++
				if numbered = len(line) > 0 || blanks == n.blankRun; numbered {
					blanks = 0
				}
			case 't':
				numbered = len(line) > 0
			case 'p':
				numbered = style.pattern.Match(line)
			}
			switch {
			case !numbered:
				repeat(out, ' ', n.spec.Width+len(n.separator))
			case overflowed:
				return errors.New("line number overflow")
			default:
				out.Put(n.spec.AppendInt(out.Spare(), number))
				out.WriteString(n.separator)
				number, overflowed = number+n.step, (number+n.step < number) != (n.step < 0)
			}
			out.Put(line)
			out.PutByte('\n')
		}
		return nil
	})
}
