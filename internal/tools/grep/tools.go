// Package grep is the tools that search files for patterns: grep, egrep,
// fgrep, zgrep, bzgrep, xzgrep and rg.
//
// They share a [searcher], which cuts one input into selected and context
// lines, and a [queue], which searches many inputs at once and keeps their
// output in order. Each has its own flags, choice of files and printer.
package grep

import "github.com/whelk-sh/whelk/internal/tool"

const (
	rgVersion  = "ripgrep 13.0.0"
	grepAdvice = "Usage: grep " + grepUsage + "\nTry 'grep --help' for more information."
)

// Tools is this package's part of the registry.
var Tools = []*tool.Spec{
	{
		Name: "grep", Usage: grepUsage, Summary: "Print the lines that match patterns.",
		Flags: grepFlags, Rewrite: rewriteContext, Advice: grepAdvice, Trouble: 2, Version: grepVersion, Run: runGrep,
		Differs: "Directories are searched in the order of names. Ignoring case never equates an ASCII letter with one beyond ASCII, such as the Kelvin sign. " +
			"A line withheld as invalid text still counts as printed for context. Of PCRE's verbs, only (*SKIP) and (*FAIL) exist.",
	},
	{
		Name: "egrep", Usage: grepUsage, Summary: "Run grep -E.",
		Flags: grepFlags, Syntax: tool.Raw, Trouble: 2, Version: grepVersion,
		Run: func(c *tool.Call) error { return runAsGrep(c, "-E") },
	},
	{
		Name: "fgrep", Usage: grepUsage, Summary: "Run grep -F.",
		Flags: grepFlags, Syntax: tool.Raw, Trouble: 2, Version: grepVersion,
		Run: func(c *tool.Call) error { return runAsGrep(c, "-F") },
	},
	{
		Name: "zgrep", Usage: grepUsage, Summary: "Run grep on files that may be compressed with gzip.",
		Flags: grepFlags, Rewrite: rewriteContext, Trouble: 2, Version: "gzip 1.12",
		Run: func(c *tool.Call) error { return runUnpacked(c, "gzip") },
	},
	{
		Name: "bzgrep", Usage: grepUsage, Summary: "Run grep on files that may be compressed with bzip2.",
		Flags: grepFlags, Rewrite: rewriteContext, Trouble: 2, Version: "bzip2 1.0.8",
		Run:     func(c *tool.Call) error { return runUnpacked(c, "bzip2") },
		Differs: "A missing or damaged file gives status 2, not 1.",
	},
	{
		Name: "xzgrep", Usage: grepUsage, Summary: "Run grep on files that may be compressed with xz, or as their names say.",
		Flags: grepFlags, Rewrite: rewriteContext, Trouble: 2, Version: "XZ Utils 5.4.1",
		Run: func(c *tool.Call) error { return runUnpacked(c, "xz") },
	},
	{
		Name: "rg", Usage: "[OPTION]... PATTERN [PATH]...", Summary: "Search a tree for a pattern, passing over ignored, hidden and binary files.",
		Flags: rgFlags, Syntax: tool.Raw, Trouble: 2, Version: rgVersion, Banner: rgVersion + tool.OwnWork, Run: runRipgrep,
		Differs: "Output is always in the order of names. Usage errors are worded as GNU's. --encoding knows UTF-8, UTF-16 and Latin-1. " +
			"Under -U, --replace prints only the lines that match, where rg 13 can add those after them. The count of bytes searched may differ when a search ends early. No --debug, and no sorting by creation time.",
	},
}
