package archive

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"io/fs"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/whelk-sh/whelk/internal/compress"
	"github.com/whelk-sh/whelk/internal/tool"
)

func (z *zipRun) writeEntries(out io.Writer, steps []zipStep) error {
	w := zip.NewWriter(out)
	entries := 0
	for _, step := range steps {
		z.Check()
		if step.verb == "deleting" {
			z.say("deleting: %s\n", shownName(step.old.Name))
			continue
		}
		if step.source != nil {
			z.say("%s: %s", step.verb, shownName(step.source.name))
			if err := z.writeSource(w, step.source); err != nil {
				return err
			}
		}
		if step.old != nil && (step.source == nil || !step.source.stored) {
			if err := z.copyEntry(w, step.old); err != nil {
				return err
			}
		}
		entries++
	}
	if entries == 0 {
		z.say("\tzip warning: zip file empty\n")
	}
	return cmp.Or(w.SetComment(z.old.Comment), w.Close())
}

func (z *zipRun) copyEntry(w *zip.Writer, f *zip.File) error {
	raw, err := f.OpenRaw()
	if err != nil {
		return err
	}
	entry, err := w.CreateRaw(new(f.FileHeader))
	if err != nil || strings.HasSuffix(f.Name, "/") && f.UncompressedSize64 == 0 && f.CompressedSize64 == 0 {
		return err
	}
	_, readErr, writeErr := pump(z.Call, entry, raw)
	return cmp.Or(readErr, writeErr)
}

func (z *zipRun) writeSource(w *zip.Writer, s *zipSource) error {
	in, err := z.openSource(s)
	if err != nil {
		z.say("\n\tzip warning: %v\n\tzip warning: could not open for reading: %s\n", err, shownName(s.name))
		z.Status = 18
		return nil
	}
	defer in.Close()
	level, _ := strconv.Atoi(z.Value("level", "6")) // too many digits give the highest
	if !s.mode.IsRegular() || slices.Contains([]string{".zip", ".Z", ".zoo", ".arc", ".lzh", ".arj"}, path.Ext(s.name)) && level < 9 {
		level = 0
	}
	h := z.header(s, level)
	const wholeSize = 1 << 20
	if head := in.Peek(wholeSize + 1); len(head) <= wholeSize {
		err = cmp.Or(in.Err(), z.writeWhole(w, h, head, level))
	} else {
		err = z.writeStream(w, h, in, s, level)
	}
	if err != nil {
		return err
	}
	if s.stored = true; h.Method == zip.Store {
		z.say(" (stored 0%%)\n")
	} else {
		z.say(" (deflated %d%%)\n", savedPercent(h.UncompressedSize64, h.CompressedSize64))
	}
	return nil
}

func savedPercent(plain, packed uint64) int {
	if plain == 0 {
		return 0
	}
	return int(math.Round(100 * (float64(plain) - float64(packed)) / float64(plain)))
}

func (z *zipRun) openSource(s *zipSource) (*tool.Input, error) {
	switch s.mode.Type() {
	case fs.ModeDir:
		return z.WrapInput(strings.NewReader("")), nil
	case fs.ModeSymlink:
		target, err := z.Readlink(s.path)
		return z.WrapInput(strings.NewReader(target)), err
	}
	return z.Open(s.path)
}

func (z *zipRun) header(s *zipSource, level int) *zip.FileHeader {
	const utf8Name, slowest, fastest = 0x800, 2, 4
	h := &zip.FileHeader{Name: s.name, CreatorVersion: 30, ReaderVersion: 20}
	h.SetMode(s.mode)
	if utf8.ValidString(s.name) && utf8.RuneCountInString(s.name) < len(s.name) {
		h.Flags |= utf8Name
	}
	if level > 0 {
		h.Method = zip.Deflate
	}
	switch level {
	case 1, 2:
		h.Flags |= fastest
	case 8, 9:
		h.Flags |= slowest
	}
	// MS-DOS times go from 1980 to 2107 in steps of two seconds; zip rounds up.
	t := time.Unix((s.mtime.Unix()+1)&^1, 0).In(z.zone)
	if t.Year() < 1980 {
		t = time.Date(1980, 1, 1, 0, 0, 0, 0, z.zone)
	}
	//nolint:staticcheck // a raw entry's Modified is ignored
	h.ModifiedDate, h.ModifiedTime = uint16((min(t.Year(), 2107)-1980)<<9|int(t.Month())<<5|t.Day()), uint16(t.Hour()<<11|t.Minute()<<5|t.Second()/2)
	if seconds := s.mtime.Unix(); !z.Has("strip-extra") && seconds >= 0 && seconds <= math.MaxUint32 {
		h.Extra = binary.LittleEndian.AppendUint32([]byte("UT\x05\x00\x01"), uint32(seconds))
	}
	return h
}

// writeWhole writes a small file, and stores it plain if compression gains nothing.
func (z *zipRun) writeWhole(w *zip.Writer, h *zip.FileHeader, data []byte, level int) error {
	var sum checksum
	_, _ = sum.Write(data) // never fails
	h.CRC32, h.UncompressedSize64, h.Method = uint32(sum), uint64(len(data)), zip.Store
	if level > 0 && len(data) > 0 {
		z.Must(2 * len(data))
		defer z.Release(2 * len(data))
		var packed bytes.Buffer
		packer := compress.NewWriter(z.Process, compress.Deflate, &packed, compress.Options{Level: level})
		_, _ = packer.Write(data) // Close repeats the error
		if err := packer.Close(); err != nil {
			return err
		}
		if packed.Len() < len(data) {
			data, h.Method = packed.Bytes(), zip.Deflate
		}
	}
	h.CompressedSize64 = uint64(len(data))
	entry, err := w.CreateRaw(h)
	if err == nil {
		_, err = entry.Write(data)
	}
	return err
}

// writeStream writes a large file. Its sizes follow it, except that a stored
// file is read twice, since readers could not find its end otherwise.
func (z *zipRun) writeStream(w *zip.Writer, h *zip.FileHeader, in *tool.Input, s *zipSource, level int) error {
	const sizesFollow = 8
	var sum checksum
	if file := in.File().Stored(); level == 0 && file != nil && s.size >= 0 {
		n, err, _ := pump(z.Call, &sum, io.NewSectionReader(file, 0, s.size))
		if err != nil {
			return err
		}
		h.CRC32, h.UncompressedSize64, h.CompressedSize64 = uint32(sum), uint64(n), uint64(n)
		entry, err := w.CreateRaw(h)
		if err != nil {
			return err
		}
		_, readErr, writeErr := pump(z.Call, entry, io.LimitReader(in, n))
		return cmp.Or(readErr, writeErr)
	}
	h.Flags, h.Method = h.Flags|sizesFollow, zip.Deflate
	entry, err := w.CreateRaw(h)
	if err != nil {
		return err
	}
	packed := &counter{w: entry}
	packer := compress.NewWriter(z.Process, compress.Deflate, packed, compress.Options{Level: max(level, 1)})
	n, readErr, writeErr := pump(z.Call, io.MultiWriter(packer, &sum), in)
	err = cmp.Or(readErr, writeErr, packer.Close())
	// The library reads these when the next entry starts.
	h.CRC32, h.UncompressedSize64, h.CompressedSize64 = uint32(sum), uint64(n), uint64(packed.n)
	h.UncompressedSize, h.CompressedSize = uint32(min(n, math.MaxUint32)), uint32(min(packed.n, math.MaxUint32)) //nolint:staticcheck // it reads both
	return err
}
