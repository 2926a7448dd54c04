package files

import (
	"cmp"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/datetime"
	"github.com/whelk-sh/whelk/internal/escape"
	"github.com/whelk-sh/whelk/internal/filemode"
	"github.com/whelk-sh/whelk/internal/owner"
	"github.com/whelk-sh/whelk/internal/printf"
	"github.com/whelk-sh/whelk/internal/quoting"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/units"
	"github.com/whelk-sh/whelk/vfs"
)

var statSpec = tool.Spec{
	Name: "stat", Usage: "[OPTION]... FILE...", Run: stat,
	Summary: "Print the status of files or their filesystem.",
	Flags: `-L, --dereference    follow links
-f, --file-system    describe the filesystem
-c, --format=FORMAT  print this and a newline for each file
--printf=FORMAT      print this, with backslash escapes and no newline
-t, --terse          print one line of numbers
--cached=MODE        accepted, with no effect

%n name, %N quoted name and target, %F type, %s size, %b blocks of %B bytes,
%a octal mode, %A mode as in ls, %f hexadecimal mode, %h links, %i inode,
%u %U owner, %g %G group, %d %D device, %r %R %t %T a device's numbers,
%x %y %z times of access, modification and change, %X %Y %Z those in seconds,
%m mount point, %o block size.
With -f: %b %f %a total, free and available blocks of %S bytes, %T type.`,
	Differs: "Birth times are unknown. With -f, the figures are those of df.",
}

const (
	statHeading = "  File: %N\n  Size: %-10s\tBlocks: %-10b IO Block: %-6o %F\nDevice: %Hd,%Ld\tInode: %-10i  Links: "
	statEnding  = "\nAccess: (%04a/%10.10A)  Uid: (%5u/%8U)   Gid: (%5g/%8G)\nAccess: %x\nModify: %y\nChange: %z\n Birth: %w\n"
	statVolume  = "  File: \"%n\"\n    ID: %-8i Namelen: %-7l Type: %T\nBlock size: %-10s Fundamental block size: %S\n" +
		"Blocks: Total: %-10b Free: %-10f Available: %a\nInodes: Total: %-10c Free: %d\n"
)

// statPrinter prints the status of one file.
type statPrinter struct {
	c       *tool.Call
	name    string
	info    vfs.Info
	quoting quoting.Style
}

func stat(c *tool.Call) error {
	if err := wantOperands(c, 1, unlimited); err != nil {
		return err
	}
	p := statPrinter{c: c, quoting: quoting.Style{Name: "literal", UTF8: c.UTF8()}}
	flag, volume := c.Last("format", "printf"), c.Has("file-system")
	if flag != "" {
		p.quoting.Name = cmp.Or(c.Getenv("QUOTING_STYLE"), "shell-escape-always")
	}
	action := "cannot statx"
	if volume {
		action = "cannot read file system information for"
	}
	for _, p.name = range c.Args {
		var err error
		if p.name == "-" {
			p.info, err = c.FD(0).Stat()
		} else {
			p.info, err = statFile(c, p.name, volume || c.Has("dereference"))
		}
		if failOn(c, err, action, p.name) {
			continue
		}
		if err := p.print(p.format(flag, volume), flag == "printf", volume); err != nil {
			return err
		}
		if flag == "format" {
			c.Stdout.PutByte('\n')
		}
	}
	return nil
}

func (p *statPrinter) format(flag string, volume bool) string {
	switch terse := p.c.Has("terse"); {
	case flag != "":
		return p.c.Value(flag, "")
	case volume && terse:
		return "%n %i %l %t %s %S %b %f %a %c %d\n"
	case volume:
		return statVolume
	case terse:
		return "%n %s %b %f %u %g %D %i %h %t %T %X %Y %Z %W %o\n"
	case p.info.Mode&fs.ModeDevice != 0:
		return statHeading + "%-5h Device type: %Hr,%Lr" + statEnding
	}
	return statHeading + "%h" + statEnding
}

func (p *statPrinter) print(format string, escapes, volume bool) error {
	c, out := p.c, p.c.Stdout
	for size := 0; format != ""; format = format[size:] {
		c.Check()
		switch size = 1; {
		case format[0] == '\\' && escapes:
			size = p.printEscape(format)
		case format[0] != '%':
			out.PutByte(format[0])
		default:
			spec, n := printf.ParseLayout(format[1:])
			layout, rest := format[:1+n], format[1+n:]
			verb := rest[:min(len(rest), 1)]
			if len(rest) > 1 && strings.Contains("Hd Ld Hr Lr", rest[:2]) {
				verb = rest[:2]
			}
			if size = len(layout) + len(verb); verb == "" || verb == "%" {
				if n > 0 {
					return fmt.Errorf("%s: invalid directive", c.QuoteValue(format[:size]))
				}
				out.PutByte('%')
				continue
			}
			room := 2 * spec.Room()
			c.Must(room)
			if volume {
				out.Put(p.appendVolumeFact(out.Spare(), spec, verb))
			} else {
				out.Put(p.appendFact(out.Spare(), spec, verb, strings.HasSuffix(layout, ".")))
			}
			c.Release(room)
		}
	}
	return nil
}

func (p *statPrinter) printEscape(text string) int {
	out := p.c.Stdout
	switch {
	case len(text) == 1:
		p.c.Warnf("warning: backslash at end of format")
		out.PutByte('\\')
		return 1
	case strings.IndexByte(`abefnrtv\"01234567x`, text[1]) >= 0:
		if decoded, size, _ := escape.DecodeOne(out.Spare(), text, escape.PrintfFormat, false); size > 1 {
			out.Put(decoded)
			return size
		}
	}
	p.c.Warnf("warning: unrecognized escape '%s'", text[:2])
	out.PutByte(text[1])
	return 2
}

