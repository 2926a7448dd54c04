package eval

import (
	"math"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/datetime"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/jq/value"
)

func (m *Machine) localZone() *time.Location { return datetime.Zone(m.call.Getenv("TZ")) }

func now(m *Machine, _ Value, _ []Value) (Value, error) {
	return value.Float(float64(m.call.Sys.Now().UnixMicro()) / 1e6), nil
}

// brokenDown returns jq's form of a time, with the month and the day of the year from 0.
func (m *Machine) brokenDown(f datetime.Fields, fraction float64) Value {
	return m.Array(value.Int(f.Year), value.Int(f.Month-1), value.Int(f.Day), value.Int(f.Hour), value.Int(f.Minute),
		value.Float(float64(f.Second)+fraction), value.Int(f.Weekday), value.Int(f.YearDay-1))
}

func (m *Machine) timeOfNumber(in Value, zone *time.Location) (time.Time, error) {
	seconds := saturate(in.Float())
	if !datetime.Representable(seconds) {
		return time.Time{}, m.Failf("error converting number of seconds since epoch to datetime")
	}
	return time.Unix(seconds, 0).In(zone), nil
}

// timeOfArray reads a broken-down time, in which missing fields are C's zeros.
func timeOfArray(in Value, zone *time.Location) (t time.Time, ok bool) {
	fields := [8]int{1900}
	for i, item := range in.Items()[:min(in.Len(), len(fields))] {
		if !item.IsNumber() || math.IsNaN(item.Float()) {
			return t, false
		}
		fields[i] = clamp(item.Float())
	}
	return time.Date(fields[0], time.Month(fields[1]+1), fields[2], fields[3], fields[4], fields[5], 0, zone), true
}

func (m *Machine) breakDown(name string, in Value, zone *time.Location) (Value, error) {
	if !in.IsNumber() {
		return m.fail(name + "() requires numeric inputs")
	}
	t, err := m.timeOfNumber(in, zone)
	return unless(m.brokenDown(datetime.Fields{
		Year: t.Year(), Month: int(t.Month()), Day: t.Day(), Hour: t.Hour(), Minute: t.Minute(), Second: t.Second(),
		Weekday: int(t.Weekday()), YearDay: t.YearDay(),
	}, in.Float()-math.Floor(in.Float())), err)
}

func gmtime(m *Machine, in Value, _ []Value) (Value, error) {
	return m.breakDown("gmtime", in, time.UTC)
}

func localtime(m *Machine, in Value, _ []Value) (Value, error) {
	return m.breakDown("localtime", in, m.localZone())
}

func mktime(m *Machine, in Value, _ []Value) (Value, error) {
	if !in.IsArray() {
		return m.fail("mktime requires array inputs")
	}
	t, ok := timeOfArray(in, time.UTC)
	if !ok {
		return m.fail("mktime requires parsed datetime inputs")
	}
	return value.Float(float64(t.Unix())), nil
}

func (m *Machine) formatTime(name string, in, format Value, zone *time.Location) (_ Value, err error) {
	t, ok := time.Time{}, in.IsNumber()
	if ok {
		t, err = m.timeOfNumber(in, zone)
	} else if in.IsArray() {
		t, ok = timeOfArray(in, zone)
	}
	switch {
	case err != nil:
		return none, err
	case !ok:
		return m.fail(name + " requires parsed datetime inputs")
	case !format.IsString():
		return m.fail(name + " requires a string format")
	}
	return m.String(tool.String(datetime.Append(m.Account, nil, format.Text(), t, datetime.Libc))), nil
}

func strftime(m *Machine, in Value, args []Value) (Value, error) {
	return m.formatTime("strftime/1", in, args[0], time.FixedZone("GMT", 0))
}

func strflocaltime(m *Machine, in Value, args []Value) (Value, error) {
	return m.formatTime("strflocaltime/1", in, args[0], m.localZone())
}

func strptime(m *Machine, in Value, args []Value) (Value, error) {
	if !in.IsString() || !args[0].IsString() {
		return m.fail("strptime/1 requires string inputs and arguments")
	}
	unset := datetime.Fields{Year: 1900, Month: 1, Weekday: 8, YearDay: 368} // jq's own marks
	fields, rest, ok := datetime.Strptime(in.Text(), args[0].Text(), unset, m.localZone())
	if !ok || rest != "" && !strings.Contains(" \t\n\v\f\r", rest[:1]) {
		return none, m.Failf(`date "%s" does not match format "%s"`, in.Text(), args[0].Text())
	}
	parts := m.brokenDown(fields, 0)
	if rest != "" {
		m.Push(parts, m.Copy(rest))
	}
	return parts, nil
}
