package archive

import (
	"archive/tar"
	"cmp"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/whelk-sh/whelk/internal/filemode"
	"github.com/whelk-sh/whelk/internal/units"
)

// lister is the state of tar's listing.
type lister struct {
	detail     int // 1 for names, 2 for all
	toStderr   bool
	numeric    bool
	utf8       bool
	zone       *time.Location
	timeLayout string
	width      int // of owner and size, which only grows
}

func (t *tarRun) setUpLister() {
	t.lister = lister{
		detail: count(t.Call, "verbose") + count(t.Call, "list"), numeric: t.Has("numeric-owner"), utf8: t.UTF8(),
		toStderr: t.Has("to-stdout") || t.archive == "-" && t.operation == "create",
		zone:     zone(t.Call), timeLayout: "2006-01-02 15:04", width: 19,
	}
	if t.Has("utc") {
		t.detail, t.zone = 2, time.UTC
	}
	if t.Has("full-time") {
		t.timeLayout = "2006-01-02 15:04:05.999999999"
	}
}

// quote writes a name in tar's style, with C's escapes for what cannot be printed.
func (t *tarRun) quote(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || r > '~' || r == '\\' }) {
		return name
	}
	var b []byte
	for name != "" {
		r, size := utf8.DecodeRuneInString(name)
		if i := strings.IndexRune("\a\b\t\n\v\f\r\\", r); i >= 0 {
			b = append(b, '\\', `abtnvfr\`[i])
		} else if unicode.IsGraphic(r) && (r < utf8.RuneSelf || t.utf8 && size > 1) {
			b = append(b, name[:size]...)
		} else {
			for _, raw := range []byte(name[:size]) {
				b = fmt.Appendf(b, `\%03o`, raw)
			}
		}
		name = name[size:]
	}
	return string(b)
}

// show lists a member under a name, as far as -v asks.
func (t *tarRun) show(h *tar.Header, name string) {
	if t.detail == 0 {
		return
	}
	line := t.quote(name)
	if t.detail > 1 {
		line = t.details(h) + line
		switch h.Typeflag {
		case tar.TypeSymlink:
			line += " -> " + t.quote(h.Linkname)
		case tar.TypeLink:
			line += " link to " + t.quote(h.Linkname)
		}
	}
	if t.toStderr {
		t.Stderrf("%s\n", line)
		return
	}
	t.Stdout.WriteString(line)
	t.Stdout.PutByte('\n')
}

func (t *tarRun) details(h *tar.Header) string {
	mode := filemode.Append(nil, headerType(h)|filemode.FromBits(uint32(h.Mode&0o7777)))
	if h.Typeflag == tar.TypeLink {
		mode[0] = 'h'
	}
	user, group := strconv.Itoa(h.Uid), strconv.Itoa(h.Gid)
	if !t.numeric {
		user, group = cmp.Or(t.quote(h.Uname), user), cmp.Or(t.quote(h.Gname), group)
	}
	size := strconv.FormatInt(h.Size, 10)
	if h.Typeflag == tar.TypeChar || h.Typeflag == tar.TypeBlock {
		size = fmt.Sprintf("%d,%d", h.Devmajor, h.Devminor)
	}
	owners := user + "/" + group + " "
	t.width = max(t.width, len(owners)+len(size))
	return fmt.Sprintf("%s %s%*s %s ", mode, owners, t.width-len(owners), size, h.ModTime.In(t.zone).Format(t.timeLayout))
}

// headerType returns the type bits of the file that a header describes.
func headerType(h *tar.Header) fs.FileMode {
	switch h.Typeflag {
	case tar.TypeDir:
		return fs.ModeDir
	case tar.TypeSymlink:
		return fs.ModeSymlink
	case tar.TypeFifo:
		return fs.ModeNamedPipe
	case tar.TypeChar:
		return fs.ModeDevice | fs.ModeCharDevice
	case tar.TypeBlock:
		return fs.ModeDevice
	}
	return 0
}

func binarySize(n int64) string {
	if n < 1024 {
		return strconv.FormatInt(n, 10) + "B"
	}
	return units.Human(n, 1024) + "iB"
}
