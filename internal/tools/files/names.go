package files

import (
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
)

var basenameSpec = tool.Spec{
	Name: "basename", Usage: "NAME [SUFFIX] | OPTION... NAME...", Run: basename, Syntax: tool.InOrder,
	Summary: "Print the last component of a path.",
	Flags: `-a, --multiple       take every operand as a NAME
-s, --suffix=SUFFIX  also drop this ending; implies -a
-z, --zero           end each result with NUL`,
}

var dirnameSpec = tool.Spec{
	Name: "dirname", Usage: "[OPTION] NAME...", Run: dirname,
	Summary: "Print a path without its last component.",
	Flags:   `-z, --zero  end each result with NUL`,
}

func basename(c *tool.Call) error {
	names := c.Args
	suffix, multiple := c.Lookup("suffix")
	most := 2
	if multiple || c.Has("multiple") {
		most = unlimited
	} else if len(names) == 2 {
		names, suffix = names[:1], names[1]
	}
	if err := wantOperands(c, 1, most); err != nil {
		return err
	}
	end := terminator(c, "zero")
	for _, name := range names {
		if name = baseOf(name); name != suffix {
			name = strings.TrimSuffix(name, suffix)
		}
		putLine(c, name, end)
	}
	return nil
}

func dirname(c *tool.Call) error {
	end := terminator(c, "zero")
	return eachOperand(c, func(name string) { putLine(c, dirOf(name), end) })
}

// The functions below work on the text of a path. Those of package path would
// clean it, which changes its meaning where there are links.

// trimSlashes removes trailing slashes, but leaves the root.
func trimSlashes(path string) string {
	if trimmed := strings.TrimRight(path, "/"); trimmed != "" || path == "" {
		return trimmed
	}
	return "/"
}

// squeezeSlashes leaves at most one trailing slash.
func squeezeSlashes(path string) string {
	return path[:min(len(strings.TrimRight(path, "/"))+1, len(path))]
}

func baseOf(path string) string {
	if path = trimSlashes(path); path == "/" {
		return path
	}
	return path[strings.LastIndexByte(path, '/')+1:]
}

func dirOf(path string) string {
	path = trimSlashes(path)
	if i := strings.LastIndexByte(path, '/'); i >= 0 {
		return trimSlashes(path[:i+1])
	}
	return "."
}

func join(dir, name string) string {
	return strings.TrimRight(dir, "/") + "/" + strings.TrimLeft(name, "/")
}

func isDotOrDotDot(name string) bool { return name == "." || name == ".." }
