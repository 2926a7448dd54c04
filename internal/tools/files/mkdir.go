package files

import (
	"errors"
	"io/fs"
	"strings"

	"github.com/whelk-sh/whelk/internal/filemode"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

var mkdirSpec = tool.Spec{
	Name: "mkdir", Usage: "[OPTION]... DIRECTORY...", Run: mkdir,
	Summary: "Make directories.",
	Flags: `-m, --mode=MODE  give them this mode, written as for chmod
-p, --parents    make missing parents, and accept a directory that exists
-v, --verbose    name each directory made`,
}

var rmdirSpec = tool.Spec{
	Name: "rmdir", Usage: "[OPTION]... DIRECTORY...", Run: rmdir,
	Summary: "Remove empty directories.",
	Flags: `--ignore-fail-on-non-empty  say nothing about a directory that has entries
-p, --parents               then remove each parent in the path
-v, --verbose               name each directory tried`,
}

var mkfifoSpec = tool.Spec{
	Name: "mkfifo", Usage: "[OPTION]... NAME...", Run: mkfifo,
	Summary: "Make named pipes.",
	Flags:   `-m, --mode=MODE  give them this mode, written as for chmod`,
}

func mkdir(c *tool.Call) error {
	maker := directoryMaker{c: c, existingOK: c.Has("parents"), parentMode: 0o777&^c.Umask | 0o300}
	if c.Has("verbose") {
		maker.announce = "mkdir: created directory %s\n"
	}
	mode, err := modeFlag(c, fs.ModeDir|0o777)
	if err != nil {
		return err
	}
	return eachOperand(c, func(name string) {
		if !maker.existingOK || maker.makeParents(name) {
			maker.make(name, mode)
		}
	})
}

// modeFlag returns the mode for a new file: base under -m or else the umask.
func modeFlag(c *tool.Call, base fs.FileMode) (fs.FileMode, error) {
	text, given := c.Lookup("mode")
	if !given {
		return base.Perm() &^ c.Umask, nil
	}
	change, ok := filemode.Parse(text)
	if !ok {
		return 0, c.Fatalf(1, "invalid mode %s", c.QuoteValue(text))
	}
	return change.Apply(base, c.Umask) & filemode.All, nil
}

// directoryMaker makes directories for mkdir and install, and reports failures.
type directoryMaker struct {
	c          *tool.Call
	existingOK bool
	parentMode fs.FileMode
	announce   string // a format for each new name, or ""
}

func (m directoryMaker) makeParents(path string) bool {
	if checkDirectory(m.c, dirOf(path), true) == nil {
		return true
	}
	path = trimSlashes(path)
	for i := 1; i < len(path); i++ {
		if path[i] != '/' || path[i-1] == '/' {
			continue
		}
		err := m.create(path[:i], m.parentMode)
		if err != nil {
			if reason := checkDirectory(m.c, path[:i], true); !isMissing(reason) {
				err = reason
			}
		}
		if !m.report(path[:i], err) {
			return false
		}
	}
	return true
}

func (m directoryMaker) make(path string, mode fs.FileMode) bool {
	err := m.create(path, mode)
	return err != nil && m.existingOK && checkDirectory(m.c, path, true) == nil || m.report(path, err)
}

func (m directoryMaker) create(path string, mode fs.FileMode) error {
	m.c.Check()
	err := withoutUmask(m.c, func() error { return m.c.Mkdir(path, mode) })
	if err == nil && mode != mode.Perm() {
		err = m.c.Chmod(path, mode) // mkdir(2) drops the set-ID bits
	}
	if err == nil && m.announce != "" {
		m.c.Stdout.Printf(m.announce, tool.Quote(path))
	}
	return err
}

func (m directoryMaker) report(path string, err error) (ok bool) {
	if err != nil {
		m.c.Failf("cannot create directory %s: %v", m.c.QuoteValue(path), err)
	}
	return err == nil
}

func rmdir(c *tool.Call) error {
	parents, verbose, lenient := c.Has("parents"), c.Has("verbose"), c.Has("ignore-fail-on-non-empty")
	return eachOperand(c, func(name string) {
		for action := "failed to remove"; ; action = "failed to remove directory" {
			if verbose {
				c.Stdout.Printf("rmdir: removing directory, %s\n", tool.Quote(name))
			}
			err := c.Rmdir(name)
			if errors.Is(err, vfs.ENOTDIR) && strings.HasSuffix(name, "/") && checkDirectory(c, name, true) == nil {
				err = errors.New("Symbolic link not followed")
			}
			if lenient && errors.Is(err, vfs.ENOTEMPTY) || failOn(c, err, action, name) ||
				!parents || !strings.Contains(trimSlashes(name), "/") {
				return
			}
			name = dirOf(name)
		}
	})
}

func mkfifo(c *tool.Call) error {
	mode, err := modeFlag(c, 0o666)
	if err != nil {
		return err
	}
	if mode != mode.Perm() {
		return errors.New("mode must specify only file permission bits")
	}
	return eachOperand(c, func(name string) {
		failOn(c, withoutUmask(c, func() error { return c.Mkfifo(name, mode) }), "cannot create fifo", name)
	})
}
