package datetime

import (
	"strconv"
	"strings"
	"time"
)

// Fields is C's struct tm, with the year and month as people count them.
type Fields struct {
	Year, Month, Day     int
	Hour, Minute, Second int
	Weekday              int // Sunday is 0
	YearDay              int // 1 January is 1
	Offset               int // seconds east of UTC, from %z
}

// Strptime reads text by a format as the C library does, and returns what is
// left of it. Fields that the format does not determine keep their values from
// initial. The zone serves only %s.
func Strptime(text, format string, initial Fields, zone *time.Location) (f Fields, rest string, ok bool) {
	s := scanner{Fields: initial, rest: text, zone: zone, century: -1, week: -1}
	if !s.scan(format) {
		return initial, text, false
	}
	s.complete()
	return s.Fields, s.rest, true
}

type scanner struct {
	Fields
	rest          string
	zone          *time.Location
	century, week int  // -1 if not given
	weekStart     int  // the first day of that week
	twelveHour    bool // the hour awaits %p
	afternoon     bool

	hasShortYear, hasMonth, hasDay, hasWeekday, hasYearDay, hasDate bool
}

func (s *scanner) skipSpace() { s.rest = s.rest[span(s.rest, isSpace):] }

func (s *scanner) literal(text string) (ok bool) {
	s.rest, ok = strings.CutPrefix(s.rest, text)
	return ok
}

func (s *scanner) scan(format string) bool {
	for ok := true; format != ""; format = format[1:] {
		switch {
		case isSpace(format[0]):
			s.skipSpace()
		case format[0] != '%':
			ok = s.literal(format[:1])
		default:
			_, n := parseField(format[1:])
			format = format[1+n:]
			ok = format != "" && s.convert(format[0])
		}
		if !ok {
			return false
		}
	}
	return true
}

// number reads as many digits as can stay within high.
func (s *scanner) number(into *int, low, high int) bool {
	s.skipSpace()
	value, n := 0, 0
	for limit := high; limit > 0 && n < len(s.rest) && isDigit(s.rest[n]) && value*10 <= high; limit /= 10 {
		value, n = value*10+int(s.rest[n]-'0'), n+1
	}
	*into, s.rest = value, s.rest[n:]
	return n > 0 && value >= low && value <= high
}

func (s *scanner) convert(verb byte) (ok bool) {
	if format := expansion(verb); format != "" {
		return s.scan(format)
	}
	switch verb {
	case 'H', 'k':
		s.twelveHour = false
		return s.number(&s.Hour, 0, 23)
	case 'I', 'l':
		s.twelveHour = true
		return s.number(&s.Hour, 1, 12)
	case 'M':
		return s.number(&s.Minute, 0, 59)
	case 'S':
		return s.number(&s.Second, 0, 61)
	case 'p':
		word := strings.ToUpper(s.rest[:min(len(s.rest), 2)])
		s.afternoon, s.rest = word == "PM", s.rest[min(len(s.rest), 2):]
		return s.afternoon || word == "AM"
	case 's':
		return s.epoch()
	case 'z':
		return s.offset()
	case 'Z':
		s.skipSpace()
		s.rest = s.rest[span(s.rest, func(b byte) bool { return !isSpace(b) }):]
		return true
	case 'n', 't':
		s.skipSpace()
		return true
	case '%':
		return s.literal("%")
	}
	return s.convertDate(verb)
}

func (s *scanner) convertDate(verb byte) (ok bool) {
	s.hasDate = s.hasDate || strings.IndexByte("bBhCdemyY", verb) >= 0
	switch verb {
	case 'a', 'A':
		day, n := matchWeekday(s.rest)
		s.Weekday, s.rest, s.hasWeekday, ok = int(day), s.rest[n:], true, n > 0
	case 'b', 'B', 'h':
		month, n := matchMonth(s.rest)
		s.Month, s.rest, s.hasMonth, ok = int(month), s.rest[n:], true, n > 0
	case 'C':
		ok = s.number(&s.century, 0, 99)
	case 'd', 'e':
		s.hasDay, ok = true, s.number(&s.Day, 1, 31)
	case 'j':
		s.hasYearDay, ok = true, s.number(&s.YearDay, 1, 366)
	case 'm':
		s.hasMonth, ok = true, s.number(&s.Month, 1, 12)
	case 'u':
		s.hasWeekday, ok = true, s.number(&s.Weekday, 1, 7)
		s.Weekday %= 7
	case 'w':
		s.hasWeekday, ok = true, s.number(&s.Weekday, 0, 6)
	case 'U':
		s.weekStart, ok = 0, s.number(&s.week, 0, 53)
	case 'W':
		s.weekStart, ok = 1, s.number(&s.week, 0, 53)
	case 'y':
		s.hasShortYear, ok = true, s.number(&s.Year, 0, 99)
		s.Year = FullYear(s.Year)
	case 'Y':
		s.hasShortYear, ok = false, s.number(&s.Year, 0, 9999)
	case 'V': // the C library reads the ISO week date and makes nothing of it
		ok = s.number(new(int), 0, 53)
	case 'g':
		ok = s.number(new(int), 0, 99)
	case 'G':
		ok = s.number(new(int), 0, 9999)
	}
	return ok
}

func (s *scanner) epoch() bool {
	n := span(s.rest, isDigit)
	stamp, err := strconv.ParseInt(s.rest[:n], 10, 64)
	t := time.Unix(stamp, 0).In(s.zone)
	_, offset := t.Zone()
	s.Fields = Fields{t.Year(), int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second(), int(t.Weekday()), t.YearDay(), offset}
	s.rest = s.rest[n:]
	return err == nil && Representable(stamp)
}

func (s *scanner) offset() bool {
	if s.skipSpace(); s.literal("Z") {
		s.Offset = 0
		return true
	}
	negative := s.literal("-")
	var hours, minutes int
	if !negative && !s.literal("+") || span(s.rest, isDigit) < 2 || !s.number(&hours, 0, 99) {
		return false
	}
	s.literal(":")
	if n := span(s.rest, isDigit); n == 1 || n > 1 && (s.rest[0] > '5' || !s.number(&minutes, 0, 59)) {
		return false
	}
	if s.Offset = hours*3600 + minutes*60; negative {
		s.Offset = -s.Offset
	}
	return true
}

// complete derives the fields that follow from the ones read.
func (s *scanner) complete() {
	if s.twelveHour {
		if s.Hour %= 12; s.afternoon {
			s.Hour += 12
		}
	}
	if s.century >= 0 {
		if s.Year %= 100; !s.hasShortYear {
			s.Year = 0
		}
		s.Year += s.century * 100
	}
	date := func(month, day int) time.Time { return time.Date(s.Year, time.Month(month), day, 0, 0, 0, 0, time.UTC) }
	byWeek := s.week >= 0 && s.hasWeekday
	if byWeek && !s.hasYearDay {
		firstWeek := (7 + s.weekStart - int(date(1, 1).Weekday())) % 7
		s.YearDay, s.hasYearDay = firstWeek+(s.week-1)*7+(s.Weekday-s.weekStart+7)%7+1, true
	}
	if s.hasYearDay && (byWeek || s.hasDate && !s.hasWeekday) {
		t := date(1, s.YearDay)
		if !s.hasMonth {
			s.Month = int(t.Month())
		}
		if !s.hasDay {
			s.Day = t.Day()
		}
	}
	if s.hasDate && !s.hasWeekday {
		s.Weekday = int(date(s.Month, s.Day).Weekday())
	}
	if s.hasDate && !s.hasYearDay {
		s.YearDay = date(s.Month, 1).YearDay() + s.Day - 1
	}
}
