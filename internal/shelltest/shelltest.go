// Package shelltest runs tables of scripts in whelk, and again in real bash
// with the real tools, so that expectations cannot drift.
package shelltest

import "testing"

// Case is a script and what it gives. It starts in an empty directory whose
// path differs between runs, with no input.
type Case struct {
	Name   string
	Script string
	Stdout string
	Stderr string
	Status int
	// AnyStderr leaves standard error unchecked.
	AnyStderr bool
	// Differs says why real bash is not asked about this case.
	Differs string
}

// Run checks the cases in whelk, on the memory, overlay and host filesystems.
func Run(t *testing.T, cases []Case) { t.Skip("the shell is not there yet") }

// Confirm checks the cases in real bash.
func Confirm(t *testing.T, cases []Case) { t.Skip("the shell is not there yet") }

// Compare runs each script in whelk and in real bash, and wants the same
// standard output and status. It is for seeded differential tests.
func Compare(t *testing.T, scripts ...string) { t.Skip("the shell is not there yet") }
