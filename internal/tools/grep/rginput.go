package grep

import (
	"bytes"
	"fmt"
	"path"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/whelk-sh/whelk/internal/globset"
	"github.com/whelk-sh/whelk/internal/tool"
)

// rgInputs is the flags that say how a file becomes the text to search.
type rgInputs struct {
	preprocessor string
	preGlobs     globset.Set
	decompress   bool
	encoding     encoding.Encoding // for a file without a byte-order mark; may be nil
	raw          bool              // a byte-order mark is data
}

func (r *ripgrep) readInputs() error {
	c := r.c
	r.decompress = r.on("search-zip", "pre")
	if r.on("pre", "search-zip") {
		r.preprocessor = c.Value("pre", "")
	}
	for _, glob := range c.Values("pre-glob") {
		if err := r.preGlobs.Add(c, glob, false); err != nil {
			return err
		}
	}
	if !r.on("encoding") {
		return nil
	}
	switch name := strings.ToLower(c.Value("encoding", "")); name {
	case "auto":
	case "none":
		r.raw, r.encoding = true, nil
	case "utf-8", "utf8":
		r.encoding = unicode.UTF8
	case "utf-16", "utf-16le":
		r.encoding = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case "utf-16be":
		r.encoding = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case "latin1", "l1", "iso-8859-1", "iso8859-1", "windows-1252", "cp1252", "ascii", "us-ascii":
		r.encoding = charmap.Windows1252
	default:
		return c.Unsupported("--encoding " + name)
	}
	return nil
}

// filterFor returns the program that a file is to go through, if any.
func (r *ripgrep) filterFor(t *target) []string {
	switch {
	case t.path == "-":
	case r.preprocessor != "":
		if r.preGlobs.Override(r.c, strings.TrimPrefix(t.name, "./"), path.Base(t.name), false) != globset.Excludes {
			return []string{r.preprocessor, t.name}
		}
	case r.decompress:
		switch path.Ext(t.name) {
		case ".gz", ".tgz":
			return []string{"gzip", "-dc"}
		case ".bz2", ".tbz2":
			return []string{"bzip2", "-dc"}
		case ".xz", ".txz":
			return []string{"xz", "-dc"}
		case ".zst", ".zstd":
			return []string{"zstd", "-dcq"}
		}
	}
	return nil
}

func (w *rgWorker) search(t *target) error {
	var err error
	if w.re == nil {
		w.listFile(t)
	} else {
		err = w.searchFile(t)
	}
	if w.c.Stopped() {
		return w.c.Err()
	}
	if err != nil {
		w.out.inTurn(w.complaint(t.name + ": " + osError(err)))
	}
	if w.mode == printNothing && w.matched.Load() && !w.stats {
		return errEnough
	}
	return nil
}

func (w *rgWorker) searchFile(t *target) error {
	in, err := open(w.out, t.path)
	if err != nil {
		return err
	}
	defer in.Close()
	argv := w.filterFor(t)
	if argv == nil {
		return w.searchDecoded(t, in)
	}
	f := startFilter(w.out, argv, in.File())
	err = w.searchDecoded(t, f.Input)
	if status := f.wait(); f.err != nil {
		return fmt.Errorf("command could not start: '%s': %w", argv[0], f.err)
	} else if status != 0 {
		return fmt.Errorf("command failed: '%s' exited with status %d", argv[0], status)
	}
	return err
}

// searchDecoded searches in as UTF-8, going by its byte-order mark or --encoding.
func (w *rgWorker) searchDecoded(t *target, in *tool.Input) error {
	decoding := w.encoding
	// Waiting for more than a byte would hold up a short first line.
	if first := in.Peek(1); !w.raw && len(first) > 0 && first[0] >= 0xef {
		switch head := in.Peek(3); {
		case bytes.HasPrefix(head, []byte("\xef\xbb\xbf")):
			in.Take(3)
			decoding = nil
		case bytes.HasPrefix(head, []byte("\xff\xfe")), bytes.HasPrefix(head, []byte("\xfe\xff")):
			decoding = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
		}
	}
	if decoding != nil {
		detached := in.Detached
		in = w.c.WrapInput(decoding.NewDecoder().Reader(in))
		in.Detached = detached
		defer in.Close()
	}
	return w.searchInput(t, in)
}
