package files

import (
	"errors"
	"io/fs"
	"math"

	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/walk"
	"github.com/whelk-sh/whelk/vfs"
)

const unlimited = math.MaxInt

// wantOperands gives GNU's usage error unless the count is in that range.
func wantOperands(c *tool.Call, least, most int) error {
	switch n := len(c.Args); {
	case n == 0 && least > 0:
		return c.Usagef("missing operand")
	case n < least:
		return c.Usagef("missing operand after %s", c.QuoteValue(c.Args[n-1]))
	case n > most:
		return c.Usagef("extra operand %s", c.QuoteValue(c.Args[most]))
	}
	return nil
}

// eachOperand calls use for the operands, of which there must be one.
func eachOperand(c *tool.Call, use func(name string)) error {
	for _, name := range c.Args {
		c.Check()
		use(name)
	}
	return wantOperands(c, 1, unlimited)
}

// operandsOrDot returns the operands, or else the current directory.
func operandsOrDot(c *tool.Call) []string {
	if len(c.Args) == 0 {
		return []string{"."}
	}
	return c.Args
}

// terminator returns NUL if the flag was given, and a newline otherwise.
func terminator(c *tool.Call, flag string) byte {
	if c.Has(flag) {
		return 0
	}
	return '\n'
}

func putLine(c *tool.Call, text string, end byte) {
	c.Stdout.WriteString(text)
	c.Stdout.PutByte(end)
}

// failOn reports, if err is not nil, that an action on a file failed, as in
// "cannot remove 'x': Is a directory". It returns whether it did.
func failOn(c *tool.Call, err error, action, name string) bool {
	if err != nil {
		c.Check()
		c.Failf("%s %s: %v", action, tool.Quote(name), err)
	}
	return err != nil
}

// confirm asks a question on standard error and reads the answer.
func confirm(c *tool.Call, format string, args ...any) bool {
	c.Stderrf(c.Spec.Name+": "+format+"? ", args...)
	in := c.Stdin()
	return in.Scan() && in.Line()[0]|0x20 == 'y'
}

func statFile(c *tool.Call, name string, follow bool) (vfs.Info, error) {
	if follow {
		return c.Stat(name)
	}
	return c.Lstat(name)
}

// statNode is [walk.Node.Stat] for tools to which a link that should have been
// followed, and leads nowhere, is an error.
func statNode(n *walk.Node, follow walk.Follow) (*vfs.Info, error) {
	if isLink(n.Type) && follow.At(n.Depth) {
		return nil, vfs.ENOENT
	}
	return n.Stat()
}

func isLink(mode fs.FileMode) bool { return mode&fs.ModeSymlink != 0 }

func isMissing(err error) bool { return errors.Is(err, vfs.ENOENT) }

// checkDirectory returns why name is not a directory, if it is not.
func checkDirectory(c *tool.Call, name string, follow bool) error {
	info, err := statFile(c, name, follow)
	if err == nil && !info.IsDir() {
		return vfs.ENOTDIR
	}
	return err
}

func isEmptyDirectory(c *tool.Call, name string) bool {
	entries, err := c.ReadDir(name)
	return err == nil && len(entries) == 0
}

// refuseRoot reports, and returns true, if n is the root directory.
func refuseRoot(c *tool.Call, n *walk.Node) bool {
	info, err := n.Stat()
	if root, _ := c.Stat("/"); err != nil || !info.SameFile(root) {
		return false
	}
	same := ""
	if n.Path != "/" {
		same = " (same as '/')"
	}
	c.Failf("it is dangerous to operate recursively on %s%s", tool.Quote(n.Path), same)
	c.Warnf("use --no-preserve-root to override this failsafe")
	return true
}

// fileID identifies a file.
type fileID struct{ dev, ino uint64 }

func idOf(info *vfs.Info) fileID { return fileID{info.Dev, info.Ino} }

// mapEntryCost is about what one entry adds to a map keyed by [fileID].
const mapEntryCost = 96

// withoutUmask calls f with no umask, for modes that must come out as given.
func withoutUmask(c *tool.Call, f func() error) error {
	umask := c.Umask
	c.Umask = 0
	defer func() { c.Umask = umask }()
	return f()
}