func appendNumber[T int | int64 | uint32 | uint64](b []byte, spec printf.Spec, verb byte, n T) []byte {
	spec.Verb = verb
	return spec.AppendUint(b, uint64(n))
}

func (p *statPrinter) appendFact(b []byte, spec printf.Spec, verb string, barePoint bool) []byte {
	info := &p.info
	if text, ok := p.textFact(verb); ok {
		if b = spec.AppendString(b, text); verb == "N" && isLink(info.Mode) {
			target, _ := p.c.Readlink(p.name) // it was a link a moment ago
			b = spec.AppendString(append(b, " -> "...), p.quoting.Quote(target))
		}
		return b
	}
	if n, base := p.numberFact(verb); base != 0 {
		return appendNumber(b, spec, base, n)
	}
	if barePoint {
		spec.Precision = 9
	}
	switch verb {
	case "X":
		return appendSeconds(b, spec, info.Atime)
	case "Y":
		return appendSeconds(b, spec, info.Mtime)
	case "Z":
		return appendSeconds(b, spec, info.Ctime)
	case "W":
		return appendSeconds(b, spec, time.Unix(0, 0))
	case "C":
		p.c.Failf("failed to get security context of %s: No data available", tool.Quote(p.name))
		b = nil // the message flushed the buffer that b was part of
	}
	return append(b, '?')
}

func (p *statPrinter) textFact(verb string) (string, bool) {
	c, info := p.c, &p.info
	switch verb {
	case "n":
		return p.name, true
	case "N":
		return p.quoting.Quote(p.name), true
	case "A":
		return filemode.String(info.Mode), true
	case "F":
		return describeType(info), true
	case "U":
		return cmp.Or(owner.Users(c.Sys).Name(info.UID), "UNKNOWN"), true
	case "G":
		return cmp.Or(owner.Groups(c.Sys).Name(info.GID), "UNKNOWN"), true
	case "m":
		return mountPoint(c, p.name), true
	case "w":
		return "-", true
	case "y", "x", "z":
		t := timeField(strings.Index("yxz", verb)).of(info)
		return string(datetime.Append(&c.Account, nil, fullISO, t.In(localZone(c)), datetime.Coreutils)), true
	}
	return "", false
}

// numberFact returns a number and the printf verb for its base, or 0 for none.
func (p *statPrinter) numberFact(verb string) (n uint64, base byte) {
	info := &p.info
	switch base = 'u'; verb {
	case "a":
		return uint64(filemode.Bits(info.Mode)), 'o'
	case "f":
		return uint64(filemode.KindOf(info.Mode).Bits | filemode.Bits(info.Mode)), 'x'
	case "s":
		n = uint64(info.Size)
	case "b":
		n = uint64(info.Allocated / 512)
	case "B":
		n = 512
	case "o":
		n = units.DiskBlock
	case "h":
		n = uint64(info.Links)
	case "i":
		n = info.Ino
	case "u":
		n = uint64(info.UID)
	case "g":
		n = uint64(info.GID)
	case "d", "D":
		n = info.Dev
	case "Hd":
		n = info.Dev >> 8
	case "Ld":
		n = info.Dev & 0xff
	case "r", "R":
		n = uint64(info.Major<<8 | info.Minor)
	case "Hr", "t":
		n = uint64(info.Major)
	case "Lr", "T":
		n = uint64(info.Minor)
	default:
		return 0, 0
	}
	if strings.Contains("DRtT", verb) {
		base = 'x'
	}
	return n, base
}

// appendSeconds takes the precision as a count of decimals.
func appendSeconds(b []byte, spec printf.Spec, t time.Time) []byte {
	decimals := spec.Precision
	spec.Precision, spec.Verb = -1, 'd'
	if decimals <= 0 {
		return spec.AppendInt(b, t.Unix())
	}
	seconds, nanoseconds, sign := t.Unix(), t.Nanosecond(), ""
	if seconds < 0 && nanoseconds > 0 {
		seconds, nanoseconds, sign = -seconds-1, 1e9-nanoseconds, "-"
	}
	fraction := fmt.Sprintf("%09d", nanoseconds)[:min(decimals, 9)] + strings.Repeat("0", max(decimals-9, 0))
	text := fmt.Sprintf("%s%d.%s", sign, seconds, fraction)
	if spec.Flags&(printf.Zero|printf.Left) == printf.Zero && t.Unix() >= 0 {
		text = strings.Repeat("0", max(spec.Width-len(text), 0)) + text
	}
	return spec.AppendString(b, text)
}

func (p *statPrinter) appendVolumeFact(b []byte, spec printf.Spec, verb string) []byte {
	size, used := volumeSpace(p.c)
	switch verb {
	case "n":
		return spec.AppendString(b, p.name)
	case "T":
		return spec.AppendString(b, units.VolumeType)
	case "i":
		return appendNumber(b, spec, 'x', p.info.Dev)
	case "l":
		return appendNumber(b, spec, 'u', 255)
	case "s", "S":
		return appendNumber(b, spec, 'u', units.DiskBlock)
	case "b":
		return appendNumber(b, spec, 'u', size/units.DiskBlock)
	case "a", "f":
		return appendNumber(b, spec, 'u', (size-used)/units.DiskBlock)
	case "c", "d", "t":
		return appendNumber(b, spec, 'u', 0)
	}
	return append(b, '?')
}
