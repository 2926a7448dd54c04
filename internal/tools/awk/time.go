package awk

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/datetime"
)

// zone is the latest value of TZ, and what it means.
type zone struct {
	name     string
	location *time.Location
}

// location returns the zone of a time function, whose last argument may ask for UTC.
func (m *machine) location(args []value, utcFlag int) *time.Location {
	if len(args) > utcFlag && args[utcFlag].isTrue() {
		return time.FixedZone("GMT", 0)
	}
	name := m.c.Getenv("TZ")
	if m.environment != nil {
		name = m.string(m.lookup(m.environment, "TZ"))
	}
	if m.zone.location == nil || m.zone.name != name {
		m.zone = zone{name, datetime.Zone(name)}
	}
	return m.zone.location
}

func builtinSystime(m *machine, _ []value) value { return number(float64(m.c.Sys.Now().Unix())) }

func builtinStrftime(m *machine, args []value) value {
	layout, seconds := defaultTimeFormat, m.c.Sys.Now().Unix()
	if len(args) > 0 {
		layout = m.string(args[0])
	} else if m.processInfo != nil {
		layout = m.string(m.lookup(m.processInfo, "strftime"))
	}
	if len(args) > 1 {
		var ok bool
		if seconds, ok = asInt64(math.Trunc(args[1].number())); !ok || !datetime.Representable(seconds) {
			return text("")
		}
	}
	t := time.Unix(seconds, 0).In(m.location(args, 2))
	m.buffer = datetime.Append(&m.c.Account, m.buffer[:0], layout, t, datetime.Libc)
	return m.keep(m.buffer)
}

func builtinMktime(m *machine, args []value) value {
	parts := [7]int{6: -1} // year, month, day, hour, minute, second, daylight saving
	rest := m.string(args[0])
	for i := range parts {
		rest = strings.TrimLeft(rest, " \t\n")
		sign := leading(rest, "+-", 1)
		digits := sign + leading(rest[len(sign):], "0123456789", len(rest))
		n, err := strconv.ParseInt(digits, 10, 32)
		if err != nil && i < 6 {
			return number(-1)
		} else if err == nil {
			parts[i], rest = int(n), rest[len(digits):]
		}
	}
	t := time.Date(parts[0], time.Month(parts[1]), parts[2], parts[3], parts[4], parts[5], 0, m.location(args, 1))
	if saving := parts[6]; saving == 0 && t.IsDST() {
		t = t.Add(time.Hour)
	} else if saving > 0 && !t.IsDST() {
		t = t.Add(-time.Hour)
	}
	return number(float64(t.Unix()))
}
