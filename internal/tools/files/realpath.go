package files

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

var readlinkSpec = tool.Spec{
	Name: "readlink", Usage: "[OPTION]... FILE...", Run: readlink,
	Summary: "Print the target of a link, or a path with no links.",
	Flags: `-f, --canonicalize           resolve every link; the last component may be missing
-e, --canonicalize-existing  the same, but none may be missing
-m, --canonicalize-missing   the same, but any may be missing
-n, --no-newline             end the result with nothing
-z, --zero                   end each result with NUL
-q, -s, --quiet, --silent    fail without a message, the default
-v, --verbose                say why a file failed`,
}

var realpathSpec = tool.Spec{
	Name: "realpath", Usage: "[OPTION]... FILE...", Run: realpath,
	Summary: "Print absolute paths with no links.",
	Flags: `-e, --canonicalize-existing  no component may be missing
-m, --canonicalize-missing   any component may be missing
-L, --logical                apply .. before resolving links
-P, --physical               resolve links as they come, the default
-s, --strip, --no-symlinks   leave links as they are
--relative-to=DIR            print paths relative to DIR
--relative-base=DIR          do that only for paths under this DIR
-q, --quiet                  fail without a message
-z, --zero                   end each result with NUL`,
}

// existence is which components of a path may be missing.
type existence uint8

const (
	lastMayBeMissing existence = iota
	noneMayBeMissing
	anyMayBeMissing
)

func existenceOf(flag string) existence {
	switch flag {
	case "canonicalize-existing":
		return noneMayBeMissing
	case "canonicalize-missing":
		return anyMayBeMissing
	}
	return lastMayBeMissing
}

func readlink(c *tool.Call) error {
	canonical := c.Last("canonicalize", "canonicalize-existing", "canonicalize-missing")
	end, bare := terminator(c, "zero"), c.Has("no-newline")
	if bare && len(c.Args) > 1 {
		c.Warnf("ignoring --no-newline with multiple arguments")
		bare = false
	}
	return eachOperand(c, func(name string) {
		var result string
		var err error
		if canonical == "" {
			result, err = c.Readlink(name)
		} else {
			result, err = resolve(c, name, existenceOf(canonical), true)
		}
		switch {
		case err != nil && c.Last("quiet", "verbose") == "verbose":
			c.Failf("%s: %v", tool.QuoteIfNeeded(name), err)
		case err != nil:
			c.Status = 1
		case bare:
			c.Stdout.WriteString(result)
		default:
			putLine(c, result, end)
		}
	})
}

func realpath(c *tool.Call) error {
	need := existenceOf(c.Last("canonicalize-existing", "canonicalize-missing"))
	links := c.Last("logical", "physical", "strip")
	canonical := func(name string) (string, error) {
		path, err := resolve(c, name, need, links == "" || links == "physical")
		if err == nil && links == "logical" {
			return resolve(c, path, need, true)
		}
		return path, err
	}
	var dirs [2]string
	for i, flag := range [...]string{"relative-to", "relative-base"} {
		if name, given := c.Lookup(flag); given {
			var err error
			if dirs[i], err = canonical(name); err == nil && need == noneMayBeMissing {
				err = checkDirectory(c, dirs[i], true)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", tool.QuoteIfNeeded(name), err)
			}
		}
	}
	from, base := cmp.Or(dirs[0], dirs[1]), cmp.Or(dirs[1], "/")
	end := terminator(c, "zero")
	return eachOperand(c, func(name string) {
		switch path, err := canonical(name); {
		case err != nil && c.Has("quiet"):
			c.Status = 1
		case err != nil:
			c.Failf("%s: %v", tool.QuoteIfNeeded(name), err)
		case from != "" && isUnder(from, base) && isUnder(path, base):
			putLine(c, relativePath(path, from), end)
		default:
			putLine(c, path, end)
		}
	})
}

// resolve returns name as an absolute path without . or .. and, if follow is
// set, without links. Unlike the filesystem, it can do without some components.
func resolve(c *tool.Call, name string, need existence, follow bool) (string, error) {
	const maxLinks, maxPath = 256, 4096
	if name == "" {
		return "", vfs.ENOENT
	}
	path := "" // the root
	for rest, links := c.Abs(name), 0; rest != ""; {
		c.Check()
		component, after, more := strings.Cut(rest, "/")
		if rest = after; component == ".." {
			path = path[:max(strings.LastIndexByte(path, '/'), 0)]
		}
		if component == "" || isDotOrDotDot(component) {
			continue
		}
		parent := path
		if path += "/" + component; len(path) >= maxPath {
			return "", vfs.ENAMETOOLONG
		}
		info, err := statFile(c, path, !follow)
		switch {
		case err == nil && isLink(info.Mode) && links < maxLinks:
			target, err := c.Readlink(path)
			if err != nil {
				return "", err
			}
			if links, path = links+1, parent; strings.HasPrefix(target, "/") {
				path = ""
			}
			if rest = target; more {
				rest += "/" + after
			}
			continue
		case err == nil && isLink(info.Mode):
			err = vfs.ELOOP
		case err == nil && more && !info.IsDir():
			err = vfs.ENOTDIR
		}
		missingOK := need == lastMayBeMissing && (strings.TrimLeft(rest, "/") == "" || !follow && goesDeeper(rest))
		if err != nil && need != anyMayBeMissing && !(missingOK && errors.Is(err, vfs.ENOENT)) {
			return "", err
		}
	}
	return cmp.Or(path, "/"), nil
}

// goesDeeper reports whether the first step of a path is to a name. Without
// links to resolve, GNU passes over a missing component that one follows.
func goesDeeper(path string) bool {
	for component := range strings.SplitSeq(path, "/") {
		if component != "" && component != "." {
			return component != ".."
		}
	}
	return false
}

// isUnder reports whether one resolved path is dir or inside it.
func isUnder(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (dir == "/" || rest == "" || rest[0] == '/')
}

// relativePath returns the way to one resolved path from another.
func relativePath(to, from string) string {
	ups := 0
	for ; !isUnder(to, from); ups++ {
		from = dirOf(from)
	}
	return cmp.Or(strings.TrimSuffix(strings.Repeat("../", ups)+strings.TrimPrefix(to[len(from):], "/"), "/"), ".")
}
