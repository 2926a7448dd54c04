package datetime

import (
	"math"
	"strings"
	"time"
)

// maxDateLength is far more than any date needs. It keeps Parse brief.
const maxDateLength = 64 << 10

// Parse reads a date in the free form of "date -d", such as "last friday" or
// "2024-02-29 12:00 UTC +1 week". What text leaves open comes from now, whose
// zone is the local one, and in which the result is given.
func Parse(text string, now time.Time) (t time.Time, ok bool) {
	if len(text) > maxDateLength {
		return t, false
	}
	local := now.Location()
	text = text[span(text, isSpace):]
	if rest, found := strings.CutPrefix(text, `TZ="`); found {
		var tz string
		if tz, text, found = strings.Cut(rest, `"`); !found {
			return t, false
		}
		now = now.In(Zone(tz))
	}
	p := parser{lexer: lexer{text, now}}
	for i := range p.ahead {
		p.ahead[i] = p.next()
	}
	if p.at("@") {
		stamp := p.ahead[1]
		ok = strings.IndexByte("nsfF", stamp.kind) >= 0 && p.ahead[2].kind == endOfText
		return time.Unix(stamp.value, stamp.nanos).In(local), ok
	}
	for p.ahead[0].kind != endOfText && !p.bad {
		p.item()
	}
	if p.bad || p.times > 1 || p.dates > 1 || p.weekdays > 1 || p.zones > 1 {
		return t, false
	}
	t, ok = p.resolve()
	return t.In(local), ok
}

// parser gathers the items of a date string, which may come in any order.
type parser struct {
	lexer
	ahead [5]token
	taken [5]token // by the last successful take
	bad   bool

	dates, times, weekdays, zones int // how many of each were seen

	year                  token // has no digits if there is none
	month, day            int64
	hour, minute, second  int64
	nanos                 int64
	weekday, weekdayCount int64
	fixedZone             *time.Location
	season                season
	shifted               bool
	shift                 [numUnits]int64
	shiftNanos            int64
}

// at reports whether the next tokens are of these kinds.
func (p *parser) at(kinds string) bool {
	for i := range len(kinds) {
		if p.ahead[i].kind != kinds[i] {
			return false
		}
	}
	return true
}

// take is at that moves the tokens to p.taken.
func (p *parser) take(kinds string) bool {
	if !p.at(kinds) {
		return false
	}
	p.taken = p.ahead
	for i := copy(p.ahead[:], p.ahead[len(kinds):]); i < len(p.ahead); i++ {
		p.ahead[i] = p.next()
	}
	return true
}

func (p *parser) item() {
	switch {
	case p.relative(), p.clock(), p.zone(), p.date(), p.dayOfWeek():
	case p.take("n"):
		p.number(p.taken[0])
	default:
		p.bad = true
	}
}

func (p *parser) relative() bool {
	if p.take("y") {
		p.addShift(token{value: 1}, token{unit: days, value: p.taken[0].value}, 1)
		return true
	}
	var count, of token
	switch {
	case p.at("nsu"): // such as "20240101 +1 day"
		p.take("n")
		p.number(p.taken[0])
		return p.signedShift()
	case p.take("u"):
		count, of = token{value: 1}, p.taken[0]
	case p.take("nu"), p.take("su"), p.take("ou"):
		count, of = p.taken[0], p.taken[1]
	case p.take("fu"), p.take("Fu"):
		count, of = p.taken[0], p.taken[1]
		p.bad = p.bad || of.unit != seconds || of.value != 1
	default:
		return false
	}
	direction := int64(1)
	if p.take("a") {
		direction = p.taken[0].value
	}
	p.addShift(count, of, direction)
	return true
}

// signedShift takes a shift that is bound to the item before it, and so has no "ago".
func (p *parser) signedShift() bool {
	if !p.take("su") {
		return false
	}
	p.addShift(p.taken[0], p.taken[1], 1)
	return true
}

func (p *parser) addShift(count, of token, direction int64) {
	const limit = 1 << 60 // far outside the calendar, and short of overflow
	if math.Abs(float64(p.shift[of.unit]))+math.Abs(float64(count.value)*float64(of.value)) > limit {
		p.bad = true
	}
	p.shifted = true
	p.shift[of.unit] += direction * count.value * of.value
	p.shiftNanos += direction * count.nanos
}

// clock takes a time of day.
func (p *parser) clock() bool {
	bareHour := p.at("np") || p.at("ns") && !p.at("nss")
	return (bareHour || p.at("n:")) && p.timeOfDay(true)
}

