package datetime

import (
	"cmp"
	"math"
	"time"
)

// resolve works out the moment that the items mean.
func (p *parser) resolve() (t time.Time, ok bool) {
	wall, ok := p.wallClock()
	if !ok {
		return t, false
	}
	zone, wanted := cmp.Or(p.fixedZone, p.now.Location()), p.season
	if p.dates+p.times+p.weekdays+p.zones == 0 {
		wanted = seasonOf(p.now)
	}
	if t = localize(wall, zone, wanted); !wallOf(t).Equal(wall) {
		return t, false
	}
	if p.weekdays > 0 && p.dates == 0 {
		today, weeks := int64(wall.Weekday()), p.weekdayCount
		if weeks > 0 && today != p.weekday {
			weeks--
		}
		if weeks > math.MaxInt32/7 {
			return t, false
		}
		wall = wall.AddDate(0, 0, int((p.weekday-today+7)%7+7*weeks))
		t = localize(wall, zone, eitherSeason)
	}
	if calendar := [seconds]int64(p.shift[:seconds]); calendar != [seconds]int64{} {
		for _, n := range calendar {
			if n != int64(int32(n)) {
				return t, false
			}
		}
		t = localize(wall.AddDate(int(calendar[years]), int(calendar[months]), int(calendar[days])), zone, wanted)
	}
	return time.Unix(t.Unix()+p.shift[seconds], int64(t.Nanosecond())+p.shiftNanos), Representable(t.Unix())
}

// wallClock returns the date and time of day, before any shift, as if in UTC.
func (p *parser) wallClock() (wall time.Time, ok bool) {
	if p.times == 0 && p.shifted && p.dates+p.weekdays == 0 {
		return wallOf(p.now), true
	}
	year, month, day := p.now.Date()
	if p.dates > 0 {
		month, day = time.Month(p.month), int(p.day)
	}
	if p.year.digits > 0 {
		year = int(max(p.year.value, -p.year.value))
	}
	if p.year.digits == 2 {
		year = FullYear(year)
	}
	wall = time.Date(year, month, day, int(p.hour), int(p.minute), int(p.second), int(p.nanos), time.UTC)
	return wall, year < math.MaxInt32 && p.hour < 24 && p.minute < 60 && p.second < 60 && wall.Month() == month && wall.Day() == day
}

// FullYear puts a year of two digits between 1969 and 2068, as POSIX does.
func FullYear(year int) int {
	if year < 69 {
		return year + 2000
	}
	return year + 1900
}

func offsetOf(t time.Time) time.Duration {
	_, offset := t.Zone()
	return time.Duration(offset) * time.Second
}

func wallOf(t time.Time) time.Time { return t.UTC().Add(offsetOf(t)) }

// localize is mktime: it returns when the zone's clocks show wall. A time that
// they skip is moved forward, and one in the wrong season is read with the
// offset of the wanted one.
func localize(wall time.Time, zone *time.Location, wanted season) time.Time {
	with := func(other time.Time) time.Time { return wall.Add(-offsetOf(other)).In(zone) }
	t := with(with(wall.In(zone)))
	if other := with(t); other.After(t) {
		t = other
	}
	for i := time.Duration(1); wanted != eitherSeason && seasonOf(t) != wanted && i <= 12; i++ {
		for _, near := range [...]time.Time{t.Add(-i * quarter / 3), t.Add(i * quarter / 3)} {
			if seasonOf(near) == wanted {
				return with(near)
			}
		}
	}
	return t
}

// ParseStamp reads the digits [[CC]YY]MMDDhhmm[.ss] of "touch -t". The year and
// the zone come from now.
func ParseStamp(text string, now time.Time) (t time.Time, ok bool) {
	format := "%m%d%H%M"
	digits := span(text, isDigit)
	switch digits {
	case 8:
	case 10:
		format = "%y" + format
	case 12:
		format = "%Y" + format
	default:
		return t, false
	}
	if len(text) == digits+len(".ss") {
		format += ".%S"
	}
	f, rest, ok := Strptime(text, format, Fields{Year: now.Year()}, time.UTC)
	wall := time.Date(f.Year, time.Month(f.Month), f.Day, f.Hour, f.Minute, 0, 0, time.UTC)
	t = localize(wall, now.Location(), eitherSeason)
	return t.Add(time.Duration(f.Second) * time.Second), ok && rest == "" && f.Second <= 60 && wall.Day() == f.Day && wallOf(t).Equal(wall)
}
