package archive

import (
	"archive/zip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/compress"
	"github.com/whelk-sh/whelk/internal/pattern"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

// This file reads zip archives, for both zip and unzip.

var errNotZip = errors.New("not a zip file")

// zipFile is an archive that stays open until the tool ends.
type zipFile struct {
	*zip.Reader
	info vfs.Info
}

func openZip(c *tool.Call, name string) (*zipFile, error) {
	file, err := c.OpenFile(name, vfs.ReadOnly, 0)
	if err != nil {
		return nil, err
	}
	c.NewInput(file)
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, vfs.EISDIR
	case file.Stored() == nil:
		return nil, errNotZip
	}
	source := &meteredReader{c: c, file: file.Stored(), metering: true}
	reader, err := zip.NewReader(source, info.Size)
	source.metering = false
	if c.Check(); err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, errNotZip
	}
	return &zipFile{reader, info}, nil
}

// meteredReader charges for the library's table of entries as the library reads it.
type meteredReader struct {
	c        *tool.Call
	file     io.ReaderAt
	metering bool
}

func (r *meteredReader) ReadAt(p []byte, offset int64) (int, error) {
	n, err := r.file.ReadAt(p, offset)
	if r.metering {
		const growth = 6 // from an entry's bytes to its struct
		r.c.Must(growth * n)
		// The table is allocated from the count in the zip64 end record, before any entry is read.
		if n == 56 && string(p[:4]) == "PK\x06\x06" {
			entries := binary.LittleEndian.Uint64(p[32:])
			if entries > 1<<27 {
				return 0, errNotZip
			}
			r.c.Must(8 * int(entries))
		}
	}
	return n, err
}

// zipTime returns an entry's time. One without a zone is in the local one.
func zipTime(h *zip.FileHeader, local *time.Location) time.Time {
	t := h.Modified
	if t.Location() == time.UTC {
		return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, local)
	}
	return t.In(local)
}

const zipEncrypted = 1

// zipMethod returns how to decompress an entry, and the method's name in a listing.
func zipMethod(h *zip.FileHeader) (compress.Format, string) {
	switch h.Method {
	case zip.Store:
		return compress.Plain, "Stored"
	case zip.Deflate:
		return compress.Deflate, "Defl:" + string("NXFS"[h.Flags>>1&3])
	case 12:
		return compress.Bzip2, "BZip2"
	}
	return compress.None, fmt.Sprintf("Unk:%03d", h.Method)
}

// badCRC is the error of an entry whose content is not what was stored.
type badCRC struct{ got, want uint32 }

func (e badCRC) Error() string { return fmt.Sprintf("bad CRC %08x  (should be %08x)", e.got, e.want) }

// readEntry writes out an entry's content.
func readEntry(c *tool.Call, w io.Writer, f *zip.File) (readErr, writeErr error) {
	format, method := zipMethod(&f.FileHeader)
	switch {
	case f.Flags&zipEncrypted != 0:
		return nil, c.Unsupported("encryption")
	case format == compress.None:
		return nil, c.Unsupported("compression method " + method)
	}
	raw, err := f.OpenRaw()
	if err != nil {
		return compress.ErrCorrupt, nil
	}
	content := compress.NewReader(&c.Account, format, raw)
	defer content.Close() //nolint:errcheck // never fails
	var sum checksum
	// One byte more than promised is enough to fail the checksum.
	_, readErr, writeErr = pump(c, io.MultiWriter(w, &sum), io.LimitReader(content, int64(min(f.UncompressedSize64, 1<<62))+1))
	if readErr == nil && writeErr == nil && uint32(sum) != f.CRC32 {
		readErr = badCRC{uint32(sum), f.CRC32}
	}
	return readErr, writeErr
}

// zipPatterns are globs on the names of entries.
type zipPatterns struct {
	c        *tool.Call
	texts    []string
	compiled []*pattern.Pattern
	matched  []bool
}

func newZipPatterns(c *tool.Call, texts []string, flags pattern.Flags) *zipPatterns {
	p := &zipPatterns{c: c, texts: texts, matched: make([]bool, len(texts))}
	for _, text := range texts {
		p.compiled = append(p.compiled, compileGlob(c, text, flags))
	}
	return p
}

func (p *zipPatterns) match(name string) (found bool) {
	for i, compiled := range p.compiled {
		if p.c.Check(); compiled.Match(&p.c.Account, name) {
			p.matched[i], found = true, true
		}
	}
	return found
}

// allows is match, except that no patterns at all allow every name.
func (p *zipPatterns) allows(name string) bool { return len(p.texts) == 0 || p.match(name) }

func (p *zipPatterns) unmatched() (texts []string) {
	for i, text := range p.texts {
		if !p.matched[i] {
			texts = append(texts, text)
		}
	}
	return texts
}

// listFlags gives each value its own flag, for those of the letters that take
// every argument up to the next flag, as in "-x a b".
func listFlags(args []string, letters string) (out []string) {
	list := ""
	for i, arg := range args {
		switch {
		case arg == "--":
			return append(out, args[i:]...)
		case len(arg) < 2 || arg[0] != '-':
			if list != "" {
				out = append(out, list)
			}
		case arg[1] != '-' && strings.IndexAny(arg, letters+"dn") == len(arg)-1 && strings.Contains(letters, arg[len(arg)-1:]):
			if list, arg = "-"+arg[len(arg)-1:], arg[:len(arg)-1]; arg == "-" {
				continue
			}
		case arg == "--exclude" || arg == "--include":
			list = arg
			continue
		default:
			list = ""
		}
		out = append(out, arg)
	}
	return out
}

// shownName writes control characters as ^X, so that a name cannot drive a terminal.
func shownName(name string) string {
	var b []byte
	for _, c := range []byte(name) {
		if c < ' ' {
			b, c = append(b, '^'), c+'@'
		}
		b = append(b, c)
	}
	return string(b)
}
