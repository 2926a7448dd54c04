package archive

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/compress"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/walk"
	"github.com/whelk-sh/whelk/vfs"
)

// This file is what gzip, bzip2, xz and zstd have in common: each replaces
// files by their compressed or decompressed forms.

const (
	filterUsage = "[OPTION]... [FILE]..."
	filterFlags = `-c, --stdout, --to-stdout  write to standard output and keep the files
-d, --decompress, --uncompress  decompress
-f, --force  overwrite files and take links; with -dc, pass plain data on
-k, --keep  keep the input files
-t, --test  check compressed files
-q, --quiet  print no warnings
-v, --verbose  report on each file
--level=N  how hard to compress; also written as a flag of digits, such as -9
--best  compress as far as possible
`
)

// levelFlags turns the digits in "-19" or "-9c" into --level.
func levelFlags(args []string) (out []string) {
	for i, arg := range args {
		if arg == "--" {
			return append(out, args[i:]...)
		}
		start := strings.IndexAny(arg, "0123456789CFMSTo") // those letters take the rest as their value
		if len(arg) < 2 || arg[0] != '-' || arg[1] == '-' || start < 0 || arg[start] > '9' {
			out = append(out, arg)
			continue
		}
		rest := strings.TrimLeft(arg[start:], "0123456789")
		out = append(out, "--level="+arg[start:len(arg)-len(rest)])
		if letters := arg[:start] + rest; letters != "-" {
			out = append(out, letters)
		}
	}
	return out
}

// fault is something that can be wrong with a file.
type fault int

const (
	cannotOpen fault = iota
	cannotUse        // any other error of the filesystem
	isDirectory
	isSymlink
	notRegular
	hasLinks
	hasSuffix
	unknownSuffix
	outputExists
	toTerminal
	notCompressed
	truncated
	corrupt
	badChecksum
	trailingData
	numFaults
)

// complaint is a tool's answer to a fault. In its text {me} is the tool, {file}
// the file and {why} a detail. With no text, the tool does not mind.
type complaint struct {
	status  int
	warning bool // -q hides it, and an error's status wins over its own
	text    string
}

// dialect is what sets one compressor apart.
type dialect struct {
	format   compress.Format
	stdin    string      // its name in messages
	suffixes [][2]string // compressed and not; new files get the first
	says     [numFaults]complaint
}

// filter is one run of a compressor.
type filter struct {
	*tool.Call
	*dialect
	me                        string
	decompress, test          bool
	toStdout, force, keep     bool
	quiet, verbose, recursive bool
	level                     int
	suffixes                  [][2]string
	output                    string // zstd's -o
	storeName, restoreName    bool   // gzip's
	readsAny                  bool   // zstd also reads the other formats
	report                    func(outcome)

	status, warned int
}

// outcome describes a file that was done.
type outcome struct {
	from, to      string // to is empty for standard output
	plain, packed int64
	header        compress.Options
	layout        compress.Layout
	info          vfs.Info
	crc           uint32 // of the plain data, for gzip -lv
}

func newFilter(c *tool.Call, d *dialect) *filter {
	name := c.Spec.Name
	cat := strings.HasSuffix(name, "cat")
	f := &filter{
		Call: c, dialect: d, me: name, suffixes: d.suffixes,
		decompress: cat || strings.Contains(name, "un"), toStdout: cat || c.Has("stdout"),
		force: c.Has("force"), keep: c.Has("keep"),
	}
	for _, option := range c.Options {
		switch option.Name {
		case "compress":
			f.decompress, f.test = false, false
		case "decompress":
			f.decompress = true
		case "test", "list":
			f.decompress, f.test = true, true
		case "quiet", "verbose":
			f.quiet, f.verbose = option.Name == "quiet", option.Name == "verbose"
		case "level":
			level, _ := strconv.Atoi(option.Value) // too many digits give the highest
			f.level = max(level, 1)
		case "fast":
			f.level = 1
		case "best":
			f.level = 19
		case "recursive":
			f.recursive = true
		case "suffix":
			f.suffixes = append([][2]string{{option.Value, ""}}, d.suffixes...)
		}
	}
	return f
}

func (f *filter) run() error {
	if suffix := f.suffixes[0][0]; suffix == "" || strings.Contains(suffix, "/") {
		return f.Fatalf(1, "invalid suffix '%s'", suffix)
	}
	for _, name := range f.Files() {
		if err := f.operand(name); err != nil {
			return err
		}
	}
	f.Status = cmp.Or(f.status, f.warned)
	return nil
}

// complain reports a fault, and whether the tool minds it.
func (f *filter) complain(what fault, file string, why any) bool {
	f.Check()
	answer := f.says[what]
	if answer.warning {
		f.warned = max(f.warned, answer.status)
	} else {
		f.status = max(f.status, answer.status)
	}
	if answer.text != "" && !(answer.warning && f.quiet) {
		f.Stderrf("%s\n", strings.NewReplacer("{me}", f.me, "{file}", file, "{why}", fmt.Sprint(why)).Replace(answer.text))
	}
	return answer.text != ""
}

