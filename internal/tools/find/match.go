package find

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/filemode"
	"github.com/whelk-sh/whelk/internal/owner"
	"github.com/whelk-sh/whelk/internal/pattern"
	"github.com/whelk-sh/whelk/internal/regex"
	"github.com/whelk-sh/whelk/internal/units"
	"github.com/whelk-sh/whelk/internal/walk"
	"github.com/whelk-sh/whelk/vfs"
)

func (p *parser) glob(name, value string) (test, error) {
	c := p.c
	var flags pattern.Flags
	subject, folds := strings.CutPrefix(name[1:], "i")
	if folds {
		flags |= pattern.FoldCase
	}
	if !c.UTF8() {
		flags |= pattern.Bytes
	}
	glob := pattern.Compile(value, flags)
	switch subject {
	case "name":
		return func(n *walk.Node) bool { return glob.Match(&c.Account, baseName(n)) }, nil
	case "lname":
		return func(n *walk.Node) bool {
			return n.Type == fs.ModeSymlink && glob.Match(&c.Account, p.linkTarget(n))
		}, nil
	}
	if len(value) > 1 && strings.HasSuffix(value, "/") {
		c.Warnf("warning: %s %s will not match anything because it ends with /.", name, value)
	}
	return func(n *walk.Node) bool { return glob.Match(&c.Account, n.Path) }, nil
}

func (f *finder) linkTarget(n *walk.Node) string {
	if n.Type != fs.ModeSymlink {
		return ""
	}
	target, err := f.c.Readlink(n.Abs)
	if err != nil {
		f.fail(n.Path, err)
	}
	return target
}

func (p *parser) regex(name, value string) (test, error) {
	re, err := regex.Compile(&p.c.Account, value, regex.Options{
		Syntax: p.regexSyntax, IgnoreCase: name == "-iregex", Bytes: !p.c.UTF8(), Whole: true,
	})
	if err != nil {
		return nil, fmt.Errorf("failed to compile regular expression '%s': %w", value, err)
	}
	return func(n *walk.Node) bool { return re.Match(regex.Bytes(n.Path)) }, nil
}

func (p *parser) fileType(name, value string) (test, error) {
	if value == "" {
		return nil, fmt.Errorf("Arguments to %s should contain at least one letter", name)
	}
	for i := 0; i < len(value); i += 2 {
		switch letter := value[i : i+1]; {
		case !strings.Contains("bcdflps", letter):
			return nil, fmt.Errorf("Unknown argument to %s: %s", name, letter)
		case strings.Contains(value[:i], letter):
			return nil, fmt.Errorf("Duplicate file type '%s' in the argument list to %s.", letter, name)
		case i+1 < len(value) && value[i+1] != ',':
			return nil, fmt.Errorf("Must separate multiple arguments to %s using: ','", name)
		case i+2 == len(value):
			return nil, fmt.Errorf("Last file type in list argument to %s is missing, i.e., list is ending on: ','", name)
		}
	}
	is := func(mode fs.FileMode) bool { return strings.IndexByte(value, filemode.KindOf(mode).Letter) >= 0 }
	if name == "-type" {
		return func(n *walk.Node) bool { return is(n.Type) }, nil
	}
	return func(n *walk.Node) bool {
		if other, err := p.stat(n.Abs, !p.follow.At(n.Depth)); err == nil {
			return is(other.Mode)
		}
		return is(n.Type)
	}, nil
}

func (f *finder) stat(name string, follow bool) (vfs.Info, error) {
	if follow {
		if info, err := f.c.Stat(name); !errors.Is(err, vfs.ENOENT) {
			return info, err
		}
	}
	return f.c.Lstat(name)
}

// reference describes a file that a test names.
func (p *parser) reference(name string) (vfs.Info, error) {
	info, err := p.stat(name, p.follow != walk.Never)
	if err != nil {
		err = fmt.Errorf("%s: %w", p.c.QuoteValue(name), err)
	}
	return info, err
}

