package archive

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

// safeName returns an entry's name without anything that leads out of the directory.
func (u *unzipRun) safeName(f *zip.File) string {
	name := f.Name
	if madeOnDOS(f) && !strings.Contains(name, "/") && strings.Contains(name, `\`) {
		u.problem(1, "warning:  %s appears to use backslashes as path separators\n", u.archive)
		name = strings.ReplaceAll(name, `\`, "/")
	}
	if strings.HasPrefix(name, "/") {
		u.problem(1, "warning:  stripped absolute path spec from %s\n", shownName(name))
	}
	isDir := strings.HasSuffix(name, "/")
	if u.Has("j") {
		name = name[strings.LastIndexByte(name, '/')+1:]
	}
	name = string(slices.DeleteFunc([]byte(name), func(b byte) bool { return b < ' ' || b == 0x7f }))
	if hasDotDot(name) && u.quiet == 0 {
		u.say(0, "warning:  skipped \"../\" path component(s) in %s\n", shownName(f.Name))
		u.Status = max(u.Status, 1)
	}
	parts := slices.DeleteFunc(strings.Split(name, "/"), func(part string) bool { return part == "" || part == "." || part == ".." })
	return withSlash(strings.Join(parts, "/"), isDir && len(parts) > 0)
}

func madeOnDOS(f *zip.File) bool { return f.CreatorVersion>>8 == 0 }

// permissions are the entry's own, if it was made where there are such.
func (u *unzipRun) permissions(f *zip.File, usual fs.FileMode) fs.FileMode {
	const unix, macOS = 3, 19
	if system := f.CreatorVersion >> 8; (system == unix || system == macOS) && f.ExternalAttrs>>16 != 0 {
		return f.Mode().Perm()
	}
	return usual &^ u.Umask
}

func (u *unzipRun) mtime(f *zip.File, skipAt int) time.Time {
	if count(u.Call, "D") >= skipAt {
		return time.Time{}
	}
	return zipTime(&f.FileHeader, u.zone)
}

func (u *unzipRun) unpack(f *zip.File) error {
	name := u.safeName(f)
	if name == "" {
		return nil
	}
	if name = u.dir + name; strings.HasSuffix(name, "/") {
		u.directory(f, name)
		return nil
	}
	if name = u.vacate(f, name); name == "" {
		return nil
	}
	if f.Mode()&fs.ModeSymlink != 0 && f.UncompressedSize64 < 4096 {
		return u.symlink(f, name)
	}
	var out *tool.Writer
	if !u.created(name, u.files.withParents(name, func() (err error) {
		out, err = u.OpenWriter(name, vfs.Create|vfs.Exclusive, 0o600)
		return err
	})) {
		return nil
	}
	u.say(0, "%s: %-22s  ", verb(f), shownName(name))
	ok, err := u.read(out, f, name)
	if ok {
		u.say(0, "\n")
	}
	if err = cmp.Or(err, out.Close()); err != nil {
		_ = u.Unlink(name) // a worse error is on its way
		return err
	}
	u.created(name, cmp.Or(u.Chmod(name, u.permissions(f, 0o666)), u.Chtimes(name, time.Time{}, u.mtime(f, 2), false)))
	return nil
}

func (u *unzipRun) created(name string, err error) bool {
	if errors.Is(err, vfs.ENOTDIR) {
		u.problem(2, "checkdir error:  %s exists but is not directory\n                 unable to process %s.\n", shownName(path.Dir(name)), shownName(name))
	} else if err != nil {
		u.problem(50, "error:  cannot create %s\n        %v\n", shownName(name), err)
	}
	return err == nil
}

func (u *unzipRun) directory(f *zip.File, name string) {
	bare := strings.TrimSuffix(name, "/")
	if _, err := u.Stat(name); err != nil && !u.Has("f") && u.created(name, u.MkdirAll(bare, 0o777)) {
		u.say(0, "   creating: %s\n", shownName(name))
		u.created(name, u.files.remember(&u.files.dirs, deferred{path: bare, mode: u.permissions(f, 0o777), mtime: u.mtime(f, 1)}))
	}
}

func (u *unzipRun) symlink(f *zip.File, name string) error {
	var target bytes.Buffer
	if ok, err := u.read(&target, f, name); !ok {
		return err
	}
	if u.created(name, u.files.withParents(name, func() error { return u.files.holdPlace(deferred{path: name, target: target.String()}) })) {
		u.say(0, "    linking: %-22s  -> %s \n", shownName(name), shownName(target.String()))
	}
	return nil
}

// vacate returns a free name for an entry, or "" if it is to be skipped.
func (u *unzipRun) vacate(f *zip.File, name string) string {
	for {
		info, err := u.Lstat(name)
		switch {
		case err != nil && u.Has("f"):
			return ""
		case err != nil:
			return name
		case u.overwrite == "n", (u.Has("u") || u.Has("f")) && zipTime(&f.FileHeader, u.zone).Unix() <= info.Mtime.Unix():
			return ""
		}
		answer := byte('y')
		if u.overwrite == "" {
			answer = u.ask(name)
		}
		switch answer {
		case 'A':
			u.overwrite = "o"
		case 'N':
			u.overwrite = "n"
		case 'n':
			return ""
		case 'r', 'R':
			if u.Stderrf("new name: "); u.Stdin().Scan() && len(u.Stdin().Text()) > 0 {
				name = u.dir + string(u.Stdin().Text())
			}
		case 'y', 'Y':
			if err := u.Unlink(name); err != nil {
				u.problem(50, "error:  cannot delete old %s\n        %v\n", shownName(name), err)
				return ""
			}
			return name
		default:
			u.Stderrf("error:  invalid response [%s]\n", shownName(string(u.Stdin().Text())))
		}
	}
}

func (u *unzipRun) ask(name string) byte {
	u.Stderrf("replace %s? [y]es, [n]o, [A]ll, [N]one, [r]ename: ", shownName(name))
	if in := u.Stdin(); in.Scan() {
		return in.Line()[0]
	}
	u.problem(1, " NULL\n(EOF or read error, treating as \"[N]one\" ...)\n")
	return 'N'
}

func (u *unzipRun) finish() {
	if len(u.files.links) > 0 {
		u.say(0, "finishing deferred symbolic links:\n")
	}
	u.files.finish(func(link deferred, err error) {
		if u.created(link.path, err) {
			u.say(0, "  %-22s -> %s\n", shownName(link.path), shownName(link.target))
		}
	}, func(dir deferred, err error) { u.created(dir.path, err) })
}
