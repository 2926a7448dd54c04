package diff

import (
	"cmp"
	"io/fs"
	"strconv"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/datetime"
)

// presence is what a patch says about one of its two files.
type presence uint8

const (
	hasContent presence = iota
	isEmpty
	isAbsent
)

// version is one of the two files that a patch was made from.
type version struct {
	name     string // stripped by -p; empty if unusable
	stamp    string // what follows the name
	mtime    time.Time
	null     bool // named /dev/null, or dated 1970
	presence presence
	mode     fs.FileMode // from a git header, or 0
}

// filePatch is the part of a patch that is about one file.
type filePatch struct {
	versions     [2]version
	index        string // from an Index: line
	prerequisite string
	style        style // unspecified without hunks
	hunks        []hunk
	err          error // what ended the hunks

	git, renames, copies, binary bool
	followsText                  bool // such as a commit message

	leading           string // the text before the first hunk
	line              int    // of the first hunk
	indent            int
	stripCR, cutShort bool
}

// patchReader cuts a patch into file patches.
type patchReader struct {
	account    *budget.Account
	text       string
	pos, line  int
	strip      int // leading components, or -1 for all
	needHeader bool
	keepCR     bool
	only       style // the one format to look for, if any
	now        time.Time
	file       *filePatch
}

func (r *patchReader) rawLine() string {
	r.account.Check()
	line := r.text[r.pos:]
	if i := strings.IndexByte(line, '\n'); i >= 0 {
		line = line[:i+1]
	}
	r.pos, r.line = r.pos+len(line), r.line+1
	return line
}

// cutIndent removes up to limit columns of indentation.
func cutIndent(line string, limit int) (rest string, columns int) {
	for ; line != "" && columns < limit && strings.IndexByte(" \tX", line[0]) >= 0; line = line[1:] {
		if columns++; line[0] == '\t' {
			columns = (columns + 7) &^ 7
		}
	}
	return line, columns
}

// next returns the next file patch, or nil.
func (r *patchReader) next() *filePatch {
	const filePatchCost = 512
	r.account.Must(filePatchCost)
	f := &filePatch{}
	r.file = f
	start, named, extended := r.pos, !r.needHeader, false
	for r.pos < len(r.text) {
		at, number := r.pos, r.line
		raw, indent := cutIndent(r.rawLine(), len(r.text))
		line := strings.TrimRight(raw, "\r\n")
		kind := r.hunkStyle(line)
		endsHeader := extended && strings.HasPrefix(line, "diff --git ")
		if f.binary = f.git && line == "GIT binary patch"; f.binary || endsHeader || named && kind != unspecified {
			f.leading, f.line = r.text[start:at], number+1
			if !f.binary {
				r.pos, r.line = at, number
			}
			if f.style = kind; kind != unspecified {
				f.indent = indent
				f.stripCR = !r.keepCR && (f.stripCR || kind != unifiedStyle && strings.HasSuffix(raw, "\r\n"))
				f.err = r.readHunks()
			}
			return f
		}
		switch {
		case r.nameLine(line):
			named, f.stripCR = true, strings.HasSuffix(raw, "\r\n")
		case strings.HasPrefix(line, "diff --git "):
			*f = filePatch{git: true, followsText: at > start}
			r.gitNames(line[len("diff --git "):])
			named = true
		case f.git && r.gitHeader(line):
			extended = true
		}
	}
	if f.leading, f.line = r.text[start:], r.line; extended {
		return f
	}
	return nil
}

