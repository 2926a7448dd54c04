package yq

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/jq/yq/codec"
	"github.com/whelk-sh/whelk/internal/tools/jq/yq/query"
	"github.com/whelk-sh/whelk/internal/tools/jq/yq/tree"
	"github.com/whelk-sh/whelk/vfs"
)

// printer is the state of the output.
type printer struct {
	format codec.Format
	out    io.Writer
	// edited gathers the output under --inplace, so that a fault leaves the file as it was.
	edited   *buffer
	fileName *query.Expr // under --split-exp
	count    int
	previous tree.Source
	matched  bool // some result was neither null nor false
}

type buffer struct {
	account *budget.Account
	bytes   []byte
}

func (b *buffer) Write(p []byte) (int, error) {
	err := b.account.Guard(func() error {
		b.bytes = budget.Append(b.account, b.bytes, p...)
		return nil
	})
	return len(p), err
}

func (j *job) startPrinting() {
	p := &j.printer
	p.out = j.Stdout
	if j.Has("inplace") {
		p.edited = &buffer{account: &j.Account}
		p.out = p.edited
	}
	source, split := j.Lookup("split-exp")
	if name, ok := j.Lookup("split-exp-file"); ok {
		source, split = j.readFile(name), true
	}
	if split && p.edited != nil {
		tree.Failf("write in place cannot be used with split file")
	} else if split {
		p.fileName = j.query.Parse(source)
	}
}

func (j *job) print(results []*tree.Node) {
	p := &j.printer
	for _, n := range results {
		if j.Has("prettyPrint") {
			j.query.Prettify(n)
		}
		if p.fileName == nil {
			j.write(p.out, n)
		} else {
			file := j.splitFile(n)
			j.write(file, n)
			tree.Must(file.Close())
		}
		p.count++
		p.matched = p.matched || n.Truthy()
	}
}

func put(out io.Writer, text string) {
	_, err := out.Write(tool.Bytes(text))
	tree.Must(err)
}

func (j *job) write(out io.Writer, n *tree.Node) {
	p, origin := &j.printer, n.Origin()
	if p.count == 0 {
		p.previous = origin
	}
	// As in yq, every result from another file than the first counts as a new document.
	apart := origin.Document != p.previous.Document || origin.File != p.previous.File
	if apart && p.format == codec.YAML && !j.codec.NoSeparators && !codec.StartsWithSeparator(n) {
		put(out, "---\n")
	}
	p.previous.Document = origin.Document
	if !j.Has("nul-output") {
		j.codec.Encode(p.format, out, n)
		return
	}
	text := strings.TrimSuffix(j.codec.Format(p.format, n), "\n")
	if strings.Contains(text, "\x00") {
		tree.Failf("can't serialise value because it contains NUL char and you are using NUL separated output")
	}
	put(out, text)
	put(out, "\x00")
}

func (j *job) splitFile(n *tree.Node) *tool.Writer {
	p, name := &j.printer, ""
	if names := j.query.Run(p.fileName, []*tree.Node{n}, p.count); len(names) > 0 {
		name = names[0].Value
	}
	switch {
	case path.Ext(name) != "":
	case p.format == codec.JSON:
		name += ".json"
	case p.format == codec.Properties:
		name += ".properties"
	default:
		name += ".yml"
	}
	j.checkOpen(name, j.MkdirAll(path.Dir(name), 0o750))
	file, err := j.Create(name)
	j.checkOpen(name, err)
	return file
}

func (j *job) finishPrinting() error {
	p := &j.printer
	put(p.out, j.appendix)
	if j.Has("exit-status") && !p.matched {
		return errors.New("no matches found")
	}
	if p.edited != nil {
		j.replace(j.files[0], p.edited.bytes)
	}
	return nil
}

// replace swaps in a complete new file, so that running out of room or time loses nothing.
func (j *job) replace(name string, content []byte) {
	target, err := j.Realpath(name)
	j.checkOpen(name, err)
	info, err := j.Stat(target)
	j.checkOpen(name, err)
	temporary := target + ".yq" + rand.Text()[:8]
	file, err := j.OpenWriter(temporary, vfs.Create|vfs.Exclusive, 0o600)
	j.checkOpen(name, err)
	file.Put(content)
	if err = cmp.Or(file.Close(), j.Chmod(temporary, info.Mode.Perm())); err == nil {
		err = j.Rename(temporary, target)
	}
	if err != nil {
		_ = j.Unlink(temporary) // the first error is the one to report
	}
	j.checkOpen(name, err)
}
