package datetime

import (
	"strconv"
	"strings"
	"time"
)

// kind is a sort of token. Punctuation stands for itself, and the others have
// letters so that the grammar can spell a run of tokens as a string.
type kind = byte

const (
	endOfText       kind = 0
	unknown         kind = '?'
	unsignedNumber  kind = 'n'
	signedNumber    kind = 's'
	unsignedDecimal kind = 'f'
	signedDecimal   kind = 'F'
	meridian        kind = 'p' // the value is 0 or 12
	monthName       kind = 'm'
	dayName         kind = 'd'
	zoneName        kind = 'z' // the value is minutes east
	summerZoneName  kind = 'Z'
	localZoneName   kind = 'l' // the value is a season
	dstWord         kind = 'D'
	unitName        kind = 'u' // the value is how many of the unit
	dayShift        kind = 'y'
	ordinal         kind = 'o'
	ago             kind = 'a' // the value is -1, or 1 for "hence"
	letterT         kind = 'T'
)

type unit uint8

const (
	years unit = iota
	months
	days
	seconds
	numUnits
)

type token struct {
	kind     kind
	unit     unit
	negative bool
	digits   int
	value    int64
	nanos    int64 // of a decimal, never negative
}

// lexer cuts a date string into tokens.
type lexer struct {
	rest string
	now  time.Time // in the local zone, whose abbreviations are words too
}

func (l *lexer) next() token {
	for {
		s := l.rest[span(l.rest, isSpace):]
		switch {
		case s == "":
			l.rest = ""
			return token{}
		case isDigit(s[0]):
			return l.number(s, 0)
		case s[0] == '-' || s[0] == '+':
			if l.rest = s[1+span(s[1:], isSpace):]; l.rest != "" && isDigit(l.rest[0]) {
				return l.number(l.rest, s[0])
			}
		case isLetter(s[0]):
			n := span(s, func(b byte) bool { return isLetter(b) || b == '.' })
			l.rest = s[n:]
			return l.word(strings.ToLower(s[:min(n, 20)]))
		case s[0] == '(':
			l.rest = skipComment(s)
		case strings.IndexByte(":/,@", s[0]) >= 0:
			l.rest = s[1:]
			return token{kind: s[0]}
		default:
			return token{kind: unknown}
		}
	}
}

func skipComment(s string) string {
	depth := 0
	for i := range len(s) {
		switch s[i] {
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return s[i+1:]
			}
		}
	}
	return ""
}

func (l *lexer) number(s string, sign byte) token {
	t := token{kind: unsignedNumber, digits: span(s, isDigit), negative: sign == '-'}
	var err error
	if t.value, err = strconv.ParseInt(s[:t.digits], 10, 64); err != nil {
		return token{kind: unknown}
	}
	if t.negative {
		t.value = -t.value
	}
	if sign != 0 {
		t.kind = signedNumber
	}
	if s = s[t.digits:]; len(s) > 1 && (s[0] == '.' || s[0] == ',') && isDigit(s[1]) {
		fraction := s[1 : 1+span(s[1:], isDigit)]
		s = s[1+len(fraction):]
		t.nanos, _ = strconv.ParseInt((fraction[:min(len(fraction), 9)] + "00000000")[:9], 10, 64) // nine digits fit
		if t.negative && strings.Trim(fraction[min(len(fraction), 9):], "0") != "" {
			t.nanos++ // round down
		}
		if t.negative && t.nanos > 0 {
			t.value, t.nanos = t.value-1, 1e9-t.nanos
		}
		if t.kind = unsignedDecimal; sign != 0 {
			t.kind = signedDecimal
		}
	}
	l.rest = s
	return t
}

func (l *lexer) word(word string) token {
	if t, ok := calendarWord(word); ok {
		return t
	}
	if t, ok := l.zoneWord(word); ok {
		return t
	}
	if t, ok := relativeWord(word); ok {
		return t
	}
	// The military zones, from 12 hours west to 12 east.
	switch i := strings.Index("yxwvutsrqponzabcdefghiklm", word); {
	case word == "t":
		return token{kind: letterT, value: -7 * 60}
	case len(word) == 1 && i >= 0:
		return token{kind: zoneName, value: int64(i-12) * 60}
	}
	if t, ok := l.zoneWord(strings.ReplaceAll(word, ".", "")); ok {
		return t
	}
	return token{kind: unknown}
}

