// Package diff holds the tools that compare files and apply differences:
// diff, sdiff, cmp, zdiff, zcmp, diff3 and patch.
package diff

import (
	"bytes"

	"github.com/whelk-sh/whelk/internal/linediff"
	"github.com/whelk-sh/whelk/internal/tool"
)

const diffutils = "GNU diffutils 3.8"

const gzipVersion = "gzip 1.12"

const patchVersion = "GNU patch 2.7.6"

// Tools is this package's part of the registry.
var Tools = []*tool.Spec{
	{
		Name: "diff", Usage: "[OPTION]... FILE1 FILE2", Summary: "Show how two files or directories differ.",
		Flags: diffFlags, Syntax: tool.Raw, Trouble: 2, Version: diffutils, Run: diff,
		Differs: "No --paginate. Between files with many thousands of moved lines, the changes are right but may not be the ones that GNU picks.",
	},
	{
		Name: "sdiff", Usage: "[OPTION]... FILE1 FILE2", Summary: "Show two files side by side.",
		Flags: sdiffFlags, Trouble: 2, Version: diffutils, Run: sdiff,
		Differs: "No interactive merge (-o) or --diff-program.",
	},
	{
		Name: "cmp", Usage: "[OPTION]... FILE1 [FILE2 [SKIP1 [SKIP2]]]", Summary: "Find the bytes in which two files differ.",
		Flags: cmpFlags, Trouble: 2, Version: diffutils, Run: compareBytes,
	},
	{
		Name: "zdiff", Usage: "[OPTION]... FILE1 [FILE2]", Summary: "Run diff on files that may be compressed.",
		Flags: diffFlags, Syntax: tool.Raw, Trouble: 2, Version: gzipVersion, Run: zdiff, Differs: unpackedDiffers,
	},
	{
		Name: "zcmp", Usage: "[OPTION]... FILE1 [FILE2]", Summary: "Run cmp on files that may be compressed.",
		Flags: cmpFlags, Trouble: 2, Version: gzipVersion, Run: zcmp, Differs: unpackedDiffers,
	},
	{
		Name: "diff3", Usage: "[OPTION]... MINE OLDER YOURS", Summary: "Compare or merge two descendants of one file.",
		Flags: diff3Flags, Trouble: 2, Version: diffutils, Run: diff3,
		Differs: "No --diff-program.",
	},
	{
		Name: "patch", Usage: "[OPTION]... [FILE [PATCH]]", Summary: "Apply a unified, context, normal or git diff.",
		Flags: patchFlags, Trouble: 2, Version: patchVersion, Banner: patchVersion + tool.OwnWork, Run: patch,
		Differs: "No --merge, --posix, ed scripts or checkout from version control. Every question takes its default answer, as when GNU patch has no terminal. Reject files mark a missing final newline. Hunks that fail on a missing file are saved as rejects, where GNU patch stops with status 2.",
	},
}

// opener opens a file that is to be compared.
type opener func(name string) (*tool.Input, error)

// usagef is [tool.Call.Usagef] in the wording of these tools.
func usagef(c *tool.Call, format string, args ...any) error {
	c.Warnf(format, args...)
	return c.Fatalf(2, "Try '%s --help' for more information.", c.Spec.Name)
}

// checkOperands wants between least and most operands.
func checkOperands(c *tool.Call, least, most int) error {
	switch n := len(c.Args); {
	case n > most:
		return usagef(c, "extra operand '%s'", c.Args[most])
	case n >= least:
		return nil
	case n > 0:
		return usagef(c, "missing operand after '%s'", c.Args[n-1])
	}
	return usagef(c, "missing operand after '%s'", c.Spec.Name)
}

const (
	noNewline  = "\n\\ No newline at end of file\n"
	binaryPeek = 4096 // a NUL within so many bytes makes a file binary
)

func isBinary(data []byte) bool { return bytes.IndexByte(data[:min(len(data), binaryPeek)], 0) >= 0 }

func isComplete(line []byte) bool { return len(line) > 0 && line[len(line)-1] == '\n' }

func chomp(line []byte) []byte {
	if isComplete(line) {
		return line[:len(line)-1]
	}
	return line
}

// stripCRs turns CRLF into LF in place.
func stripCRs(data []byte) []byte {
	kept := data[:0]
	for {
		before, after, found := bytes.Cut(data, []byte("\r\n"))
		if kept = append(kept, before...); !found {
			return kept
		}
		kept, data = append(kept, '\n'), after
	}
}

// releaseText gives back a text and the file that it was read from.
func releaseText(c *tool.Call, text *linediff.Text) {
	c.Release(cap(text.Data))
	text.Release(&c.Account)
}
