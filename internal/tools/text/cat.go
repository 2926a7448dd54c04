package text

import (
	"bytes"
	"io"

	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/text/scan"
)

var catSpec = tool.Spec{
	Name: "cat", Usage: "[OPTION]... [FILE]...", Summary: "Write files one after another.", Run: cat,
	Flags: `-A, --show-all  the same as -vET
-b, --number-nonblank  number the lines that are not empty
-e  the same as -vE
-E, --show-ends  mark the end of each line with $
-n, --number  number every line
-s, --squeeze-blank  keep one of each run of empty lines
-t  the same as -vT
-T, --show-tabs  write tabs as ^I
-u  has no effect
-v, --show-nonprinting  write control bytes with ^ and high bytes with M-`,
}

// annotator is cat's flags, and where it stands; lines run on across files.
type annotator struct {
	out                                    *tool.Writer
	number, skipEmpty, squeeze             bool
	showEnds, showTabs, showNonprinting    bool
	lines                                  int64
	insideLine, afterEmptyLine, heldReturn bool
}

func cat(c *tool.Call) error {
	var a annotator
	for _, option := range c.Options {
		switch option.Name {
		case "show-all":
			a.showNonprinting, a.showEnds, a.showTabs = true, true, true
		case "number-nonblank":
			a.number, a.skipEmpty = true, true
		case "e":
			a.showNonprinting, a.showEnds = true, true
		case "show-ends":
			a.showEnds = true
		case "number":
			a.number = true
		case "squeeze-blank":
			a.squeeze = true
		case "t":
			a.showNonprinting, a.showTabs = true, true
		case "show-tabs":
			a.showTabs = true
		case "show-nonprinting":
			a.showNonprinting = true
		}
	}
	plain := a == annotator{}
	a.out = c.Stdout
	err := c.EachInput(func(name string, in *tool.Input) error {
		switch {
		case feedsItself(c, in):
			c.Failf("%s: input file is output file", tool.QuoteIfNeeded(name))
		case plain:
			copyInput(c.Stdout, in)
		default:
			for chunk := in.Chunk(); len(chunk) > 0 && c.Stdout.Err() == nil; chunk = in.Chunk() {
				a.write(chunk)
			}
		}
		return nil
	})
	a.releaseReturn("\r")
	return err
}

// feedsItself reports whether copying the input would append to it without end.
func feedsItself(c *tool.Call, in *tool.Input) bool {
	out := c.Stdout.File()
	if out.Stored() == nil || in.File().Stored() == nil {
		return false
	}
	_ = c.Stdout.Flush() // the kit reports a failure
	source, sourceErr := in.File().Stat()
	target, targetErr := out.Stat()
	offset, _ := in.File().Seek(0, io.SeekCurrent) // a stored file can seek
	return sourceErr == nil && targetErr == nil && source.SameFile(target) && offset < source.Size
}

func (a *annotator) write(chunk []byte) {
	for len(chunk) > 0 {
		text, ended := chunk, false
		if i := bytes.IndexByte(chunk, '\n'); i >= 0 {
			text, chunk, ended = chunk[:i], chunk[i+1:], true
		} else {
			chunk = nil
		}
		if !a.insideLine {
			empty := len(text) == 0
			if empty && a.afterEmptyLine && a.squeeze {
				continue
			}
			if a.afterEmptyLine = empty; a.number && !(empty && a.skipEmpty) {
				a.lines++
				putNumber(a.out, a.lines, 6)
				a.out.PutByte('\t')
			}
		}
		if len(text) > 0 {
			a.releaseReturn("\r")
			if a.showEnds && !a.showNonprinting {
				text, a.heldReturn = bytes.CutSuffix(text, []byte{'\r'})
			}
			a.writeText(text)
		}
		if a.insideLine = !ended; ended {
			if a.showEnds {
				a.releaseReturn("^M")
				a.out.PutByte('$')
			}
			a.out.PutByte('\n')
		}
	}
}

// releaseReturn writes a carriage return, which -E shows only before a newline.
func (a *annotator) releaseReturn(as string) {
	if a.heldReturn {
		a.out.WriteString(as)
		a.heldReturn = false
	}
}

func (a *annotator) writeText(text []byte) {
	start := 0
	if a.showTabs || a.showNonprinting {
		for i := scan.PrintablePrefix(text); i < len(text); i += 1 + scan.PrintablePrefix(text[i+1:]) {
			b := text[i]
			if b == '\t' && !a.showTabs || b != '\t' && !a.showNonprinting {
				continue
			}
			a.out.Put(text[start:i])
			if start = i + 1; b >= 0x80 {
				a.out.WriteString("M-")
				b -= 0x80
			}
			if !isPrint(b) {
				a.out.PutByte('^')
				b ^= 0x40
			}
			a.out.PutByte(b)
		}
	}
	a.out.Put(text[start:])
}