func calendarWord(word string) (token, bool) {
	switch word {
	case "am", "a.m.":
		return token{kind: meridian}, true
	case "pm", "p.m.":
		return token{kind: meridian, value: 12}, true
	case "sept", "tues", "wednes", "thur", "thurs":
		word = word[:3]
	}
	if len(word) == 4 {
		word = strings.TrimSuffix(word, ".")
	}
	if month, n := matchMonth(word); n == len(word) {
		return token{kind: monthName, value: int64(month)}, true
	}
	day, n := matchWeekday(word)
	return token{kind: dayName, value: int64(day)}, n == len(word)
}

// matchMonth returns the month whose name or abbreviation starts s, and its length.
func matchMonth(s string) (time.Month, int) {
	for month := time.January; month <= time.December; month++ {
		if n := matchName(s, month.String()); n > 0 {
			return month, n
		}
	}
	return 0, 0
}

func matchWeekday(s string) (time.Weekday, int) {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if n := matchName(s, day.String()); n > 0 {
			return day, n
		}
	}
	return 0, 0
}

func matchName(s, name string) int {
	for _, n := range [...]int{len(name), 3} {
		if len(s) >= n && strings.EqualFold(s[:n], name[:n]) {
			return n
		}
	}
	return 0
}

func relativeWord(word string) (token, bool) {
	count := func(n int64, of unit) (token, bool) { return token{kind: unitName, unit: of, value: n}, true }
	switch strings.TrimSuffix(word, "s") {
	case "year":
		return count(1, years)
	case "month":
		return count(1, months)
	case "fortnight":
		return count(14, days)
	case "week":
		return count(7, days)
	case "day":
		return count(1, days)
	case "hour":
		return count(3600, seconds)
	case "minute", "min":
		return count(60, seconds)
	case "second", "sec":
		return count(1, seconds)
	}
	for i, name := range [...]string{"last", "this", "next", "", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth", "eleventh", "twelfth"} {
		if word == name {
			return token{kind: ordinal, value: int64(i - 1)}, true
		}
	}
	switch word {
	case "first":
		return token{kind: ordinal, value: 1}, true
	case "tomorrow":
		return token{kind: dayShift, value: 1}, true
	case "yesterday":
		return token{kind: dayShift, value: -1}, true
	case "today", "now":
		return token{kind: dayShift}, true
	case "ago":
		return token{kind: ago, value: -1}, true
	case "hence":
		return token{kind: ago, value: 1}, true
	}
	return token{kind: dstWord}, word == "dst"
}

// season says whether a local time is meant to be daylight saving time.
type season int8

const (
	eitherSeason season = iota
	winter
	summer
)

func seasonOf(t time.Time) season {
	if t.IsDST() {
		return summer
	}
	return winter
}

const quarter = 90 * 24 * time.Hour

// commonZones pairs the abbreviations of standard and of summer time.
var commonZones = [...]struct {
	winter, summer string
	minutes        int64
}{
	{"wet", "west", 0}, {"", "bst", 0}, {"art", "", -180}, {"brt", "brst", -180}, {"nst", "ndt", -210},
	{"ast", "adt", -240}, {"clt", "clst", -240}, {"est", "edt", -300}, {"cst", "cdt", -360},
	{"mst", "mdt", -420}, {"pst", "pdt", -480}, {"akst", "akdt", -540}, {"hst", "", -600},
	{"hast", "hadt", -600}, {"sst", "", -720}, {"wat", "", 60}, {"cet", "cest", 60}, {"met", "mest", 60},
	{"mez", "mesz", 60}, {"eet", "eest", 120}, {"cat", "", 120}, {"sast", "", 120}, {"eat", "", 180},
	{"msk", "msd", 180}, {"ist", "", 330}, {"sgt", "", 480}, {"kst", "", 540}, {"jst", "", 540},
	{"gst", "", 600}, {"nzst", "nzdt", 720},
}

func (l *lexer) zoneWord(word string) (token, bool) {
	if word == "gmt" || word == "ut" || word == "utc" {
		return token{kind: zoneName}, true
	}
	for i := range time.Duration(4) {
		t := l.now.Add(i * quarter)
		if name, _ := t.Zone(); strings.EqualFold(name, word) {
			return token{kind: localZoneName, value: int64(seasonOf(t))}, true
		}
	}
	for _, zone := range &commonZones {
		switch word {
		case zone.winter:
			return token{kind: zoneName, value: zone.minutes}, true
		case zone.summer:
			return token{kind: summerZoneName, value: zone.minutes + 60}, true
		}
	}
	return token{}, false
}