// hunkStyle returns the format of the hunk that line starts, if it starts one.
func (r *patchReader) hunkStyle(line string) style {
	kind := unspecified
	following := r.text[r.pos:]
	if line != "" && (line[0] == '*' || isDigit(line[0])) {
		following, _ = cutIndent(following, len(following))
	}
	switch _, isCommand := parseNormalHeader(line); {
	case strings.HasPrefix(line, "@@ -"):
		kind = unifiedStyle
	case strings.HasPrefix(line, contextHunkStart[:8]) && strings.HasPrefix(following, "*** "):
		kind = contextStyle
	case isCommand && (strings.HasPrefix(following, "<") || strings.HasPrefix(following, ">")):
		kind = normalStyle
	case len(line) > 1 && isDigit(line[0]) && strings.Contains("acd", strings.TrimLeft(line, "0123456789,")) &&
		!isDigit(line[len(line)-1]) && r.file.index == "" && r.line == 1:
		kind = edStyle
	}
	if r.only != unspecified && kind != r.only {
		return unspecified
	}
	return kind
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// nameLine reads a line that names a file, if line is one.
func (r *patchReader) nameLine(line string) bool {
	f := r.file
	switch sign, rest, _ := strings.Cut(line, " "); sign {
	case "Prereq:":
		f.prerequisite, _, _ = strings.Cut(strings.TrimSpace(rest), " ")
		return false
	case "Index:":
		f.index = r.stripName(strings.TrimSpace(rest), r.strip)
	case "***":
		r.readVersion(&f.versions[0], rest)
	case "---":
		// It names the old file of a unified diff, and the new one of a context diff.
		following, _ := cutIndent(r.text[r.pos:], len(r.text))
		if strings.HasPrefix(following, "+++ ") {
			r.readVersion(&f.versions[0], rest)
		} else {
			r.readVersion(&f.versions[1], rest)
		}
	case "+++":
		r.readVersion(&f.versions[1], rest)
	default:
		return false
	}
	return line != "---"
}

func (r *patchReader) readVersion(v *version, text string) {
	text = strings.TrimLeft(text, " \t")
	name, stamp, quoted := cutQuotedName(text)
	if !quoted {
		// A name may hold spaces only if a tab ends it.
		end := strings.IndexByte(text, '\t')
		if end < 0 {
			end = strings.IndexByte(text+" ", ' ')
		}
		name = strings.TrimRight(text[:end], " ")
		stamp = text[len(name):]
	}
	v.name, v.stamp, v.mtime, v.null = r.stripName(name, r.strip), stamp, time.Time{}, name == "/dev/null"
	const longestStamp = 100
	if v.null {
		v.name = ""
	} else if strings.TrimSpace(stamp) != "" && len(stamp) < longestStamp {
		if mtime, ok := datetime.Parse(stamp, r.now); ok {
			// A stamp without a zone may be off by a day.
			v.mtime, v.null = mtime, mtime.Sub(time.Unix(0, 0)).Abs() < 25*time.Hour
		}
	}
}

// stripName drops leading components, and returns "" if there are too few.
func (r *patchReader) stripName(name string, count int) string {
	if count < 0 {
		return name[strings.LastIndexByte(name, '/')+1:]
	}
	for ; count > 0 && name != ""; count-- {
		_, name, _ = strings.Cut(name, "/")
		name = strings.TrimLeft(name, "/")
	}
	return name
}

func (r *patchReader) gitNames(text string) {
	for i := range r.file.versions {
		name, rest, quoted := cutQuotedName(text)
		if !quoted {
			name, rest, _ = strings.Cut(text, " ")
			// Equal names, which may hold spaces, meet in the middle.
			if half := len(text) / 2; i == 0 && half > 2 && text[half] == ' ' && text[2:half] == text[min(half+3, len(text)):] {
				name, rest = text[:half], text[half:]
			} else if i == 1 {
				name = text
			}
		}
		r.file.versions[i].name, text = r.stripName(name, r.strip), strings.TrimLeft(rest, " ")
	}
}

// gitHeader reads one of git's extended header lines, if line is one.
func (r *patchReader) gitHeader(line string) bool {
	f := r.file
	words := strings.SplitN(line, " ", 3)
	if len(words) < 2 {
		return false
	}
	value := words[len(words)-1]
	switch key := words[0] + " " + words[1]; key {
	case "old mode":
		f.versions[0].mode = gitMode(value)
	case "new mode":
		f.versions[1].mode = gitMode(value)
	case "deleted file":
		f.versions[0].mode, f.versions[1].presence = gitMode(value), isAbsent
	case "new file":
		f.versions[1].mode, f.versions[0].presence = gitMode(value), isAbsent
	case "rename from", "copy from", "rename to", "copy to":
		f.renames, f.copies = words[0] == "rename", words[0] == "copy"
		if name, _, quoted := cutQuotedName(value); quoted {
			value = name
		}
		// These names lack the a/ and b/, but are the only ones that may hold spaces.
		if v := &f.versions[strings.Count(key, " to")]; r.strip != 0 && strings.Contains(value, " ") {
			v.name = r.stripName(value, r.strip-1)
		}
	default:
		before, after, ok := strings.Cut(words[1], "..")
		if words[0] != "index" || !ok {
			return false
		}
		for i, hash := range [...]string{before, after} {
			const emptyBlob = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
			if v := &f.versions[i]; hash != "" && strings.HasPrefix(emptyBlob, hash) {
				v.presence = isEmpty
			} else if len(words) == 3 {
				v.mode = cmp.Or(v.mode, gitMode(value))
			}
		}
	}
	return true
}

func gitMode(text string) fs.FileMode {
	bits, _ := strconv.ParseUint(strings.TrimPrefix(text, "mode "), 8, 32)
	if bits&0o170000 == 0o120000 {
		return fs.ModeSymlink
	}
	return fs.FileMode(bits).Perm()
}
