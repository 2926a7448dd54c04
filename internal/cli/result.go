package cli

import (
	"io"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/internal/escape"
	"github.com/whelk-sh/whelk/internal/result"
	"github.com/whelk-sh/whelk/vfs"
)

// writeResult writes what --json prints.
func writeResult(w io.Writer, res *whelk.Result, changes []vfs.Change) error {
	return escape.WriteJSON(w, struct {
		result.Run
		Changes []vfs.Change `json:"changes,omitempty"`
	}{result.Of(res), changes})
}
