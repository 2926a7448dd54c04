package text

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/printf"
	"github.com/whelk-sh/whelk/internal/regex"
	"github.com/whelk-sh/whelk/internal/tool"
)

var csplitSpec = tool.Spec{
	Name: "csplit", Usage: "[OPTION]... FILE PATTERN...", Summary: "Cut a file before given lines into pieces named xx00, xx01 and so on.", Run: csplit,
	Flags: `-f, --prefix=PREFIX  start the names with PREFIX (xx)
-n, --digits=N  number them with N digits (2)
-b, --suffix-format=FORMAT  number them with an integer conversion of printf
-k, --keep-files  keep the pieces after an error
-z, --elide-empty-files  make no empty pieces
--suppress-matched  drop the lines that are cut at
-s, -q, --quiet, --silent  do not write the sizes of the pieces
A PATTERN is a line number, /REGEX/[OFFSET], or %REGEX%[OFFSET] to skip what
comes before. {N} repeats the one before it N times, and {*} as often as it can.`,
}

// cutPoint is a pattern of csplit.
type cutPoint struct {
	text           string
	line           int
	pattern        *regex.Regexp
	offset         int
	skips, forever bool
	repeats        int
}

// sectioner cuts lines into files.
type sectioner struct {
	c              *tool.Call
	data           []byte // from the first line that has not been written
	written        int    // lines before data
	searched       int    // lines that no later match may be on
	prefix, suffix string
	spec           printf.Spec
	made           int
}

func parseCutPoints(c *tool.Call) (points []cutPoint, err error) {
	previous := 0
	for args := c.Args[1:]; len(args) > 0; args = args[1:] {
		p := cutPoint{text: args[0]}
		quoted := c.QuoteValue(p.text)
		if strings.HasPrefix(p.text, "/") || strings.HasPrefix(p.text, "%") {
			if err := p.parseRegex(c); err != nil {
				return nil, err
			}
		} else {
			var ok bool
			switch p.line, ok = parseCount(p.text); {
			case !ok:
				return nil, fmt.Errorf("%s: invalid pattern", quoted)
			case p.line == 0:
				return nil, fmt.Errorf("%s: line number must be greater than zero", p.text)
			case p.line < previous:
				return nil, fmt.Errorf("line number %s is smaller than preceding line number, %d", quoted, previous)
			case p.line == previous:
				c.Warnf("warning: line number %s is the same as preceding line number", quoted)
			}
			previous, p.text = p.line, strconv.Itoa(p.line)
		}
		if len(args) > 1 && strings.HasPrefix(args[1], "{") {
			args = args[1:]
			count, ok := strings.CutSuffix(args[0][1:], "}")
			if !ok {
				return nil, fmt.Errorf("%s: '}' is required in repeat count", c.QuoteValue(args[0]))
			}
			if p.repeats, ok = parseCount(count); count == "*" {
				p.forever = true
			} else if !ok {
				return nil, fmt.Errorf("%s}: integer required between '{' and '}'", c.QuoteValue("{"+count))
			}
		}
		points = append(points, p)
	}
	return points, nil
}

func (p *cutPoint) parseRegex(c *tool.Call) (err error) {
	end := strings.LastIndexByte(p.text, p.text[0])
	if p.skips = p.text[0] == '%'; end == 0 {
		return fmt.Errorf("%s: closing delimiter '%c' missing", p.text, p.text[0])
	}
	if p.pattern, err = regex.Compile(&c.Account, p.text[1:end], regex.Options{Bytes: !c.UTF8()}); err != nil {
		return fmt.Errorf("%s: invalid regular expression: %w", c.QuoteValue(p.text), err)
	}
	offset, err := strconv.ParseInt(cmp.Or(p.text[end+1:], "0"), 10, 32)
	if p.offset = int(offset); err != nil && !errors.Is(err, strconv.ErrRange) {
		return fmt.Errorf("%s: integer expected after delimiter", c.QuoteValue(p.text))
	}
	return nil
}

