package files

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

var mktempSpec = tool.Spec{
	Name: "mktemp", Usage: "[OPTION]... [TEMPLATE]", Run: mktemp,
	Summary: "Make a file with a new name, in which the last X's of TEMPLATE are random.",
	Flags: `-d, --directory  make a directory
-u, --dry-run    only print a name
-q, --quiet      fail without a message
--suffix=SUFFIX  add this ending
--tmpdir[=DIR]   make it in DIR, or else in $TMPDIR or /tmp
-p DIR           the same
-t               make it in $TMPDIR, or else in that DIR or /tmp`,
}

func mktemp(c *tool.Call) error {
	if len(c.Args) > 1 {
		return c.Usagef("too many templates")
	}
	template := "tmp.XXXXXXXXXX"
	if len(c.Args) == 1 {
		template = c.Args[0]
	}
	end := strings.LastIndexByte(template, 'X') + 1
	if suffix, given := c.Lookup("suffix"); given {
		if end == 0 || end < len(template) {
			return fmt.Errorf("with --suffix, template %s must end in X", c.QuoteValue(template))
		}
		template += suffix
	}
	prefix, suffix := strings.TrimRight(template[:end], "X"), template[end:]
	count := end - len(prefix)
	if end > 0 && strings.Contains(suffix, "/") {
		return fmt.Errorf("invalid suffix %s, contains directory separator", c.QuoteValue(suffix))
	}
	if count < 3 {
		return fmt.Errorf("too few X's in template %s", c.QuoteValue(template))
	}
	dir, err := temporaryDirectory(c, template)
	if err != nil {
		return err
	}
	if dir != "" {
		prefix = join(dir, prefix)
	}
	const attempts = 62 * 62 * 62
	err = vfs.EEXIST
	for i := 0; i < attempts && errors.Is(err, vfs.EEXIST); i++ {
		c.Check()
		name := prefix + randomLetters(count) + suffix
		if err = makeTemporary(c, name); err == nil {
			putLine(c, name, '\n')
			return nil
		}
	}
	if c.Has("quiet") {
		return tool.Exit(1)
	}
	kind := "file"
	if c.Has("directory") {
		kind = "directory"
	}
	return fmt.Errorf("failed to create %s via template %s: %w", kind, c.QuoteValue(prefix+strings.Repeat("X", count)+suffix), err)
}

// temporaryDirectory returns where the template is relative to, or "".
func temporaryDirectory(c *tool.Call, template string) (string, error) {
	flag, dir := c.Last("tmpdir", "p"), ""
	if flag != "" {
		dir = c.Value(flag, "")
	}
	switch {
	case c.Has("t") && strings.Contains(template, "/"):
		return "", fmt.Errorf("invalid template, %s, contains directory separator", c.QuoteValue(template))
	case c.Has("t"):
		return cmp.Or(c.Getenv("TMPDIR"), dir, "/tmp"), nil
	case flag == "" && len(c.Args) > 0:
		return "", nil
	case template[0] == '/':
		return "", fmt.Errorf("invalid template, %s; with --tmpdir, it may not be absolute", c.QuoteValue(template))
	}
	return cmp.Or(dir, c.Getenv("TMPDIR"), "/tmp"), nil
}

func makeTemporary(c *tool.Call, name string) error {
	switch {
	case c.Has("dry-run"):
		if _, err := c.Lstat(name); !isMissing(err) {
			return cmp.Or(err, error(vfs.EEXIST))
		}
		return nil
	case c.Has("directory"):
		return c.Mkdir(name, 0o700)
	}
	f, err := c.OpenFile(name, vfs.WriteOnly|vfs.Create|vfs.Exclusive, 0o600)
	f.Close()
	return err
}

func randomLetters(n int) string {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	letters := make([]byte, n)
	for i := range letters {
		letters[i] = alphabet[rand.IntN(len(alphabet))]
	}
	return string(letters)
}
