package system

import (
	"fmt"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/datetime"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

var dateSpec = tool.Spec{
	Name: "date", Usage: "[OPTION]... [+FORMAT]", Summary: "Print a date and time.",
	Flags: `-d, --date=STRING  show this time, such as '2024-02-29 +1 week' or '@0'
-f, --file=FILE  show the time on each line of FILE
-r, --reference=FILE  show when FILE was last changed
--resolution  show the step of the clock
-I, --iso-8601[=UNIT]  ISO 8601, down to the date, hours, minutes, seconds or ns
-R, --rfc-email, --rfc-822, --rfc-2822  the form of mail headers
--rfc-3339=UNIT  RFC 3339, down to the date, seconds or ns
-u, --utc, --universal, --uct  use UTC, whatever TZ says
-s, --set=STRING  set the clock, which is not permitted

FORMAT takes the conversions of strftime, and %N, %q and %:z.`,
	Differs: "No `--debug`.",
	Run:     date,
}

func date(c *tool.Call) error {
	format, err := dateFormat(c)
	if err != nil {
		return err
	}
	zone := time.UTC
	if !c.Has("utc") {
		zone = datetime.Zone(c.Getenv("TZ"))
	}
	now := c.Sys.Now().In(zone)
	source, err := dateSource(c)
	if err != nil {
		return err
	}
	text := ""
	if source != "" {
		text = c.Value(source, "")
	}
	switch source {
	case "file":
		return dateEachLine(c, text, format, now)
	case "reference":
		info, err := c.Stat(text)
		if err != nil {
			return fmt.Errorf("%s: %w", tool.QuoteIfNeeded(text), err)
		}
		showDate(c, format, info.Mtime.In(zone))
	case "resolution":
		showDate(c, format, time.Unix(0, int64(max(c.Sys.Tick, 1))).In(zone))
	case "date", "set":
		t, ok := datetime.Parse(text, now)
		showParsed(c, format, text, t, ok)
	default:
		if len(c.Args) == 0 {
			showDate(c, format, now)
		} else {
			t, ok := datetime.ParseStamp(yearFirst(c.Args[0]), now)
			showParsed(c, format, c.Args[0], t, ok)
		}
	}
	return nil
}

// yearFirst turns MMDDhhmm[[CC]YY][.ss] into the order of "touch -t".
func yearFirst(stamp string) string {
	const yearAt = len("MMDDhhmm")
	digits, _, _ := strings.Cut(stamp, ".")
	if len(digits) <= yearAt {
		return stamp
	}
	return digits[yearAt:] + digits[:yearAt] + stamp[len(digits):]
}

// dateSource returns the flag that says which time to show, or "" for the present.
func dateSource(c *tool.Call) (source string, err error) {
	for _, name := range [...]string{"date", "file", "reference", "resolution", "set"} {
		switch {
		case !c.Has(name):
		case source != "" && name == "set":
			return "", c.Usagef("the options to print and set the time may not be used together")
		case source != "":
			return "", c.Usagef("the options to specify dates for printing are mutually exclusive")
		default:
			source = name
		}
	}
	if source != "" && len(c.Args) > 0 {
		return "", c.Usagef("the argument %s lacks a leading '+';\nwhen using an option to specify date(s), any non-option\n"+
			"argument must be a format string beginning with '+'", c.QuoteValue(c.Args[0]))
	}
	return source, nil
}

// dateFormat returns the output format, and takes it off the operands.
func dateFormat(c *tool.Call) (string, error) {
	if err := atMost(c, 1); err != nil {
		return "", err
	}
	var formats []string
	for _, option := range c.Options {
		switch option.Name {
		case "rfc-email":
			formats = append(formats, "%a, %d %b %Y %H:%M:%S %z")
		case "iso-8601", "rfc-3339":
			format, err := standardFormat(c, option)
			if err != nil {
				return "", err
			}
			formats = append(formats, format)
		}
	}
	if len(c.Args) == 1 && strings.HasPrefix(c.Args[0], "+") {
		formats, c.Args = append(formats, c.Args[0][1:]), nil
	}
	switch {
	case len(formats) > 1:
		return "", c.Fatalf(1, "multiple output formats specified")
	case len(formats) == 1:
		return formats[0], nil
	case c.Has("resolution"):
		return "%s.%N", nil
	}
	return "%a %b %e %H:%M:%S %Z %Y", nil
}

func standardFormat(c *tool.Call, option tool.Option) (format string, err error) {
	units, date, point := []string{"hours", "minutes", "date", "seconds", "ns"}, "%Y-%m-%dT", ","
	if option.Name == "rfc-3339" {
		units, date, point = units[2:], "%Y-%m-%d ", "."
	}
	unit := "date"
	if option.HasValue {
		unit, err = c.Choose(option.Name, option.Value, units...)
	}
	switch unit {
	case "hours":
		return date + "%H%:z", nil
	case "minutes":
		return date + "%R%:z", nil
	case "seconds":
		return date + "%T%:z", nil
	case "ns":
		return date + "%T" + point + "%N%:z", nil
	}
	return "%Y-%m-%d", err
}

func dateEachLine(c *tool.Call, name, format string, now time.Time) error {
	in, err := c.Open(name)
	if err != nil {
		return fmt.Errorf("%s: %w", tool.QuoteIfNeeded(name), err)
	}
	for c.Stdout.Err() == nil && in.Scan() {
		text := tool.String(in.Text())
		t, ok := datetime.Parse(text, now)
		showParsed(c, format, text, t, ok)
	}
	if err := in.Err(); err != nil {
		return fmt.Errorf("%s: read error: %w", tool.QuoteIfNeeded(name), err)
	}
	return nil
}

func showParsed(c *tool.Call, format, text string, t time.Time, ok bool) {
	if !ok {
		c.Failf("invalid date %s", c.QuoteValue(text))
		return
	}
	if c.Has("set") || len(c.Args) > 0 {
		c.Failf("cannot set date: %v", vfs.EPERM)
	}
	showDate(c, format, t)
}

func showDate(c *tool.Call, format string, t time.Time) {
	if !datetime.Representable(t.Unix()) {
		c.Failf("time %s is out of range", c.QuoteValue(fmt.Sprint(t.Unix())))
		return
	}
	c.Stdout.Put(datetime.Append(&c.Account, c.Stdout.Spare(), format, t, datetime.Coreutils))
	c.Stdout.PutByte('\n')
}