func (s *sectioner) parseNames() error {
	c := s.c
	digits, err := parseBounded(c, c.Value("digits", "2"), 0, math.MaxInt32, "invalid number")
	if err != nil {
		return err
	}
	before, rest, found := cutConversion(c.Value("suffix-format", "%0"+strconv.FormatInt(digits, 10)+"d"))
	if !found {
		return errors.New("missing % conversion specification in suffix")
	}
	spec, n := printf.ParseLayout(rest)
	if n == len(rest) {
		return errors.New("missing conversion specifier in suffix")
	}
	if spec.Verb = rest[n]; strings.IndexByte("diuoxX", spec.Verb) < 0 {
		return fmt.Errorf("invalid conversion specifier in suffix: %s", showByte(spec.Verb))
	}
	if s.suffix, _, found = cutConversion(rest[n+1:]); found {
		return errors.New("too many % conversion specifications in suffix")
	}
	c.Must(2 * spec.Room())
	s.prefix, s.spec = c.Value("prefix", "xx")+before, spec
	return nil
}

func (s *sectioner) name(number int) string {
	return string(s.spec.AppendInt([]byte(s.prefix), int64(number))) + s.suffix
}

func csplit(c *tool.Call) error {
	if len(c.Args) < 2 {
		return twoOperands(c)
	}
	s := sectioner{c: c}
	if err := s.parseNames(); err != nil {
		return err
	}
	in, err := c.Open(c.Args[0])
	if err != nil {
		return fmt.Errorf("cannot open %s for reading: %w", tool.Quote(c.Args[0]), err)
	}
	points, err := parseCutPoints(c)
	if err != nil {
		return err
	}
	if s.data, err = in.ReadAll(); err != nil {
		return fmt.Errorf("read error: %w", err)
	}
	if err = s.cutAll(points); err != nil && !c.Has("keep-files") {
		for i := range s.made {
			_ = c.Unlink(s.name(i)) // the first error is the one to report
		}
	}
	return err
}

func (s *sectioner) cutAll(points []cutPoint) error {
	suppresses := s.c.Has("suppress-matched")
	for _, p := range points {
		for round := 0; p.forever || round <= p.repeats; round++ {
			s.c.Check()
			var section []byte
			fault := ""
			if p.pattern == nil {
				if len(s.data) == 0 && !suppresses {
					return cmp.Or(s.write(nil), errors.New("input disappeared"))
				}
				complete := len(s.data) > 0
				if section = s.take(p.line*(round+1) - 1); !complete || s.written < p.line*(round+1)-1 || len(s.data) == 0 && !suppresses {
					fault = "line number out of range"
				}
			} else if section, fault = s.takeToMatch(p); fault == matchNotFound && p.forever {
				return s.writeUnless(p.skips, section)
			}
			if fault != "" {
				if round > 0 && (p.pattern == nil || fault == matchNotFound) {
					fault += " on repetition " + strconv.Itoa(round)
				}
				s.c.Warnf("%s: %s", s.c.QuoteValue(p.text), fault)
				return cmp.Or(s.writeUnless(p.skips, section), error(tool.Exit(1)))
			}
			if err := s.writeUnless(p.skips, section); err != nil {
				return err
			}
			if suppresses {
				s.take(s.written + 1)
			}
		}
	}
	return s.write(s.data)
}

const matchNotFound = "match not found"

func (s *sectioner) takeToMatch(p cutPoint) (section []byte, fault string) {
	for rest, number := s.data, s.written+1; len(rest) > 0; number++ {
		s.c.Check()
		var line []byte
		if line, rest = cutLine(rest, '\n'); number <= s.searched || !p.pattern.Match(line) {
			continue
		}
		s.searched = number + max(p.offset, 0)
		last := number + p.offset - 1
		if section = s.take(last); s.written != last {
			return section, "line number out of range"
		}
		return section, ""
	}
	return s.take(math.MaxInt), matchNotFound
}

// take consumes the lines up to that number.
func (s *sectioner) take(last int) []byte {
	data := s.data
	for ; s.written < last && len(s.data) > 0; s.written++ {
		_, s.data = cutLine(s.data, '\n')
	}
	return data[:len(data)-len(s.data)]
}

func (s *sectioner) writeUnless(skips bool, section []byte) error {
	if skips {
		return nil
	}
	return s.write(section)
}

func (s *sectioner) write(section []byte) error {
	c, name := s.c, s.name(s.made)
	if len(section) == 0 && c.Has("elide-empty-files") {
		return nil
	}
	out, err := c.Create(name)
	if err != nil {
		return fileError(name, err)
	}
	s.made++
	if out.Put(section); out.Close() != nil {
		return fmt.Errorf("write error for %s: %w", tool.Quote(name), out.Err())
	}
	if !c.Has("quiet") {
		c.Stdout.Printf("%d\n", len(section))
	}
	return nil
}
