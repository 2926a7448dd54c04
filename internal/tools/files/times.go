package files

import (
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/datetime"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

const fullISO = "%Y-%m-%d %H:%M:%S.%N %z"

// timeField is one of a file's times.
type timeField uint8

const (
	modified timeField = iota
	accessed
	statusChanged
)

func (f timeField) of(info *vfs.Info) time.Time {
	switch f {
	case accessed:
		return info.Atime
	case statusChanged:
		return info.Ctime
	}
	return info.Mtime
}

// parseTimeField reads a value of --time.
func parseTimeField(c *tool.Call, word string) (timeField, error) {
	word, err := c.Choose("time", word, "atime", "access", "use", "ctime", "status", "birth", "creation")
	switch word {
	case "atime", "access", "use":
		return accessed, nil
	case "birth", "creation":
		return 0, c.Unsupported("--time=birth")
	}
	return statusChanged, err
}

func localZone(c *tool.Call) *time.Location { return datetime.Zone(c.Getenv("TZ")) }

// timeStyle writes times, those of the last six months in a format of their own.
type timeStyle struct {
	old, recent string
	now         time.Time
}

func newTimeStyle(c *tool.Call, old, recent string) timeStyle {
	return timeStyle{old, recent, c.Sys.Now().In(localZone(c))}
}

// parseTimeStyle reads a value of --time-style.
func parseTimeStyle(c *tool.Call, name string) (timeStyle, error) {
	switch {
	case strings.HasPrefix(name, "+"):
		old, recent, two := strings.Cut(name[1:], "\n")
		if !two {
			recent = old
		}
		return newTimeStyle(c, old, recent), nil
	case abbreviates(name, "full-iso", 1):
		return newTimeStyle(c, fullISO, fullISO), nil
	case abbreviates(name, "long-iso", 3):
		return newTimeStyle(c, "%Y-%m-%d %H:%M", "%Y-%m-%d %H:%M"), nil
	case abbreviates(name, "iso", 1) && c.Spec.Name == "du":
		return newTimeStyle(c, "%Y-%m-%d", "%Y-%m-%d"), nil
	case abbreviates(name, "iso", 1):
		return newTimeStyle(c, "%Y-%m-%d ", "%m-%d %H:%M"), nil
	case abbreviates(name, "locale", 3), strings.HasPrefix(name, "posix-") && !c.UTF8():
		return newTimeStyle(c, "%b %e  %Y", "%b %e %H:%M"), nil
	case strings.HasPrefix(name, "posix-"):
		return parseTimeStyle(c, name[strings.LastIndex(name, "posix-")+len("posix-"):])
	}
	return timeStyle{}, c.Usagef("invalid argument %s for %s\nValid arguments are: full-iso, long-iso, iso, locale, +FORMAT",
		c.QuoteValue(name), c.QuoteValue("time style"))
}

func (s *timeStyle) append(c *tool.Call, b []byte, t time.Time) []byte {
	const halfYear = 31556952 / 2 * time.Second
	if t.After(s.now) {
		s.now = c.Sys.Now().In(s.now.Location()) // the file may be newer than the tool
	}
	format := s.old
	if age := s.now.Sub(t); age >= -c.Sys.Tick && age < halfYear {
		format = s.recent
	}
	return datetime.Append(&c.Account, b, format, t.In(s.now.Location()), datetime.Coreutils)
}
