// Package result is the JSON form of a run, which the command line and the servers share.
package result

import (
	"encoding/base64"
	"unicode/utf8"

	"github.com/whelk-sh/whelk"
)

// Run is the outcome of a script. docs/cli.md describes each field.
type Run struct {
	Stdout       string          `json:"stdout"`
	Stderr       string          `json:"stderr"`
	ExitCode     int             `json:"exitCode"`
	StdoutBase64 string          `json:"stdoutBase64,omitempty" jsonschema:"the exact bytes, if they are not UTF-8"`
	StderrBase64 string          `json:"stderrBase64,omitempty" jsonschema:"the exact bytes, if they are not UTF-8"`
	Truncated    bool            `json:"truncated,omitempty" jsonschema:"some output is not shown"`
	Limit        string          `json:"limit,omitempty" jsonschema:"the limit that ended the run"`
	Unsupported  []string        `json:"unsupported,omitempty" jsonschema:"commands, flags and features that the sandbox lacks"`
	Denied       []whelk.Refusal `json:"denied,omitempty" jsonschema:"what the operator's rules refused"`
	DurationMs   float64         `json:"durationMs"`
	PeakMemory   int64           `json:"peakMemoryBytes"`
}

// Of converts a result.
func Of(res *whelk.Result) Run {
	return Run{
		Stdout: res.Stdout, Stderr: res.Stderr, ExitCode: res.Status,
		StdoutBase64: IfNotText(res.Stdout), StderrBase64: IfNotText(res.Stderr),
		Truncated: res.Truncated, Limit: res.Limit, Unsupported: res.Unsupported, Denied: res.Denied,
		DurationMs: float64(res.Duration.Microseconds()) / 1000, PeakMemory: res.PeakMemory,
	}
}

// IfNotText returns s in base64 if JSON cannot carry it, and otherwise "".
func IfNotText(s string) string {
	if utf8.ValidString(s) {
		return ""
	}
	return base64.StdEncoding.EncodeToString([]byte(s))
}
