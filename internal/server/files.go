package server

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"path"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/internal/policy"
	"github.com/whelk-sh/whelk/internal/result"
	"github.com/whelk-sh/whelk/internal/session"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

type fileInput struct {
	Path string `json:"path" jsonschema:"absolute, or relative to the starting directory whatever cd has done"`
}

// onFile does something to a file with a script's rights. What that writes to Stdout goes to w, masked.
func (c *call) onFile(sandbox *whelk.Sandbox, name string, w io.Writer, do func(as *whelk.Call) error) error {
	return fileProblem(name, sandbox.Do(c.ctx, w, func(_ context.Context, as *whelk.Call) error { return do(as) }))
}

// regular refuses what would block or never end, such as a FIFO or a device.
func regular(as *whelk.Call, name string) error {
	info, err := as.Stat(name)
	switch {
	case err != nil || info.Mode.IsRegular():
		return err
	case info.IsDir():
		return vfs.EISDIR
	}
	return problemf(http.StatusUnprocessableEntity, "%.300q: not a regular file", name)
}

// copyFile writes a file to w, masked. If w refuses more, the caller ignores the error.
func (c *call) copyFile(name string, w io.Writer) error {
	_, err := inSandbox(c, func(_ *session.Session, sandbox *whelk.Sandbox) (none, error) {
		return none{}, c.onFile(sandbox, name, w, func(as *whelk.Call) error {
			if err := regular(as, name); err != nil {
				return err
			}
			return as.CopyFile(as.Stdout, name)
		})
	})
	return err
}

type readInput struct {
	fileInput
	Offset int `json:"offset,omitempty" jsonschema:"the first line to return, counted from 1"`
	Limit  int `json:"limit,omitempty" jsonschema:"the most lines to return"`
}

type readOutput struct {
	Content       string `json:"content"`
	ContentBase64 string `json:"contentBase64,omitempty" jsonschema:"the exact bytes, if they are not UTF-8"`
	NextOffset    int    `json:"nextOffset,omitempty" jsonschema:"the line to go on from, if the file has more"`
	LineCut       bool   `json:"lineCut,omitempty" jsonschema:"the one line is too long, and only its start is shown"`
}

func readFile(c *call, in readInput) (out readOutput, err error) {
	if in.Offset < 0 || in.Limit < 0 {
		return out, problemf(http.StatusBadRequest, "offset and limit cannot be negative")
	}
	first := max(in.Offset, 1)
	w := &window{skip: first - 1, room: c.shown + 1}
	if err := c.copyFile(in.Path, w); err != nil && w.room > 0 {
		return out, err
	}
	if first > 1 && len(w.text) == 0 && w.skip > 0 {
		return out, problemf(http.StatusUnprocessableEntity, "%.300q has fewer than %d lines", in.Path, first)
	}
	text, size, lines := string(w.text), 0, 0
	for line := range strings.Lines(text) {
		if size+len(line) > c.shown || lines == in.Limit && lines > 0 {
			break
		}
		size, lines = size+len(line), lines+1
	}
	if size < len(text) {
		if out.LineCut = lines == 0; out.LineCut {
			size, lines = runeStart(text, c.shown), 1
		}
		out.NextOffset = first + lines
	}
	out.Content, out.ContentBase64 = text[:size], result.IfNotText(text[:size])
	return out, nil
}

// window skips some lines and keeps some bytes.
type window struct {
	skip, room int
	text       []byte
}

func (w *window) Write(b []byte) (int, error) {
	rest := b
	for found := true; w.skip > 0 && found; {
		if _, rest, found = bytes.Cut(rest, []byte("\n")); found {
			w.skip--
		}
	}
	rest = rest[:min(len(rest), w.room)]
	if w.text, w.room = append(w.text, rest...), w.room-len(rest); w.room == 0 {
		return 0, io.ErrShortWrite
	}
	return len(b), nil
}

type writeInput struct {
	fileInput
	Content string `json:"content" jsonschema:"all of the file's new text"`
}

type writeOutput struct {
	Bytes        int    `json:"bytes" jsonschema:"the file's size"`
	Replacements int    `json:"replacements,omitempty"`
	Snapshot     string `json:"snapshot" jsonschema:"the snapshot of the state after the write"`
}

// changeFile replaces a file's content with what change returns, and saves the session.
func (c *call) changeFile(verb, name string, change func(as *whelk.Call) (string, error)) (writeOutput, error) {
	return inSandbox(c, func(open *session.Session, sandbox *whelk.Sandbox) (out writeOutput, err error) {
		err = c.onFile(sandbox, name, io.Discard, func(as *whelk.Call) error {
			if err := regular(as, name); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			content, err := change(as)
			if out.Bytes = len(content); err != nil {
				return err
			}
			return as.WriteFile(name, tool.Bytes(content))
		})
		if err != nil {
			return out, err
		}
		head, err := c.save(open, verb+" "+name)
		out.Snapshot = strconv.Itoa(head.ID)
		return out, err
	})
}

func writeFile(c *call, in writeInput) (writeOutput, error) {
	return c.changeFile("write", in.Path, func(as *whelk.Call) (string, error) {
		if strings.Contains(in.Content, policy.Mask) { // was it read from here, masked?
			if old, _ := as.ReadFile(in.Path); c.hasSecret(old) {
				return "", problemf(http.StatusConflict, "%.300q holds secrets that %s would overwrite; edit around them instead", in.Path, policy.Mask)
			}
		}
		dir, _ := path.Split(in.Path)
		return in.Content, as.MkdirAll(cmp.Or(dir, "."))
	})
}

func (s *Server) hasSecret(data []byte) bool {
	return s.Template.Redact(tool.String(data)) != tool.String(data)
}

type editInput struct {
	fileInput
	Old        string `json:"old_string" jsonschema:"the exact text to replace"`
	New        string `json:"new_string" jsonschema:"the text to put in its place"`
	ReplaceAll bool   `json:"replace_all,omitempty" jsonschema:"replace every occurrence; otherwise there must be exactly one"`
}

func editFile(c *call, in editInput) (writeOutput, error) {
	if in.Old == "" {
		return writeOutput{}, problemf(http.StatusBadRequest, "old_string is empty")
	}
	count := 0
	out, err := c.changeFile("edit", in.Path, func(as *whelk.Call) (string, error) {
		data, err := as.ReadFile(in.Path)
		if err != nil {
			return "", err
		}
		text, from, to := tool.String(data), in.Old, in.New
		if lines := strings.Count(text, "\n"); lines > 0 && lines == strings.Count(text, "\r\n") && !strings.Contains(from+to, "\r") {
			from, to = strings.ReplaceAll(from, "\n", "\r\n"), strings.ReplaceAll(to, "\n", "\r\n")
		}
		switch count = strings.Count(text, from); {
		case count == 0:
			return "", problemf(http.StatusUnprocessableEntity, "%.300q does not hold old_string", in.Path)
		case !in.ReplaceAll && strings.Index(text, from) != strings.LastIndex(text, from):
			return "", problemf(http.StatusUnprocessableEntity, "%.300q holds old_string more than once; add text around it, or set replace_all", in.Path)
		}
		if err := as.Charge(len(text) + count*(len(to)-len(from))); err != nil {
			return "", err
		}
		return strings.ReplaceAll(text, from, to), nil
	})
	out.Replacements = count
	return out, err
}
