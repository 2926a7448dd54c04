package archive

import (
	"archive/tar"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/filemode"
	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

// unpacker is tar -x.
type unpacker struct {
	*tarRun
	files      extractor
	oldFiles   string // the flag that says what becomes of them
	exactModes bool
	sameOwner  bool
	keepTimes  bool
	toStdout   bool
}

// errKept is for a file that a flag says to leave as it is.
var errKept = errors.New("kept")

func (t *tarRun) extract() error {
	u := &unpacker{
		tarRun: t, files: extractor{c: t.Call}, keepTimes: !t.Has("touch"), toStdout: t.Has("to-stdout"),
		oldFiles:   t.Last("keep-old-files", "skip-old-files", "keep-newer-files", "overwrite", "unlink-first", "no-overwrite-dir"),
		exactModes: t.Last("preserve-permissions", "no-same-permissions") == "preserve-permissions",
		sameOwner:  t.Last("same-owner", "no-same-owner") == "same-owner",
	}
	err := t.eachSelected(u.unpack)
	u.files.finish(
		func(link deferred, err error) {
			t.cannot("create symlink to "+t.QuoteValue(link.target), link.shown, err)
		},
		func(dir deferred, err error) { t.cannot("utime", dir.shown, err) },
	)
	return err
}

func (u *unpacker) mode(m *member) fs.FileMode {
	mode := filemode.FromBits(uint32(m.Mode & 0o7777))
	if u.exactModes {
		return mode
	}
	return mode.Perm() &^ u.Umask
}

func (u *unpacker) mtime(m *member) time.Time {
	if u.keepTimes {
		return m.ModTime
	}
	return time.Time{}
}

func (u *unpacker) unpack(m *member) error {
	kind, name := headerType(m.Header), m.path()
	if kind == 0 && m.Typeflag != tar.TypeLink && strings.HasSuffix(m.Name, "/") {
		kind = fs.ModeDir
	}
	switch {
	case u.Has("to-command"):
		if kind == 0 && m.Typeflag != tar.TypeLink {
			return u.toCommand(m)
		}
	case u.toStdout:
		_, readErr, writeErr := pump(u.Call, u.Stdout, m.content)
		if readErr != nil {
			return u.readFailed(m.in, readErr)
		}
		return writeErr
	case m.Typeflag == tar.TypeLink:
		u.report(m, "hard link to "+u.QuoteValue(m.Linkname), u.hardLink(m))
	case kind == 0:
		return u.regular(m)
	case kind == fs.ModeDir:
		u.report(m, "mkdir", u.directory(m))
	case kind == fs.ModeSymlink && !u.absolute && (strings.HasPrefix(m.Linkname, "/") || hasDotDot(m.Linkname)):
		link := deferred{path: name, shown: m.name, target: m.Linkname, mtime: u.mtime(m)}
		u.report(m, "open", u.place(m, func() error { return u.files.holdPlace(link) }))
	case kind == fs.ModeSymlink:
		if u.report(m, "create symlink to "+u.QuoteValue(m.Linkname), u.place(m, func() error { return u.Symlink(m.Linkname, name) })) {
			u.cannot("utime", m.name, u.Chtimes(name, time.Time{}, u.mtime(m), false))
		}
	case kind == fs.ModeNamedPipe:
		if u.report(m, "mkfifo", u.place(m, func() error { return u.Mkfifo(name, u.mode(m)) })) {
			u.setAttributes(m)
		}
	default:
		u.cannot("mknod", m.name, vfs.EPERM)
	}
	return nil
}

// toCommand pipes a member to the command of --to-command, which learns of it from the environment.
func (u *unpacker) toCommand(m *member) error {
	child := u.Fork()
	r, w := u.Pipe()
	child.SetFD(0, r)
	child.Env = proc.EnvList(append([]string{
		"TAR_FILETYPE=f", "TAR_FILENAME=" + m.name, "TAR_REALNAME=" + m.Name, "TAR_ARCHIVE=" + u.archive, "TAR_UNAME=" + m.Uname, "TAR_GNAME=" + m.Gname,
		fmt.Sprint("TAR_SIZE=", m.Size), fmt.Sprintf("TAR_MODE=%04o", m.Mode), fmt.Sprint("TAR_MTIME=", m.ModTime.Unix()),
		fmt.Sprint("TAR_UID=", m.Uid), fmt.Sprint("TAR_GID=", m.Gid),
	}, slices.DeleteFunc(u.Env.All(), func(entry string) bool { return strings.HasPrefix(entry, "TAR_") })...))
	child.Start(func() int {
		status, _ := child.Load([]string{"sh", "-c", u.Value("to-command", "")}) // the status tells
		return status
	})
	u.Handle(proc.SIGPIPE, proc.Ignore) // the command need not read it all
	out := u.NewWriter(w)
	_, readErr, _ := pump(u.Call, out, m.content)
	_ = out.Close()
	status, err := u.Wait(child)
	if readErr != nil {
		return u.readFailed(m.in, readErr)
	}
	if status != 0 && !u.Has("ignore-command-error") {
		u.Failf("%d: Child returned status %d", child.PID, status)
	}
	return err
}

// report reports an error, and whether the file was made.
func (u *unpacker) report(m *member, verb string, err error) bool {
	if !errors.Is(err, errKept) {
		u.cannot(verb, m.name, err)
	}
	return err == nil
}

// place calls create, after dealing with what is in its way.
func (u *unpacker) place(m *member, create func() error) error {
	name := m.path()
	err := u.files.withParents(name, create)
	if !errors.Is(err, vfs.EEXIST) {
		return err
	}
	switch u.oldFiles {
	case "keep-old-files":
		return err
	case "skip-old-files":
		if u.detail > 0 {
			u.warn("existing-file", m.name, "skipping existing file")
		}
		return errKept
	case "keep-newer-files":
		if info, err := u.Lstat(name); err == nil && !info.IsDir() && !info.Mtime.Before(m.ModTime) {
			u.Warnf("Current %s is newer or same age", u.QuoteValue(m.name))
			return errKept
		}
	}
	if err := u.files.removeOld(name); err != nil {
		return err
	}
	return create()
}

func (u *unpacker) regular(m *member) error {
	flag := vfs.Create | vfs.Exclusive
	if u.oldFiles == "overwrite" {
		if info, err := u.Lstat(m.path()); err == nil && info.Mode.IsRegular() && !isPlaceholder(info) {
			flag = vfs.Truncate
		}
	}
	var out *tool.Writer
	if !u.report(m, "open", u.place(m, func() (err error) {
		out, err = u.OpenWriter(m.path(), flag, u.mode(m).Perm())
		return err
	})) {
		return nil
	}
	_, readErr, writeErr := pump(u.Call, out, m.content)
	u.cannot("write", m.name, cmp.Or(writeErr, out.Close()))
	if readErr != nil {
		return u.readFailed(m.in, readErr)
	}
	u.setAttributes(m)
	return nil
}

func (u *unpacker) setAttributes(m *member) {
	name := m.path()
	u.cannot("utime", m.name, u.Chtimes(name, time.Time{}, u.mtime(m), false))
	u.setOwner(m)
	if u.exactModes || u.oldFiles == "overwrite" {
		u.cannot("change mode to "+filemode.String(u.mode(m))[1:], m.name, u.Chmod(name, u.mode(m)))
	}
}

func (u *unpacker) setOwner(m *member) {
	if u.sameOwner {
		if err := u.Chown(m.path(), m.Uid, m.Gid, false); err != nil {
			u.Failf("%s: Cannot change ownership to uid %d, gid %d: %v", u.quote(m.name), m.Uid, m.Gid, err)
		}
	}
}

func (u *unpacker) directory(m *member) error {
	name, existed := m.path(), false
	err := u.place(m, func() error {
		err := u.Mkdir(name, u.mode(m).Perm()|0o700)
		if errors.Is(err, vfs.EEXIST) {
			stat := u.Lstat
			if u.Has("keep-directory-symlink") {
				stat = u.Stat
			}
			if info, statErr := stat(name); statErr == nil && info.IsDir() {
				existed, err = true, nil
			}
		}
		return err
	})
	if err != nil || existed && slices.Contains([]string{"keep-old-files", "skip-old-files", "no-overwrite-dir"}, u.oldFiles) {
		return err
	}
	u.setOwner(m)
	return u.files.remember(&u.files.dirs, deferred{path: name, shown: m.name, mode: u.mode(m), mtime: u.mtime(m)})
}

func (u *unpacker) hardLink(m *member) error {
	name, existing := m.path(), under(m.scope.dir, m.Linkname)
	target, err := u.Lstat(existing)
	if err != nil {
		return err
	}
	if info, err := u.Lstat(name); err == nil && info.SameFile(target) {
		return nil
	}
	if isPlaceholder(target) {
		for _, link := range u.files.links {
			if u.Check(); link.dev == target.Dev && link.ino == target.Ino {
				link.path, link.shown = name, m.name
				return u.place(m, func() error { return u.files.holdPlace(link) })
			}
		}
	}
	return u.place(m, func() error { return u.Link(existing, name) })
}