func (f *filter) operand(name string) error {
	if name == "-" {
		info, _ := f.FD(0).Stat() // a read will report the error
		return f.convert(f.Stdin(), outcome{from: f.stdin, to: f.output, info: info})
	}
	if !f.recursive {
		return f.file(name, false)
	}
	w := walk.Walker{
		Process: f.Process,
		Visit: func(n *walk.Node) error {
			if n.IsDir() {
				return nil
			}
			return f.file(n.Path, n.Depth > 0)
		},
		Fail: func(n *walk.Node, err error) error {
			f.complain(cannotOpen, n.Path, err)
			return nil
		},
	}
	return w.Walk(name)
}

func (f *filter) replaces() bool { return !f.toStdout && !f.test }

// file does one file. One that was found in a directory may have any name.
func (f *filter) file(name string, found bool) error {
	info, err := f.Lstat(name)
	if errors.Is(err, vfs.ENOENT) && f.decompress && f.format == compress.Gzip {
		if suffix, _ := f.cutSuffix(name); suffix == "" {
			name += f.suffixes[0][0]
			info, err = f.Lstat(name)
		}
	}
	if err == nil && info.Mode&fs.ModeSymlink != 0 {
		if f.replaces() && !f.force && f.complain(isSymlink, name, nil) {
			return nil
		}
		info, err = f.Stat(name)
	}
	suffix, plainName := f.cutSuffix(name)
	o := outcome{from: name, to: f.output, info: info}
	switch {
	case err != nil:
		f.complain(cannotOpen, name, err)
		return nil
	case info.IsDir():
		f.complain(isDirectory, name, nil)
		return nil
	case found && f.format == compress.Gzip && f.decompress == (suffix == "") && (f.decompress || f.replaces()):
		return nil
	case !f.replaces() || o.to != "":
	case !info.Mode.IsRegular() && f.complain(notRegular, name, nil),
		info.Links > 1 && !f.force && !(f.keep && f.format == compress.XZ) && f.complain(hasLinks, name, otherLinks(info)),
		!f.decompress && suffix != "" && !(f.force && f.format == compress.Gzip) && f.complain(hasSuffix, name, suffix):
		return nil
	case !f.decompress:
		o.to = name + f.suffixes[0][0]
	case suffix != "":
		o.to = plainName
	case f.quiet && f.format == compress.Gzip:
		return nil
	case f.format == compress.XZ && !f.startsPacked(name):
		f.complain(notCompressed, name, nil)
		return nil
	default:
		if f.complain(unknownSuffix, name, nil); f.format != compress.Bzip2 {
			return nil
		}
		o.to = name + ".out"
	}
	in, err := f.Open(name)
	if err != nil {
		f.complain(cannotOpen, name, err)
		return nil
	}
	defer in.Close()
	if f.storeName {
		o.header.Name = path.Base(name)
	}
	return f.convert(in, o)
}

func (f *filter) startsPacked(name string) bool {
	in, err := f.Open(name)
	if err != nil {
		return false
	}
	defer in.Close()
	return compress.Detect(in.Peek(compress.MagicSize)) == f.format
}

func otherLinks(info vfs.Info) string {
	if info.Links == 2 {
		return "1 other link"
	}
	return fmt.Sprint(info.Links-1, " other links")
}

// cutSuffix returns the suffix that marks a name as compressed, and the name that it stands for.
func (f *filter) cutSuffix(name string) (suffix, plain string) {
	for _, pair := range f.suffixes {
		if cut := len(name) - len(pair[0]); cut > 0 && name[cut-1] != '/' {
			if name[cut:] == pair[0] || f.format == compress.Gzip && strings.EqualFold(name[cut:], pair[0]) {
				return name[cut:], name[:cut] + pair[1]
			}
		}
	}
	return "", name
}

// convert reads in and writes o.to, or else standard output.
func (f *filter) convert(in *tool.Input, o outcome) error {
	var source io.Reader = in
	var unpacker *compress.Reader
	if f.decompress {
		if unpacker = f.openPacked(in, &o); unpacker == nil {
			return nil
		}
		defer unpacker.Close() //nolint:errcheck // never fails
		// A file is made only once its header has been read.
		plain := f.WrapInput(unpacker)
		defer plain.Close()
		if len(plain.Peek(1)) == 0 && plain.Err() != nil && !errors.Is(plain.Err(), compress.ErrTrailing) {
			_, err := f.readFault(o.from, plain.Err())
			return err
		}
		source, o.header = plain, compress.Options{Name: unpacker.Name, ModTime: unpacker.ModTime}
		f.restore(&o)
	}
	out := f.openOutput(o)
	if out == nil {
		return nil
	}
	readErr, writeErr := f.transfer(out, source, &o)
	if unpacker != nil {
		o.packed, o.layout = unpacker.Consumed(), unpacker.Layout
	}
	if writeErr = cmp.Or(writeErr, out.Close()); writeErr != nil && o.to == "" {
		return writeErr
	}
	ok, err := f.readFault(o.from, readErr)
	if writeErr != nil {
		ok = !f.complain(cannotUse, o.to, writeErr)
	}
	if o.to != "" {
		f.finishFiles(o, ok)
	}
	if ok {
		f.report(o)
	}
	return err
}

