package text

import (
	"bytes"
	"cmp"

	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/text/scan"
)

var cutSpec = tool.Spec{
	Name: "cut", Usage: "OPTION... [FILE]...", Summary: "Write chosen parts of each line.", Run: cut,
	Flags: `-b, --bytes=LIST  choose these bytes
-c, --characters=LIST  the same as -b, as in GNU cut
-f, --fields=LIST  choose these fields, and lines that have no delimiter
-d, --delimiter=CHAR  fields end with CHAR, not with a tab
-n  has no effect
-s, --only-delimited  drop lines that have no delimiter
--complement  choose what LIST leaves out
--output-delimiter=TEXT  write TEXT between the parts
-z, --zero-terminated  lines end with NUL
LIST is ranges between commas: N, N-, N-M or -M, counted from 1.`,
}

type cutter struct {
	out                     *tool.Writer
	spans                   []span
	delimiter, lineEnd      byte
	joiner                  string
	byFields, onlyDelimited bool
}

func newCutter(c *tool.Call) (k cutter, err error) {
	k = cutter{out: c.Stdout, delimiter: '\t', lineEnd: lineEnd(c), onlyDelimited: c.Has("only-delimited")}
	list, listed := "", false
	for _, option := range c.Options {
		switch option.Name {
		case "bytes", "characters", "fields":
			if listed {
				return k, c.Usagef("only one list may be specified")
			}
			list, listed, k.byFields = option.Value, true, option.Name == "fields"
		case "delimiter":
			if len(option.Value) > 1 {
				return k, c.Usagef("the delimiter must be a single character")
			}
			k.delimiter = cmp.Or(option.Value, "\x00")[0]
		case "output-delimiter":
			k.joiner = cmp.Or(option.Value, "\x00")
		}
	}
	words := &positionWords
	switch {
	case !listed:
		return k, c.Usagef("you must specify a list of bytes, characters, or fields")
	case k.byFields:
		words, k.joiner = &fieldWords, cmp.Or(k.joiner, string([]byte{k.delimiter}))
	case c.Has("delimiter"):
		return k, c.Usagef("an input delimiter may be specified only when operating on fields")
	case k.onlyDelimited:
		return k, c.Usagef("suppressing non-delimited lines makes sense\n\tonly when operating on fields")
	}
	if k.spans, err = parseRanges(c, list, words, false); err != nil {
		return k, c.Usagef("%v", err)
	}
	if c.Has("complement") {
		k.spans = complement(k.spans)
	}
	return k, nil
}

func cut(c *tool.Call) error {
	k, err := newCutter(c)
	if err != nil {
		return err
	}
	return c.EachInput(func(_ string, in *tool.Input) error {
		in.Delimiter = k.lineEnd
		switch {
		case !k.byFields:
			k.cutBytes(in)
		case k.delimiter == k.lineEnd: // the lines of the input are the fields of one record
			all, _ := in.ReadAll() // the caller reports the error
			if len(all) > 0 {
				k.cutFields(bytes.TrimSuffix(all, []byte{k.lineEnd}), bytes.IndexByte(all, k.lineEnd) >= 0)
			}
			c.Release(cap(all))
		default:
			for block := in.Block(); len(block) > 0 && k.out.Err() == nil; block = in.Block() {
				for len(block) > 0 {
					var line []byte
					line, block = cutLine(block, k.lineEnd)
					k.cutFields(line, false)
				}
			}
		}
		return nil
	})
}

// cutBytes works on pieces of lines, so that a line may be of any length.
func (k *cutter) cutBytes(in *tool.Input) {
	position := 0
	for chunk := in.Chunk(); len(chunk) > 0 && k.out.Err() == nil; chunk = in.Chunk() {
		for len(chunk) > 0 {
			piece, rest := cutLine(chunk, k.lineEnd)
			for i, s := range k.spans {
				if s.first >= position+len(piece) {
					break
				}
				if i > 0 && s.first >= position && k.joiner != "" {
					k.out.WriteString(k.joiner)
				}
				if s.end > position {
					k.out.Put(piece[max(s.first-position, 0):min(s.end-position, len(piece))])
				}
			}
			if position += len(piece); len(piece) < len(chunk) {
				k.out.PutByte(k.lineEnd)
				position = 0
			}
			chunk = rest
		}
	}
	if position > 0 {
		k.out.PutByte(k.lineEnd)
	}
}

func (k *cutter) cutFields(line []byte, delimited bool) {
	if !delimited && bytes.IndexByte(line, k.delimiter) < 0 {
		if !k.onlyDelimited {
			k.out.Put(line)
			k.out.PutByte(k.lineEnd)
		}
		return
	}
	field := 0 // the one that line starts with
	for i, s := range k.spans {
		if s.first > field {
			at := scan.IndexNth(line, k.delimiter, s.first-field)
			if at < 0 {
				break
			}
			line = line[at+1:]
		}
		if i > 0 {
			k.putJoiner()
		}
		at := -1
		if s.end != endless {
			at = scan.IndexNth(line, k.delimiter, s.end-s.first)
		}
		if at < 0 {
			k.putFields(line)
			break
		}
		k.putFields(line[:at])
		line, field = line[at+1:], s.end
	}
	k.out.PutByte(k.lineEnd)
}

func (k *cutter) putJoiner() {
	if len(k.joiner) == 1 {
		k.out.PutByte(k.joiner[0])
	} else {
		k.out.WriteString(k.joiner)
	}
}

func (k *cutter) putFields(fields []byte) {
	for len(k.joiner) > 1 || k.joiner[0] != k.delimiter {
		at := scan.IndexNth(fields, k.delimiter, 1)
		if at < 0 || k.out.Err() != nil {
			break
		}
		k.out.Put(fields[:at])
		k.putJoiner()
		fields = fields[at+1:]
	}
	k.out.Put(fields)
}
