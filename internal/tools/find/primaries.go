package find

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/owner"
	"github.com/whelk-sh/whelk/internal/regex"
	"github.com/whelk-sh/whelk/internal/units"
	"github.com/whelk-sh/whelk/internal/walk"
	"github.com/whelk-sh/whelk/vfs"
)

// nullary returns a primary that has no argument, or nil if name is none.
func (p *parser) nullary(name string) test {
	f := p.finder
	switch name {
	case "-depth", "-d":
		f.depthFirst = true
	case "-xdev", "-mount":
		f.oneFileSystem = true
	case "-follow":
		f.follow = walk.Always
	case "-ignore_readdir_race", "-noignore_readdir_race":
		f.ignoreVanished = name == "-ignore_readdir_race"
	case "-daystart":
		year, month, day := f.now.Date()
		p.dayEnd = time.Date(year, month, day, 0, 0, 0, 0, f.now.Location()).Add(oneDay)
	case "-true", "-noleaf", "-warn", "-nowarn":
	case "-false":
		return func(*walk.Node) bool { return false }
	case "-empty":
		return f.isEmpty
	case "-readable":
		return f.permits(vfs.Read)
	case "-writable":
		return f.permits(vfs.Write)
	case "-executable":
		return f.permits(vfs.Execute)
	case "-nouser":
		return f.withStatus(func(info *vfs.Info) bool { return owner.Users(f.c.Sys).Name(info.UID) == "" })
	case "-nogroup":
		return f.withStatus(func(info *vfs.Info) bool { return owner.Groups(f.c.Sys).Name(info.GID) == "" })
	case "-prune":
		p.hasPrune = true
		return func(*walk.Node) bool { f.pruned = true; return true }
	case "-quit":
		return func(*walk.Node) bool { f.quitting = true; return true }
	case "-delete":
		p.hasAction, p.hasDelete = true, true
		return f.delete
	case "-print", "-print0", "-ls":
		return p.printer(name[1:], f.c.Stdout)
	default:
		return nil
	}
	return always
}

// unary returns what compiles a primary that has an argument, or nil.
func (p *parser) unary(name string) func(name, value string) (test, error) {
	switch name {
	case "-maxdepth", "-mindepth", "-regextype", "-files0-from":
		return p.option
	case "-name", "-iname", "-path", "-ipath", "-wholename", "-iwholename", "-lname", "-ilname":
		return p.glob
	case "-regex", "-iregex":
		return p.regex
	case "-type", "-xtype":
		return p.fileType
	case "-size":
		return p.size
	case "-perm":
		return p.permissions
	case "-links", "-inum", "-uid", "-gid":
		return p.number
	case "-user", "-group":
		return p.owner
	case "-samefile":
		return p.sameFile
	case "-fstype":
		return func(_, value string) (test, error) {
			return func(*walk.Node) bool { return value == units.VolumeType }, nil
		}
	case "-atime", "-ctime", "-mtime", "-amin", "-cmin", "-mmin", "-used":
		return p.age
	case "-newer", "-anewer", "-cnewer":
		return p.newer
	case "-printf", "-fprintf", "-fprint", "-fprint0", "-fls":
		return p.output
	}
	if strings.HasPrefix(name, "-newer") && len(name) == len("-newerXY") {
		return p.newer
	}
	return nil
}

func (p *parser) option(name, value string) (test, error) {
	switch name {
	case "-files0-from":
		p.rootList = &value
	case "-regextype":
		switch value {
		case "findutils-default", "emacs":
			p.regexSyntax = regex.Emacs
		case "posix-extended", "posix-egrep", "egrep", "posix-awk", "awk", "gnu-awk":
			p.regexSyntax = regex.Extended
		case "posix-basic", "posix-minimal-basic", "grep", "sed", "ed":
			p.regexSyntax = regex.Basic
		default:
			return nil, fmt.Errorf("Unknown regular expression type %s; try emacs, posix-basic or posix-extended.", p.c.QuoteValue(value))
		}
	default:
		depth, err := strconv.ParseUint(value, 10, 31)
		if err != nil {
			return nil, fmt.Errorf("Expected a positive decimal integer argument to %s, but got %s", name, p.c.QuoteValue(value))
		}
		if name == "-maxdepth" {
			p.maxDepth = int(depth)
		} else {
			p.minDepth = int(depth)
		}
	}
	return always, nil
}

func (f *finder) permits(want vfs.Access) test {
	return func(n *walk.Node) bool { return f.c.Access(n.Abs, want) == nil }
}

func (f *finder) isEmpty(n *walk.Node) bool {
	if n.IsDir() {
		entries, err := f.c.ReadDir(n.Abs)
		if err != nil {
			f.fail(n.Path, err)
		}
		return err == nil && len(entries) == 0
	}
	info := f.status(n)
	return info != nil && info.Mode.IsRegular() && info.Size == 0
}

func (f *finder) delete(n *walk.Node) bool {
	var err error
	switch {
	case n.Path == ".":
	case n.IsDir():
		err = f.c.Rmdir(n.Abs)
	default:
		err = f.c.Unlink(n.Abs)
	}
	if err == nil || f.ignoreVanished && errors.Is(err, vfs.ENOENT) {
		return true
	}
	f.c.Failf("cannot delete %s: %v", f.c.QuoteValue(n.Path), err)
	return false
}
