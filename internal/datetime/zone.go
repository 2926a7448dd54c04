// Package datetime reads and writes times as GNU's tools do.
//
// [Zone] interprets a TZ value, [Append] is strftime, [Strptime] is its
// inverse, and [Parse] reads the free-form dates of "date -d". Nothing here
// looks at the host's zone, files or clock.
package datetime

import (
	"archive/zip"
	_ "embed" // for the zone data
	"encoding/binary"
	"io/fs"
	"strings"
	"sync"
	"time"
)

// zoneData is the IANA time zone database (public domain) as Go distributes it.
// Package time would look for the host's copy first.
//
//go:generate cp $GOROOT/lib/time/zoneinfo.zip .
//go:embed zoneinfo.zip
var zoneData string

var zones struct {
	once   sync.Once
	files  fs.FS
	loaded sync.Map // by name, which bounds it
}

// Zone returns the zone that a value of TZ means: an IANA name or a POSIX rule
// such as EST5EDT,M3.2.0,M11.1.0. As in the C library, anything else is UTC
// under the name that the value starts with.
func Zone(tz string) *time.Location {
	const maxLength = 255
	if tz = strings.TrimPrefix(tz, ":"); tz == "" || tz == "UTC" || tz == "/etc/localtime" {
		return time.UTC
	}
	tz = tz[:min(len(tz), maxLength)]
	if zone := namedZone(strings.TrimPrefix(tz, "/usr/share/zoneinfo/")); zone != nil {
		return zone
	}
	return ruleZone(tz)
}

func namedZone(name string) *time.Location {
	if zone, ok := zones.loaded.Load(name); ok {
		return zone.(*time.Location)
	}
	zones.once.Do(func() {
		files, err := zip.NewReader(strings.NewReader(zoneData), int64(len(zoneData)))
		if err != nil {
			panic("datetime: the embedded zone data is damaged")
		}
		zones.files = files
	})
	data, err := fs.ReadFile(zones.files, name)
	if err != nil {
		return nil
	}
	name = strings.Clone(name)
	zone, err := time.LoadLocationFromTZData(name, data)
	if err != nil {
		return nil
	}
	zones.loaded.Store(name, zone)
	return zone
}

// ruleZone has package time interpret a POSIX rule, which it accepts only as
// the footer of a zone file (RFC 8536). The file's one zone stands if the rule
// is not valid.
func ruleZone(rule string) *time.Location {
	name := rule[:span(rule, isLetter)]
	if len(name) < 3 {
		name = ""
	}
	var file []byte
	for range 2 { // the 32-bit block and the 64-bit one
		file = append(file, "TZif2"...)
		file = append(file, make([]byte, 15+4*4)...)
		file = binary.BigEndian.AppendUint32(file, 1)
		file = binary.BigEndian.AppendUint32(file, uint32(len(name)+1))
		file = append(file, "\x00\x00\x00\x00\x00\x00"+name+"\x00"...)
	}
	zone, err := time.LoadLocationFromTZData(rule, append(file, "\n"+rule+"\n"...))
	if err != nil {
		return time.UTC
	}
	return zone
}

func isLetter(b byte) bool { return (b|' ')-'a' < 26 }
func isDigit(b byte) bool  { return b-'0' < 10 }
func isSpace(b byte) bool  { return b == ' ' || b-'\t' < 5 }

// span returns the length of the prefix of s whose bytes are all in a class.
func span(s string, in func(byte) bool) (n int) {
	for n < len(s) && in(s[n]) {
		n++
	}
	return n
}

// Representable reports whether the C library can give a Unix time a year.
func Representable(seconds int64) bool {
	return seconds >= -67768040609740800 && seconds <= 67768036191676799
}
