package datetime_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/datetime"
	"github.com/whelk-sh/whelk/internal/shelltest"
)

// now is a Wednesday.
func now() time.Time { return time.Date(2024, 1, 31, 15, 4, 5, 0, datetime.Zone("America/New_York")) }

func TestParseFillsInFromNow(t *testing.T) {
	for text, want := range map[string]string{
		"":                "2024-01-31 00:00:00",
		"now":             "2024-01-31 15:04:05",
		"2 days ago":      "2024-01-29 15:04:05",
		"tomorrow 9am":    "2024-02-01 09:00:00",
		"wednesday":       "2024-01-31 00:00:00",
		"next wed":        "2024-02-07 00:00:00",
		"next friday":     "2024-02-02 00:00:00",
		"last friday":     "2024-01-26 00:00:00",
		"jul 4":           "2024-07-04 00:00:00",
		"next month":      "2024-03-02 15:04:05",
		"+6 months":       "2024-07-31 16:04:05", // keeps the offset of now, as GNU does
		"(why (not)) 7pm": "2024-01-31 19:00:00",
	} {
		if got, ok := datetime.Parse(text, now()); !ok || got.Format(time.DateTime) != want {
			t.Errorf("Parse(%q) = %v, %v; want %s", text, got, ok, want)
		}
	}
}

func TestParseStamp(t *testing.T) {
	for text, want := range map[string]string{
		"02290102": "2024-02-29 01:02:00", "9912312359.60": "2000-01-01 00:00:00", "200102030405.06": "2001-02-03 04:05:06",
		"202302290000": "", "202403100230": "", "0101": "", "01010000.1": "", "13010000": "",
	} {
		if got, ok := datetime.ParseStamp(text, now()); ok != (want != "") || ok && got.Format(time.DateTime) != want {
			t.Errorf("ParseStamp(%q) = %v, %v; want %q", text, got, ok, want)
		}
	}
}

func TestStrptime(t *testing.T) {
	want := datetime.Fields{Year: 2015, Month: 3, Day: 5, Hour: 23, Minute: 51, Second: 47, Weekday: 4, YearDay: 64}
	for format, text := range map[string]string{
		"%Y-%m-%dT%H:%M:%SZ": "2015-03-05T23:51:47Z", "%c": "thursday MAR  5 23:51:47 2015", "%D %r": "3/5/15 11:51:47 pm",
		"%Y%j %T %z": "2015064 23:51:47 +00:00", "%s": "1425599507", "%Y %U %a %T": "2015 09 Thu 23:51:47",
	} {
		if got, rest, ok := datetime.Strptime(text+"!", format, datetime.Fields{}, time.UTC); got != want || rest != "!" || !ok {
			t.Errorf("Strptime(%q, %q) = %+v, %q, %v", text, format, got, rest, ok)
		}
	}
}

func TestZoneNamesCannotReachFiles(t *testing.T) {
	for _, tz := range []string{"../zoneinfo/Asia/Tokyo", "/etc/passwd", "Local", "Asia", "\n"} {
		if _, offset := now().In(datetime.Zone(tz)).Zone(); offset != 0 {
			t.Errorf("Zone(%q) has offset %d", tz, offset)
		}
	}
}

// randomScripts makes scripts of many lines, each in one of several zones.
func randomScripts(line func(r *rand.Rand, pick func(...string) string) string) (scripts []string) {
	r := rand.New(rand.NewPCG(3, 4))
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	for _, zone := range slices.Repeat([]string{"UTC", "America/New_York", "Europe/Berlin", "Asia/Kathmandu", "AAA3BBB,M10.1.0,M3.3.0"}, 2) {
		script := "export TZ=" + zone + "\n"
		for range 25 {
			script += line(r, pick) + "\n"
		}
		scripts = append(scripts, script)
	}
	return scripts
}

func TestRandomFormatsAgreeWithDate(t *testing.T) {
	shelltest.Compare(t, randomScripts(func(r *rand.Rand, pick func(...string) string) string {
		var format strings.Builder
		for range 10 {
			verb := pick(strings.Fields("a A b B c C d D e F g G h H I j k l m M N p P q r R s S T u U V w W x X y Y z :z ::z :::z Z")...)
			format.WriteString("%" + pick("", "", "-", "_", "0", "^", "#", "+") + pick("", "", "1", "3", "12") + verb + "|")
		}
		return fmt.Sprintf("date -d @%d.%d '+%s'", r.Int64N(2e9), r.IntN(1e5), &format)
	})...)
}

func TestRandomDatesAgreeWithDate(t *testing.T) {
	shelltest.Compare(t, randomScripts(func(r *rand.Rand, pick func(...string) string) string {
		year, month, day := 1990+r.IntN(40), 1+r.IntN(12), 1+r.IntN(31)
		date := fmt.Sprintf(pick("%[1]d-%02[2]d-%02[3]d", "%[2]d/%[3]d/%[1]d", "%[3]d %[4]s %[1]d", "%.3[4]s %[3]d, %[1]d", "Tue, %[3]d-%.3[4]s-%[1]d"),
			year, month, day, time.Month(month))
		clock := pick("", "", "13:45", "7:08:09.25", "5pm", "12:01 AM", "0930", "23:59:59")
		zone := pick("", "", "", "UTC", "Z", "+0530", "-08:00", "PST", "EDT", "CET", "GMT+3")
		shift := func() string {
			return pick("+1", "-3", "17", "next", "last", "") + " " + pick("day", "weeks", "month", "years", "hours", "min", "sec") + pick("", "", " ago")
		}
		return fmt.Sprintf("date -d '%s %s %s %s' '+%%F %%T.%%N %%z' || echo invalid", date, clock, zone, pick("", shift(), shift()+" "+shift(), "yesterday"))
	})...)
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"2024-02-29T12:00:00Z +1 week ago", `TZ="X-1" 3rd mon`, "@-1.5", "9223372036854775807 years"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		moment, ok := datetime.Parse(text, now())
		if !ok || moment.Year() < 100 || moment.Year() > 9999 || !datetime.Representable(moment.Unix()) {
			return
		}
		shown := datetime.Append(budget.Unlimited(), nil, "%F %T.%N UTC", moment.UTC(), datetime.Coreutils)
		if back, ok := datetime.Parse(string(shown), now()); !ok || !back.Equal(moment) {
			t.Errorf("%q is %s, which reads back as %v", text, shown, back)
		}
	})
}

func FuzzFormats(f *testing.F) {
	f.Add("%_10Y %Od %::z %", "2024 01")
	f.Add("%C%y %W %u %p%Z", "2099 53 7 pmX")
	f.Fuzz(func(t *testing.T, format, text string) {
		if _, rest, _ := datetime.Strptime(text, format, datetime.Fields{}, time.UTC); !strings.HasSuffix(text, rest) {
			t.Errorf("%q is not the rest of %q", rest, text)
		}
		limited := budget.Budget{Limits: budget.Limits{budget.Memory: 1 << 20}}
		run := limited.Start(t.Context())
		_ = run.Guard(func() error { // a breach is the right answer to a huge width
			if out := datetime.Append(&run.Account, nil, format, now(), datetime.Coreutils); len(out) > 1<<20 {
				t.Errorf("%d bytes were not charged", len(out))
			}
			return nil
		})
		_ = run.Finish()
	})
}
