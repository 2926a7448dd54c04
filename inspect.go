package whelk

import "github.com/whelk-sh/whelk/internal/inspect"

// Inspection lists a script's commands, redirections and URLs, and what cannot
// be known without running it. Its text is the script's, so escape it for display.
type Inspection = inspect.Report

// Inspect reads a script without running it, for an approval prompt. It looks
// through wrappers such as env, xargs and find -exec, and into constant strings
// for eval, trap and bash -c. It is advice: to enforce, use [WithPolicy] or
// [WithCommandHook]. The error is a syntax error or matches [ErrLimit].
func Inspect(script string) (*Inspection, error) { return inspect.Script(script, newConfig().Tool) }