func (p *parser) sameFile(_, value string) (test, error) {
	other, err := p.reference(value)
	return p.withStatus(func(info *vfs.Info) bool { return info.SameFile(other) }), err
}

// cutSign splits +N, -N or N into the order that it asks for, and N.
func cutSign(value string) (order int, number string) {
	if number, more := strings.CutPrefix(value, "+"); more {
		return 1, number
	}
	if number, less := strings.CutPrefix(value, "-"); less {
		return -1, number
	}
	return 0, value
}

func invalidArgument(name, value string) error {
	return fmt.Errorf("invalid argument `%s' to `%s'", value, name)
}

// compare returns the test of a file's fact against a value such as +N.
func (p *parser) compare(value string, fact func(info *vfs.Info) uint64) (t test, ok bool) {
	order, digits := cutSign(value)
	n, err := strconv.ParseUint(digits, 10, 64)
	return p.withStatus(func(info *vfs.Info) bool { return cmp.Compare(fact(info), n) == order }), err == nil
}

func (p *parser) number(name, value string) (test, error) {
	t, ok := p.compare(value, func(info *vfs.Info) uint64 {
		switch name {
		case "-links":
			return uint64(info.Links)
		case "-uid":
			return uint64(info.UID)
		case "-gid":
			return uint64(info.GID)
		}
		return info.Ino
	})
	if !ok {
		return nil, invalidArgument(name, value)
	}
	return t, nil
}

func (p *parser) size(_, value string) (test, error) {
	if value == "" {
		return nil, errors.New("invalid null argument to -size")
	}
	number, unit := value, int64(512)
	if last := value[len(value)-1]; last < '0' || last > '9' {
		i := strings.IndexByte("cwbkMG", last)
		if i < 0 {
			return nil, fmt.Errorf("invalid -size type `%s'", value[len(value)-1:])
		}
		number, unit = value[:len(value)-1], [...]int64{1, 2, 512, 1 << 10, 1 << 20, 1 << 30}[i]
	}
	t, ok := p.compare(number, func(info *vfs.Info) uint64 { return uint64(units.Ceil(info.Size, unit)) })
	if !ok {
		return nil, fmt.Errorf("Invalid argument `%s' to -size", value)
	}
	return t, nil
}

func (p *parser) owner(name, value string) (test, error) {
	if name == "-user" {
		if id, ok := owner.Users(p.c.Sys).Parse(value); ok {
			return p.number("-uid", strconv.Itoa(id))
		}
		return nil, fmt.Errorf("%s is not the name of a known user", p.c.QuoteValue(value))
	}
	if id, ok := owner.Groups(p.c.Sys).Parse(value); ok {
		return p.number("-gid", strconv.Itoa(id))
	}
	return nil, fmt.Errorf("%s is not the name of an existing group", p.c.QuoteValue(value))
}

func (p *parser) permissions(_, value string) (test, error) {
	text, needsAll := strings.CutPrefix(value, "-")
	needsAny := !needsAll && strings.HasPrefix(text, "/")
	if needsAny {
		text = text[1:]
	}
	change, ok := filemode.Parse(text)
	// +111 once meant /111, so GNU refuses it in place of reading it as chmod would.
	if !ok || value[0] == '+' && len(value) > 1 && value[1]-'0' < 8 {
		return nil, fmt.Errorf("invalid mode %s", p.c.QuoteValue(value))
	}
	ofFile, ofDir := change.Apply(0, 0), change.Apply(fs.ModeDir, 0)&filemode.All
	return p.withStatus(func(info *vfs.Info) bool {
		have, want := info.Mode&filemode.All, ofFile
		if info.IsDir() {
			want = ofDir
		}
		switch {
		case needsAll:
			return have&want == want
		case needsAny:
			return have&want != 0 || want == 0
		}
		return have == want
	}), nil
}
