package archive

import (
	"archive/tar"
	"cmp"
	"io/fs"
	"strconv"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/datetime"
	"github.com/whelk-sh/whelk/internal/filemode"
	"github.com/whelk-sh/whelk/internal/owner"
	"github.com/whelk-sh/whelk/internal/walk"
	"github.com/whelk-sh/whelk/vfs"
)

// overrides is what the flags store in place of a file's own attributes, and their limits on age.
type overrides struct {
	user, group                 *account
	mode                        *filemode.Change
	mtime                       time.Time
	modifiedSince, changedSince time.Time
}

type account struct {
	name string
	id   int
}

func (p *packer) applyOverride(flag, value string) (err error) {
	switch flag {
	case "owner":
		p.user = parseAccount(owner.Users(p.Sys), value, p.Sys.UID)
	case "group":
		p.group = parseAccount(owner.Groups(p.Sys), value, p.Sys.GID)
	case "mode":
		change, ok := filemode.Parse(value)
		if p.mode = &change; !ok {
			err = p.fatalf("Invalid mode given on option")
		}
	case "mtime":
		p.mtime, err = p.parseDate(value)
	case "newer-mtime":
		p.modifiedSince, err = p.parseDate(value)
	case "newer":
		p.changedSince, err = p.parseDate(value)
	case "sort":
		if order, err := p.Choose("sort", value, "none", "name", "inode"); err != nil || order != "inode" {
			return err
		}
		err = p.Unsupported("--sort=inode")
	case "pax-option":
		for item := range strings.SplitSeq(value, ",") {
			if item != "delete=atime" && item != "delete=ctime" && !strings.HasPrefix(item, "exthdr.name=") {
				return p.Unsupported("--pax-option=" + item)
			}
		}
	}
	return err
}

// parseAccount reads NAME, ID or NAME:ID. An unknown name goes with one's own id.
func parseAccount(table owner.Table, text string, own int) *account {
	name, number, both := strings.Cut(text, ":")
	if both {
		id, _ := table.Parse(number)
		return &account{name, id}
	}
	if id, ok := table.Parse(text); ok {
		return &account{table.Name(id), id}
	}
	return &account{name, own}
}

func (p *packer) parseDate(text string) (time.Time, error) {
	if strings.HasPrefix(text, "/") || strings.HasPrefix(text, ".") {
		info, err := p.Stat(text)
		if err != nil {
			p.cannot("stat", text, err)
			err = p.Usagef("Date sample file not found")
		}
		return info.Mtime, err
	}
	date, ok := datetime.Parse(text, p.Sys.Now().In(zone(p.Call)))
	if !ok {
		return date, p.Usagef("Unknown date format %s", p.QuoteValue(text))
	}
	return date, nil
}

// describe returns nil for a file that cannot be read.
func (p *packer) describe(n *walk.Node, name string, info *vfs.Info) (h *tar.Header, err error) {
	h = &tar.Header{Format: p.format}
	if h.Name, err = p.transform(p.relative(name, "member names"), memberName); err != nil {
		return nil, err
	}
	first, seen := p.linked[[2]uint64{info.Dev, info.Ino}]
	switch kind := info.Mode.Type(); {
	case kind == fs.ModeDir:
		h.Typeflag, h.Name = tar.TypeDir, withSlash(cmp.Or(h.Name, "."), true)
	case seen:
		h.Typeflag, h.Linkname = tar.TypeLink, first
	case kind == 0:
		h.Typeflag, h.Size = tar.TypeReg, info.Size
	case kind == fs.ModeSymlink:
		target, err := p.Readlink(n.Abs)
		if err != nil {
			p.unreadable("readlink", name, err)
			return nil, nil
		}
		h.Typeflag = tar.TypeSymlink
		if h.Linkname, err = p.transform(target, symlinkTarget); err != nil {
			return nil, err
		}
	case kind == fs.ModeNamedPipe:
		h.Typeflag = tar.TypeFifo
	default:
		if h.Typeflag, h.Devmajor, h.Devminor = tar.TypeBlock, int64(info.Major), int64(info.Minor); kind&fs.ModeCharDevice != 0 {
			h.Typeflag = tar.TypeChar
		}
	}
	p.setAttributes(h, info)
	return h, nil
}

func (p *packer) setAttributes(h *tar.Header, info *vfs.Info) {
	mode := info.Mode
	if p.mode != nil {
		mode = p.mode.Apply(mode, p.Umask)
	}
	h.Mode = int64(filemode.Bits(mode) & 0o7777)
	user := cmp.Or(p.user, &account{owner.Users(p.Sys).Name(info.UID), info.UID})
	group := cmp.Or(p.group, &account{owner.Groups(p.Sys).Name(info.GID), info.GID})
	if h.Uid, h.Gid = user.id, group.id; !p.numeric {
		h.Uname, h.Gname = user.name, group.name
	}
	if h.ModTime = info.Mtime; !p.mtime.IsZero() && (info.Mtime.After(p.mtime) || !p.Has("clamp-mtime")) {
		h.ModTime = p.mtime
	}
	if p.format != tar.FormatPAX {
		h.ModTime = h.ModTime.Truncate(time.Second)
	}
}

// encode puts the blocks of a header in p.header, if its format can hold it.
func (p *packer) encode(h *tar.Header) bool {
	p.header.Reset()
	if tar.NewWriter(&p.header).WriteHeader(h) != nil {
		return false
	}
	if p.format == tar.FormatGNU {
		p.respell(p.header.Bytes())
	}
	return true
}

// respell fills the unused fields of headers as GNU does, which gives a
// reproducible archive the same checksum.
func (p *packer) respell(blocks []byte) {
	const modeAt, sizeAt, checksumAt, typeAt, userAt, groupAt, deviceAt, deviceEnd = 100, 124, 148, 156, 265, 297, 329, 345
	for len(blocks) > 0 {
		header, length := blocks[:tarBlock], int64(tarBlock)
		switch header[typeAt] {
		case tar.TypeChar, tar.TypeBlock:
			return
		case tar.TypeGNULongName, tar.TypeGNULongLink:
			if copy(header[modeAt:], "0000644"); !p.numeric {
				copy(header[userAt:], "root")
				copy(header[groupAt:], "root")
			}
			size, _ := strconv.ParseInt(string(header[sizeAt:sizeAt+11]), 8, 64) // as the library wrote it
			length += roundUp(size, tarBlock)
		}
		clear(header[deviceAt:deviceEnd])
		copy(header[checksumAt:], "        ")
		sum := 0
		for _, b := range header {
			sum += int(b)
		}
		const digits = 6
		for i := range digits {
			header[checksumAt+i] = '0' + byte(sum>>(3*(digits-1-i))&7)
		}
		header[checksumAt+digits] = 0
		blocks = blocks[length:]
	}
}