func (p *parser) timeOfDay(meridianAllowed bool) bool {
	switch t := &p.taken; {
	case p.take("n:n:n"), p.take("n:n:f"):
		p.hour, p.minute, p.second, p.nanos = t[0].value, t[2].value, t[4].value, t[4].nanos
	case p.take("n:n"):
		p.hour, p.minute = t[0].value, t[2].value
	case p.at("np"), p.at("ns"):
		p.take("n")
		p.hour = t[0].value
	default:
		return false
	}
	p.times++
	if meridianAllowed && p.take("p") {
		p.bad = p.bad || p.hour < 1 || p.hour > 12
		p.hour = p.hour%12 + p.taken[0].value
	} else if p.at("s") {
		p.setZone(p.offset())
	}
	return true
}

// offset takes +HH, +HHMM or +HH:MM and returns minutes east.
func (p *parser) offset() (minutes int64) {
	const limit = 24 * 60
	switch t := &p.taken; {
	case p.take("s:n"):
		if minutes = t[2].value; t[0].negative {
			minutes = -minutes
		}
		minutes += max(min(t[0].value, limit), -limit) * 60
	case p.take("s") && t[0].digits <= 2:
		minutes = t[0].value * 60
	default:
		minutes = t[0].value/100*60 + t[0].value%100
	}
	p.bad = p.bad || minutes < -limit || minutes > limit
	return minutes
}

func (p *parser) setZone(minutes int64) {
	p.zones++
	p.fixedZone = time.FixedZone("", int(minutes)*60)
}

func (p *parser) zone() bool {
	switch t := &p.taken; {
	case p.take("lD"):
		p.zones, p.season = p.zones+1, summer
	case p.take("l"):
		p.zones, p.season = p.zones+1, season(t[0].value)
	case p.take("zD"):
		p.setZone(t[0].value + 60)
	case p.take("Z"):
		p.setZone(t[0].value)
	case p.take("z"), p.take("T"):
		name := t[0]
		if !p.signedShift() && name.kind == zoneName && p.at("s") {
			name.value += p.offset()
		}
		p.setZone(name.value)
	default:
		return false
	}
	return true
}

func (p *parser) date() bool {
	switch t := &p.taken; {
	case p.take("nss"):
		p.year, p.month, p.day = t[0], -t[1].value, -t[2].value
		if p.take("T") && !p.timeOfDay(false) {
			p.bad = true
		}
	case p.take("n/n/n"):
		if p.month, p.day, p.year = t[0].value, t[2].value, t[4]; t[0].digits >= 4 {
			p.year, p.month, p.day = t[0], t[2].value, t[4].value
		}
	case p.take("n/n"):
		p.month, p.day = t[0].value, t[2].value
	case p.take("nms"):
		p.day, p.month, p.year = t[0].value, t[1].value, t[2]
		p.year.value = -p.year.value
	case p.take("nmn"):
		p.day, p.month, p.year = t[0].value, t[1].value, t[2]
	case p.take("nm"):
		p.day, p.month = t[0].value, t[1].value
	case p.take("mss"):
		p.month, p.day, p.year = t[0].value, -t[1].value, t[2]
		p.year.value = -p.year.value
	case p.take("mn,n"):
		p.month, p.day, p.year = t[0].value, t[1].value, t[3]
	case p.take("mn"):
		p.month, p.day = t[0].value, t[1].value
	default:
		return false
	}
	p.dates++
	return true
}

func (p *parser) dayOfWeek() bool {
	switch t := &p.taken; {
	case p.take("d,"), p.take("d"):
		p.weekday = t[0].value
	case p.take("od"), p.take("nd"):
		p.weekdayCount, p.weekday = t[0].value, t[1].value
	default:
		return false
	}
	p.weekdays++
	return true
}

// number takes a bare number as a year, a date or a time, by what came before it.
func (p *parser) number(n token) {
	switch {
	case p.dates > 0 && p.year.digits == 0 && !p.shifted && (p.times > 0 || n.digits > 2):
		p.year = n
	case n.digits > 4:
		p.dates++
		p.year, p.month, p.day = token{value: n.value / 10000, digits: n.digits - 4}, n.value/100%100, n.value%100
	case n.digits > 2:
		p.times++
		p.hour, p.minute = n.value/100, n.value%100
	default:
		p.times++
		p.hour = n.value
	}
}
