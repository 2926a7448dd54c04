package server

import (
	"cmp"
	"strings"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/internal/result"
	"github.com/whelk-sh/whelk/internal/session"
	"github.com/whelk-sh/whelk/vfs"
)

type diffOutput struct {
	Changes     []vfs.Change `json:"changes" jsonschema:"the project's files that were added, modified or deleted"`
	Patch       string       `json:"patch" jsonschema:"for git apply"`
	PatchBase64 string       `json:"patchBase64,omitempty" jsonschema:"the exact bytes, if they are not UTF-8"`
	PatchFile   string       `json:"patchFile,omitempty" jsonschema:"the file in the sandbox that holds all of a patch that was cut"`
	Truncated   bool         `json:"truncated,omitempty" jsonschema:"the list or the patch was cut"`
}

func diff(c *call, _ none) (diffOutput, error) {
	return inSandbox(c, func(open *session.Session, sandbox *whelk.Sandbox) (diffOutput, error) {
		patch := borrowingWriter{call: c}
		changes, err := sandbox.RedactedPatch(c.ctx, &patch)
		if err != nil {
			return diffOutput{}, err
		}
		out, room := diffOutput{Changes: []vfs.Change{}, Patch: patch.text.String()}, cmp.Or(c.shown, maxListed)
		for _, change := range changes {
			if room -= len(change.Path) + entryCost; room >= 0 {
				out.Changes = append(out.Changes, change)
			}
		}
		if out.Truncated = room < 0; c.shown > 0 && len(out.Patch) > c.shown {
			out.Truncated = true
			out.Patch, out.PatchFile = c.abridge(sandbox, out.Patch, "patch", c.shown)
			_, err = c.save(open, "diff")
		}
		if !c.borrowToSend(out.Patch) {
			return out, errNoMemory
		}
		out.PatchBase64 = result.IfNotText(out.Patch)
		return out, err
	})
}

type borrowingWriter struct {
	call *call
	text strings.Builder
}

func (w *borrowingWriter) Write(b []byte) (int, error) {
	if !w.call.borrow(2 * int64(len(b))) { // the builder grows by doubling
		return 0, errNoMemory
	}
	return w.text.Write(b)
}