// openPacked returns nil if the input is not for this tool.
func (f *filter) openPacked(in *tool.Input, o *outcome) *compress.Reader {
	head := in.Peek(compress.MagicSize)
	format := compress.Detect(head)
	switch {
	case format == f.format || format != compress.None && f.readsAny || in.Err() != nil:
	case f.force && o.to == "" && !f.test:
		format = compress.Plain
	case len(head) < 2 && f.format != compress.XZ:
		f.complain(truncated, o.from, nil)
		return nil
	default:
		f.complain(notCompressed, o.from, nil)
		return nil
	}
	return compress.NewReader(&f.Account, format, in)
}

// restore takes the name and time from a gzip header.
func (f *filter) restore(o *outcome) {
	if !f.restoreName {
		return
	}
	if name := path.Base(o.header.Name); o.to != "" && name != "." && name != ".." && name != "/" {
		o.to = o.from[:strings.LastIndexByte(o.from, '/')+1] + name
	}
	if o.header.ModTime.Unix() > 0 {
		o.info.Mtime = o.header.ModTime
	}
}

func (f *filter) openOutput(o outcome) *tool.Writer {
	if o.to == "" {
		if !f.decompress && !f.force && f.FD(1).IsTerminal() && f.complain(toTerminal, o.from, nil) {
			return nil
		}
		return f.Stdout
	}
	flag := vfs.Create | vfs.Exclusive
	switch info, err := f.Lstat(o.to); {
	case err != nil:
	case f.output != "" && !info.Mode.IsRegular():
		flag = 0
	case !f.force || info.SameFile(o.info):
		f.complain(outputExists, o.to, nil)
		return nil
	default:
		_ = f.Unlink(o.to) // the open reports what is still there
	}
	out, err := f.OpenWriter(o.to, flag, 0o666)
	if err != nil {
		f.complain(cannotUse, o.to, err)
		return nil
	}
	return out
}

func (f *filter) transfer(out io.Writer, in io.Reader, o *outcome) (readErr, writeErr error) {
	if f.test {
		out = (*checksum)(&o.crc)
	}
	if f.decompress {
		o.plain, readErr, writeErr = pump(f.Call, out, in)
		return readErr, writeErr
	}
	if o.header.Level = f.level; f.storeName && o.info.Mode.IsRegular() {
		o.header.ModTime = o.info.Mtime
	}
	packed := &counter{w: out}
	packer := compress.NewWriter(f.Process, f.format, packed, o.header)
	o.plain, readErr, writeErr = pump(f.Call, packer, in)
	writeErr = cmp.Or(writeErr, packer.Close())
	o.packed = packed.n
	return readErr, writeErr
}

// readFault reports an error of the input, and whether the output is whole all the same.
func (f *filter) readFault(name string, err error) (ok bool, fatal error) {
	switch {
	case err == nil:
		return true, nil
	case errors.Is(err, compress.ErrFilter):
		return false, f.Unsupported(err.Error())
	}
	what := streamFault(err)
	f.complain(what, name, err)
	return f.says[what].warning, nil
}

func streamFault(err error) fault {
	switch {
	case errors.Is(err, compress.ErrFormat):
		return notCompressed
	case errors.Is(err, compress.ErrTruncated):
		return truncated
	case errors.Is(err, compress.ErrCorrupt):
		return corrupt
	case errors.Is(err, compress.ErrChecksum):
		return badChecksum
	case errors.Is(err, compress.ErrTrailing):
		return trailingData
	}
	return cannotUse
}

// finishFiles leaves one of the input and the output.
func (f *filter) finishFiles(o outcome, ok bool) {
	if info, err := f.Lstat(o.to); err != nil || !info.Mode.IsRegular() {
		return
	}
	var err error
	switch {
	case !ok:
		err = f.Unlink(o.to)
	case o.from != f.stdin && o.info.Mode.IsRegular():
		err = cmp.Or(f.Chmod(o.to, o.info.Mode.Perm()), f.Chtimes(o.to, o.info.Atime, o.info.Mtime, false))
		if err == nil && !f.keep {
			o.to, err = o.from, f.Unlink(o.from)
		}
	}
	if err != nil {
		f.complain(cannotUse, o.to, err)
	}
}
