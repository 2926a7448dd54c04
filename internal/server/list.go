package server

import (
	"cmp"
	"io"
	"io/fs"
	"net/http"
	"strings"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/internal/session"
)

const (
	// maxListed is about the most bytes of a list in the JSON API.
	maxListed = 16 << 20
	// entryCost is about what an entry of a list adds to its text.
	entryCost = 32
)

type listInput struct {
	Path  string `json:"path,omitempty" jsonschema:"the directory, by default the starting one"`
	Depth int    `json:"depth,omitempty" jsonschema:"how many levels to list, by default 1"`
}

type listOutput struct {
	Entries   []fileEntry `json:"entries" jsonschema:"level by level, and by name in each directory"`
	Truncated bool        `json:"truncated,omitempty" jsonschema:"there are more; list a directory further down"`
}

type fileEntry struct {
	Path  string `json:"path" jsonschema:"relative to the directory that was listed"`
	Type  string `json:"type" jsonschema:"file, directory, symlink or other"`
	Size  *int64 `json:"size,omitempty" jsonschema:"a file's bytes"`
	Error string `json:"error,omitempty" jsonschema:"why a directory's content is not listed"`
}

func listFiles(c *call, in listInput) (listOutput, error) {
	if in.Depth < 0 {
		return listOutput{}, problemf(http.StatusBadRequest, "depth cannot be negative")
	}
	top := cmp.Or(in.Path, ".")
	return inSandbox(c, func(_ *session.Session, sandbox *whelk.Sandbox) (listOutput, error) {
		l := lister{top: top, room: cmp.Or(c.shown, maxListed), entries: []fileEntry{}}
		err := c.onFile(sandbox, top, io.Discard, func(as *whelk.Call) error { return l.walk(as, max(in.Depth, 1)) })
		for i, entry := range l.entries {
			l.entries[i].Path, l.entries[i].Error = c.Template.Redact(entry.Path), c.Template.Redact(entry.Error)
		}
		return listOutput{l.entries, l.room < 0}, err
	})
}

type lister struct {
	top     string
	room    int
	entries []fileEntry
}

// walk goes breadth first, so that a list that is cut still shows the upper levels.
func (l *lister) walk(as *whelk.Call, depth int) error {
	if err := l.add(as, ""); err != nil {
		return err
	}
	for i := 0; i < len(l.entries) && l.room >= 0; i++ {
		if entry := l.entries[i]; entry.Type == "directory" && strings.Count(entry.Path, "/")+1 < depth {
			if err := l.add(as, entry.Path+"/"); err != nil {
				l.entries[i].Error = err.Error()
			}
		}
	}
	return nil
}

func (l *lister) add(as *whelk.Call, prefix string) error {
	found, err := as.ReadDir(l.top + "/" + prefix)
	for _, file := range found {
		entry := fileEntry{Path: prefix + file.Name, Type: "other"}
		if l.room -= len(entry.Path) + entryCost; l.room < 0 {
			break
		}
		switch file.Type {
		case fs.ModeDir:
			entry.Type = "directory"
		case fs.ModeSymlink:
			entry.Type = "symlink"
		case 0:
			entry.Type = "file"
			if info, err := as.Stat(l.top + "/" + entry.Path); err == nil {
				entry.Size = &info.Size
			}
		}
		l.entries = append(l.entries, entry)
	}
	return err
}
