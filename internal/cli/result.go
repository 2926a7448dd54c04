package cli

import (
	"encoding/json"
	"io"
	"unicode/utf8"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/vfs"
)

// jsonResult is what --json prints.
type jsonResult struct {
	Stdout       string          `json:"stdout"`
	Stderr       string          `json:"stderr"`
	ExitCode     int             `json:"exitCode"`
	StdoutBase64 []byte          `json:"stdoutBase64,omitempty"`
	StderrBase64 []byte          `json:"stderrBase64,omitempty"`
	Truncated    bool            `json:"truncated,omitempty"`
	Limit        string          `json:"limit,omitempty"`
	Unsupported  []string        `json:"unsupported,omitempty"`
	Denied       []whelk.Refusal `json:"denied,omitempty"`
	Changes      []vfs.Change    `json:"changes,omitempty"`
	DurationMs   float64         `json:"durationMs"`
	PeakMemory   int64           `json:"peakMemoryBytes"`
}

func writeResult(w io.Writer, res *whelk.Result, changes []vfs.Change) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(jsonResult{
		Stdout: res.Stdout, Stderr: res.Stderr, ExitCode: res.Status,
		StdoutBase64: ifNotText(res.Stdout), StderrBase64: ifNotText(res.Stderr),
		Truncated: res.Truncated, Limit: res.Limit, Unsupported: res.Unsupported, Denied: res.Denied, Changes: changes,
		DurationMs: float64(res.Duration.Microseconds()) / 1000, PeakMemory: res.PeakMemory,
	})
}

func ifNotText(s string) []byte {
	if utf8.ValidString(s) {
		return nil
	}
	return []byte(s)
}
