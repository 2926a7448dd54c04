package find

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/datetime"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/walk"
	"github.com/whelk-sh/whelk/vfs"
)

var findSpec = tool.Spec{
	Name: "find", Usage: "[-H|-L|-P] [PATH]... [EXPRESSION]", Run: find, Syntax: tool.Raw, Version: findutils,
	Summary: "Walk directories and evaluate an expression for each file.",
	Flags: `Operators:  ( )  ! -not  -a -and  -o -or  ,
Options:    -maxdepth N  -mindepth N  -depth  -xdev  -follow  -daystart
            -regextype TYPE  -files0-from FILE  -ignore_readdir_race
Names:      -name -iname -path -ipath -lname -ilname GLOB  -regex -iregex REGEX
Kinds:      -type -xtype [fdlpscb]  -empty  -size N[cwbkMG]  -fstype TYPE
Times:      -mtime -atime -ctime -mmin -amin -cmin -used N
            -newer -anewer -cnewer FILE  -newerXY FILE  -newerXt DATE
Access:     -perm [-/]MODE  -readable  -writable  -executable
            -user -group NAME  -uid -gid N  -nouser  -nogroup
Identity:   -links N  -inum N  -samefile FILE  -true  -false
Output:     -print  -print0  -printf FORMAT  -ls, or -fprint FILE and the like
Actions:    -exec -execdir -ok -okdir COMMAND ;  -exec -execdir COMMAND {} +
            -delete  -prune  -quit
A number N may be +N for more than N, or -N for less.`,
	Differs: "Entries come in the order of their names. Birth times are unknown, and there is no -D.",
}

// test is an expression, ready to be evaluated for a file.
type test func(n *walk.Node) bool

// finder is one run of find.
type finder struct {
	c   *tool.Call
	now time.Time

	follow             walk.Follow
	minDepth, maxDepth int
	depthFirst         bool
	oneFileSystem      bool
	ignoreVanished     bool
	rootList           *string // the value of -files0-from

	expression test
	batches    []*command
	outputs    map[string]*tool.Writer

	pruned, quitting bool
}

func find(c *tool.Call) error {
	f := &finder{c: c, now: c.Sys.Now().In(datetime.Zone(c.Getenv("TZ"))), maxDepth: walk.MaxDepth + 1}
	args, err := f.readLeadingFlags(c.Args)
	if err != nil {
		return err
	}
	count := 0
	for count < len(args) && !startsExpression(args[count]) {
		count++
	}
	if err := f.parse(args[count:]); err != nil {
		return err
	}
	if err = f.walkRoots(args[:count]); errors.Is(err, fs.SkipAll) {
		err = nil
	}
	for _, batch := range f.batches {
		batch.flush()
	}
	for name, out := range f.outputs {
		if err := out.Close(); err != nil {
			f.fail(name, err)
		}
	}
	return err
}

func (f *finder) readLeadingFlags(args []string) ([]string, error) {
	for ; len(args) > 0; args = args[1:] {
		switch arg := args[0]; {
		case arg == "-P":
			f.follow = walk.Never
		case arg == "-H":
			f.follow = walk.Roots
		case arg == "-L":
			f.follow = walk.Always
		case arg == "-D":
			return nil, f.c.Unsupported("-D")
		case arg == "--":
			return args[1:], nil
		case !strings.HasPrefix(arg, "-O"): // the level of optimisation changes no result
			return args, nil
		}
	}
	return nil, nil
}

func startsExpression(arg string) bool {
	return len(arg) > 1 && arg[0] == '-' || arg == "(" || arg == "!"
}

func (f *finder) walkRoots(roots []string) error {
	c := f.c
	w := walk.Walker{Process: c.Process, Follow: f.follow, OneFileSystem: f.oneFileSystem, Visit: f.visit, Fail: f.unreachable}
	if f.depthFirst {
		w.Leave = f.evaluate
	}
	if f.rootList != nil {
		if len(roots) > 0 {
			c.Warnf("extra operand %s", c.QuoteValue(roots[0]))
			return errors.New("file operands cannot be combined with -files0-from")
		}
		in, err := c.Open(*f.rootList)
		if err != nil {
			return fmt.Errorf("cannot open %s for reading: %w", c.QuoteValue(*f.rootList), err)
		}
		for in.Delimiter = 0; err == nil && in.Scan(); {
			err = w.Walk(string(in.Text()))
		}
		return errors.Join(err, in.Err())
	}
	if len(roots) == 0 {
		return w.Walk(".")
	}
	for _, root := range roots {
		if err := w.Walk(root); err != nil {
			return err
		}
	}
	return nil
}

func (f *finder) visit(n *walk.Node) error {
	enters := n.IsDir() && n.Depth < f.maxDepth
	if enters && f.depthFirst {
		_, _ = n.Stat() // its times are wanted from before -delete changes them
		return nil
	}
	f.pruned = false
	if err := f.evaluate(n); err != nil || enters && !f.pruned || !n.IsDir() {
		return err
	}
	return fs.SkipDir
}

func (f *finder) evaluate(n *walk.Node) error {
	if n.Depth >= f.minDepth {
		f.expression(n)
	}
	if f.quitting {
		return fs.SkipAll
	}
	return f.c.Stdout.Err()
}

func (f *finder) unreachable(n *walk.Node, err error) error {
	switch c := f.c; {
	case errors.Is(err, walk.ErrLoop):
		c.Failf("File system loop detected; %s is part of the same file system loop as %s.", c.QuoteValue(n.Path), c.QuoteValue(n.Loop().Path))
	case !f.ignoreVanished || n.Depth == 0 || !errors.Is(err, vfs.ENOENT):
		f.fail(n.Path, err)
	}
	return nil
}

func (f *finder) fail(name string, err error) { f.c.Failf("%s: %v", f.c.QuoteValue(name), err) }

// withStatus returns a test that is false, with a message, for a file whose
// status cannot be had.
func (f *finder) withStatus(matches func(info *vfs.Info) bool) test {
	return func(n *walk.Node) bool {
		info := f.status(n)
		return info != nil && matches(info)
	}
}

func (f *finder) status(n *walk.Node) *vfs.Info {
	info, err := n.Stat()
	if err != nil {
		_ = f.unreachable(n, err) // it only reports
	}
	return info
}

// baseName returns a file's last component, without trailing slashes.
func baseName(n *walk.Node) string {
	if n.Depth > 0 {
		return n.Name
	}
	if path := strings.TrimRight(n.Path, "/"); path != "" {
		return path[strings.LastIndexByte(path, '/')+1:]
	}
	return "/"
}

// splitPath returns a file's directory, with its slash, and its name, with one
// trailing slash if it was given any.
func splitPath(n *walk.Node) (dir, name string) {
	name = baseName(n)
	dir = strings.TrimSuffix(strings.TrimRight(n.Path, "/"), name)
	if name != "/" && strings.HasSuffix(n.Path, "/") {
		name += "/"
	}
	return dir, name
}
