package find

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/datetime"
	"github.com/whelk-sh/whelk/vfs"
)

const oneDay = 24 * time.Hour

// timeOf returns the time that the letter a, c or m stands for.
func timeOf(info *vfs.Info, letter byte) time.Time {
	switch letter {
	case 'a':
		return info.Atime
	case 'c':
		return info.Ctime
	}
	return info.Mtime
}

func secondsBetween(from, to time.Time) float64 {
	return float64(to.Unix()-from.Unix()) + float64(to.Nanosecond()-from.Nanosecond())/1e9
}

// age compiles -mtime, -mmin and their kin. GNU rounds days down and minutes
// up, so that -mtime 1 is from 24 to 48 hours and -mmin 1 from 0 to 60 seconds.
func (p *parser) age(name, value string) (test, error) {
	order, number := cutSign(value)
	count, err := strconv.ParseFloat(number, 64)
	if err != nil || math.IsNaN(count) || math.IsInf(count, 0) {
		return nil, invalidArgument(name, value)
	}
	unit, end := oneDay.Seconds(), p.dayEnd
	if strings.HasSuffix(name, "min") {
		unit = time.Minute.Seconds()
	}
	limit := count * unit
	switch {
	case !strings.HasSuffix(name, "time"):
	case order < 0:
		limit++
	default:
		limit += unit
	}
	return p.withStatus(func(info *vfs.Info) bool {
		age := secondsBetween(timeOf(info, name[1]), end)
		if name == "-used" {
			if age = secondsBetween(info.Ctime, info.Atime); age < 0 {
				return false
			}
		}
		switch order {
		case -1:
			return age < limit
		case 1:
			return age > limit
		}
		return limit-unit <= age && age < limit
	}), nil
}

func (p *parser) newer(name, value string) (test, error) {
	own, other := name[1], byte('m') // -anewer, -cnewer, and n for -newer
	if len(name) == len("-newerXY") {
		own, other = name[6], name[7]
		if strings.IndexByte("acm", own) < 0 || strings.IndexByte("acmt", other) < 0 {
			return nil, fmt.Errorf("invalid predicate `%s'", name)
		}
	}
	var threshold time.Time
	if other == 't' {
		var ok bool
		if threshold, ok = datetime.Parse(value, p.now); !ok {
			return nil, fmt.Errorf("I cannot figure out how to interpret %s as a date or time", p.c.QuoteValue(value))
		}
	} else {
		info, err := p.reference(value)
		if err != nil {
			return nil, err
		}
		threshold = timeOf(&info, other)
	}
	return p.withStatus(func(info *vfs.Info) bool { return timeOf(info, own).After(threshold) }), nil
}

func (f *finder) strftime(b []byte, format string, t time.Time) []byte {
	return datetime.Append(&f.c.Account, b, format, t.In(f.now.Location()), datetime.Libc)
}

// appendFraction appends the ten decimals that find gives seconds.
func appendFraction(b []byte, t time.Time) []byte {
	point := len(b)
	b = strconv.AppendInt(b, 1e9+int64(t.Nanosecond()), 10) // the 1 keeps the leading zeros
	b[point] = '.'
	return append(b, '0')
}

// appendTime writes a time for %Tk and its kin, or for %t if k is 0.
func (f *finder) appendTime(b []byte, k byte, t time.Time) []byte {
	switch k {
	case 0:
		return f.strftime(appendFraction(f.strftime(b, "%a %b %e %T", t), t), " %Y", t)
	case '@':
		return appendFraction(strconv.AppendInt(b, t.Unix(), 10), t)
	case '+':
		return appendFraction(f.strftime(b, "%F+%T", t), t)
	case 'S', 'T', 'X':
		return appendFraction(f.strftime(b, string([]byte{'%', k}), t), t)
	}
	return f.strftime(b, string([]byte{'%', k}), t)
}
