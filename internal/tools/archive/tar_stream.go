package archive

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/whelk-sh/whelk/internal/compress"
	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

// This file opens tar's archive, through whatever compresses it.

// tarCompressors are the flags that choose a compression.
var tarCompressors = [...]struct {
	flag, spelling string
	*dialect
}{{"gzip", "-z", &gzipDialect}, {"bzip2", "-j", &bzip2Dialect}, {"xz", "-J", &xzDialect}, {"zstd", "--zstd", &zstdDialect}}

// compression returns what the flags ask for: a format, a command, or neither.
func (t *tarRun) compression() (format compress.Format, command string, err error) {
	command, external := t.Lookup("use-compress-program")
	for _, c := range tarCompressors {
		if !t.Has(c.flag) {
			continue
		}
		if external || format != compress.None {
			return 0, "", t.Usagef("Conflicting compression options")
		}
		format = c.format
	}
	return format, command, nil
}

func (t *tarRun) formatBySuffix() (compress.Format, error) {
	switch suffix := path.Ext(t.archive); suffix {
	case ".gz", ".tgz", ".taz":
		return compress.Gzip, nil
	case ".bz2", ".tbz", ".tbz2", ".tz2":
		return compress.Bzip2, nil
	case ".xz", ".txz":
		return compress.XZ, nil
	case ".zst", ".tzst":
		return compress.Zstd, nil
	case ".Z", ".taZ", ".lz", ".lzma", ".tlz", ".lzo":
		return 0, t.Unsupported("compression to " + suffix)
	}
	return compress.None, nil
}

// openArchive opens the archive's file, or the descriptor that "-" stands for.
func (t *tarRun) openArchive(flag, fd int, child bool) (*proc.File, error) {
	if t.archive == "-" {
		if t.FD(fd).IsTerminal() {
			return nil, t.fatalf("Refusing to %s terminal (missing -f option?)", [...]string{"read archive contents from", "write archive contents to"}[fd])
		}
		return t.FD(fd).Dup(), nil
	}
	file, err := t.OpenFile(t.archive, flag, 0o666)
	switch {
	case err == nil:
		return file, nil
	case !child:
		return nil, t.fatalf("%s: Cannot open: %v", t.quote(t.archive), err)
	}
	t.Stderrf("tar (child): %s: Cannot open: %v\ntar (child): Error is not recoverable: exiting now\n", t.quote(t.archive), err)
	return nil, t.childFailed(2)
}

func (t *tarRun) childFailed(status int) error {
	if status == 0 {
		return nil
	}
	return t.fatalf("Child returned status %d", status)
}

// tarOutput is an archive that is being written.
type tarOutput struct {
	counter
	self  vfs.Info // so that it is not added to itself
	close func() error
}

func (t *tarRun) openOutput() (*tarOutput, error) {
	format, command, err := t.compression()
	if err == nil && format == compress.None && command == "" && t.Last("auto-compress", "no-auto-compress") == "auto-compress" {
		format, err = t.formatBySuffix()
	}
	if err != nil {
		return nil, err
	}
	file, err := t.openArchive(vfs.WriteOnly|vfs.Create|vfs.Truncate, 1, format != compress.None || command != "")
	if err != nil {
		return nil, err
	}
	out := &tarOutput{}
	out.self, _ = file.Stat() // a write will report the error
	w := t.NewWriter(file)
	switch {
	case command != "":
		r, pipe := t.Pipe()
		toChild := t.NewWriter(pipe)
		child := startProgram(t.Call, r, file.Dup(), "sh", "-c", command)
		out.w, out.close = toChild, func() error {
			return cmp.Or(t.writeFailed(toChild.Close()), t.childFailed(waitFor(t.Call, child)))
		}
	case format != compress.None:
		packer := compress.NewWriter(t.Process, format, w, compress.Options{})
		out.w, out.close = packer, func() error { return t.writeFailed(cmp.Or(packer.Close(), w.Close())) }
	default:
		out.w, out.close = w, func() error { return t.writeFailed(w.Close()) }
	}
	return out, nil
}

func (t *tarRun) writeFailed(err error) error {
	if err == nil {
		return nil
	}
	return t.fatalf("%s: Cannot write: %v", t.quote(t.archive), err)
}

// tarInput is an archive that is being read.
type tarInput struct {
	*bufio.Reader
	offset int64
	format compress.Format
	child  *proc.Process
}

func (in *tarInput) Read(p []byte) (int, error) {
	n, err := in.Reader.Read(p)
	in.offset += int64(n)
	return n, err
}

func (t *tarRun) newInput(r io.Reader) *tarInput {
	t.Must(tool.BlockSize)
	return &tarInput{Reader: bufio.NewReaderSize(r, tool.BlockSize)}
}

// detect is [compress.Detect] for data that may be a plain archive, whose first name may be anything.
func detect(in *tool.Input) compress.Format {
	const magicAt = 257
	if head := in.Peek(tarBlock); !strings.HasPrefix(string(head[min(len(head), magicAt):]), "ustar") {
		return compress.Detect(head)
	}
	return compress.None
}

func (t *tarRun) openInput() (*tarInput, error) {
	format, command, err := t.compression()
	if err != nil {
		return nil, err
	}
	file, err := t.openArchive(vfs.ReadOnly, 0, format != compress.None || command != "")
	if err != nil {
		return nil, err
	}
	raw := t.NewInput(file)
	if command != "" {
		r, pipe := t.Pipe()
		in := t.newInput(t.NewInput(r))
		in.child = startProgram(t.Call, file.Dup(), pipe, "sh", "-c", command+" -d")
		return in, nil
	}
	if format == compress.None {
		format = detect(raw)
		for _, c := range tarCompressors {
			if c.format == format && t.archive == "-" {
				return nil, t.fatalf("Archive is compressed. Use %s option", c.spelling)
			}
		}
	}
	if format == compress.None {
		return t.newInput(raw), nil
	}
	in := t.newInput(compress.NewReader(&t.Account, format, raw))
	in.format = format
	return in, nil
}

// finishInput reads a compressed archive to its end, where its checksum is.
func (t *tarRun) finishInput(in *tarInput) error {
	if in.format == compress.None && in.child == nil {
		return nil
	}
	_, err, _ := pump(t.Call, io.Discard, in)
	switch {
	case in.child != nil:
		return t.childFailed(waitFor(t.Call, in.child))
	case err == nil || errors.Is(err, compress.ErrTrailing):
		return nil
	}
	return t.readFailed(in, err)
}

// readFailed reports an error in reading the archive, in the words of the decompressor if it is its.
func (t *tarRun) readFailed(in *tarInput, err error) error {
	for _, c := range tarCompressors {
		if what := streamFault(err); c.format == in.format && what != cannotUse {
			f := filter{Call: t.Call, dialect: c.dialect, me: c.flag}
			f.complain(what, c.stdin, err)
			return t.childFailed(max(1, c.says[what].status))
		}
	}
	switch {
	case errors.Is(err, compress.ErrFilter):
		return t.Unsupported(err.Error())
	case errors.Is(err, io.ErrUnexpectedEOF):
		return t.fatalf("Unexpected EOF in archive")
	}
	return t.fatalf("%s: Cannot read: %v", t.quote(t.archive), err)
}
