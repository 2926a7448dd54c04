package archive

import (
	"cmp"
	"io"
	"time"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/compress"
	"github.com/whelk-sh/whelk/vfs"
)

// span is where a member lies in its archive, with its headers and padding.
type span struct{ start, end int64 }

// modify is -r, -u, -A and --delete, which change an archive in place.
func (t *tarRun) modify() error {
	format, command, err := t.compression()
	switch {
	case err != nil:
		return err
	case t.archive == "-" && t.operation == "delete":
		return t.Unsupported("--delete on standard input")
	case t.archive == "-":
		return t.Usagef("Options '-Aru' are incompatible with '-f -'")
	case format != compress.None || command != "":
		return t.Usagef("Cannot update compressed archives")
	}
	p, err := t.newPacker()
	if err != nil {
		return err
	}
	flag := vfs.ReadWrite | vfs.Create
	if t.operation == "delete" {
		flag = vfs.ReadWrite
	}
	file, err := t.openArchive(flag, 0, false)
	if err != nil {
		return err
	}
	w, raw := t.NewWriter(file), t.NewInput(file.Dup())
	if file.Stored() == nil {
		return t.fatalf("%s: Cannot seek: %v", t.quote(t.archive), vfs.ESPIPE)
	}
	if detect(raw) != compress.None {
		return t.fatalf("Cannot update compressed archives")
	}
	var kept []span
	if len(raw.Peek(1)) > 0 {
		if kept, err = p.survey(t.newInput(raw)); err != nil || t.Failed() {
			return err
		}
	}
	p.out = &tarOutput{counter: counter{w: w}}
	p.out.self, _ = file.Stat() // a write will report the error
	p.out.close = func() error { return t.writeFailed(cmp.Or(w.Flush(), file.Stored().Truncate(p.out.n))) }
	if len(kept) > 0 && kept[0].start == 0 {
		p.out.n, kept = kept[0].end, kept[1:]
	}
	if _, err := file.Seek(p.out.n, io.SeekStart); err != nil {
		return t.writeFailed(err)
	}
	switch t.operation {
	case "delete":
		t.reportMissing()
		err = p.copySpans(file.Stored(), kept)
	case "catenate":
		err = p.catenate()
	default:
		return p.packAll()
	}
	return cmp.Or(err, t.endArchive(p.out), p.out.close())
}

// survey returns the stretches of an archive that stay in it.
func (p *packer) survey(in *tarInput) (kept []span, err error) {
	p.archived = map[string]time.Time{}
	var end int64
	err = p.eachMember(in, func(m *member) error {
		if _, err, _ := pump(p.Call, io.Discard, m.content); err != nil {
			return p.readFailed(in, err)
		}
		start := end
		end = roundUp(in.offset, tarBlock)
		switch last := len(kept) - 1; {
		case p.operation == "delete" && len(p.operands) > 0 && p.choose(m.Name) != nil:
		case last >= 0 && kept[last].end == start:
			kept[last].end = end
		default:
			kept = budget.Append(&p.Account, kept, span{start, end})
		}
		if p.operation == "update" && !m.ModTime.Before(p.archived[m.Name]) {
			p.Must(len(m.Name) + 96)
			p.archived[string([]byte(m.Name))] = m.ModTime // a copy, which pins no pax record
		}
		return nil
	})
	return kept, err
}

func (p *packer) copySpans(from io.ReaderAt, spans []span) error {
	for _, s := range spans {
		_, readErr, writeErr := pump(p.Call, p.out, io.NewSectionReader(from, s.start, s.end-s.start))
		if err := cmp.Or(readErr, writeErr); err != nil {
			return p.writeFailed(err)
		}
	}
	return nil
}

func (p *packer) catenate() error {
	for _, o := range p.operands {
		raw, err := p.Open(under(o.dir, o.text))
		if err == nil && raw.File().Stored() == nil {
			err = vfs.ESPIPE
		}
		if err != nil {
			p.cannot("open", o.text, err)
			continue
		}
		spans, err := p.survey(p.newInput(raw))
		if err = cmp.Or(err, p.copySpans(raw.File().Stored(), spans)); err != nil {
			return err
		}
		raw.Close()
	}
	return nil
}
