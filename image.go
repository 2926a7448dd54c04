package whelk

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/shell"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools"
	"github.com/whelk-sh/whelk/vfs"
)

const homeDir = "/home/user"

var defaultIdentity = proc.Identity{PID: 100, UID: 1000, GID: 1000, User: "user", Hostname: "sandbox"}

var standardTools = sync.OnceValue(func() map[string]*tool.Spec {
	all := tools.All()
	byName := make(map[string]*tool.Spec, len(all))
	for _, spec := range all {
		byName[spec.Name] = spec
	}
	return byName
})

// baseImage is the filesystem that every sandbox starts as a fork of.
var baseImage = sync.OnceValue(func() *vfs.FS {
	files := vfs.NewMemory()
	files.SetUser(0, 0)
	// Scripts may add to the root, as in a container, but not replace what is there.
	errs := []error{files.Chown("/", 0, 0, false)}
	for _, dir := range []string{shell.BinDir, "/usr/local/bin", "/dev/shm", "/etc", "/home", "/tmp", "/var/tmp"} {
		errs = append(errs, files.MkdirAll(dir, 0o755))
	}
	for _, dir := range []string{"/", "/tmp", "/var/tmp", "/dev/shm"} {
		errs = append(errs, files.Chmod(dir, fs.ModeSticky|fs.ModePerm))
	}
	const device = fs.ModeDevice | fs.ModeCharDevice | 0o666
	for name, minor := range map[string]proc.Device{
		"null": proc.Null, "zero": proc.Zero, "full": proc.Full, "random": proc.Random, "urandom": proc.Urandom,
	} {
		errs = append(errs, files.Mknod("/dev/"+name, device, proc.DeviceMajor, int(minor)))
	}
	errs = append(errs, files.Mknod("/dev/tty", device, 5, 0), files.MakeDescriptorDir("/dev/fd"), files.Symlink("usr/bin", "/bin"))
	for fd, name := range []string{"/dev/stdin", "/dev/stdout", "/dev/stderr"} {
		errs = append(errs, files.Symlink("/dev/fd/"+strconv.Itoa(fd), name))
	}
	for name := range standardTools() {
		errs = append(errs, install(files, name))
	}
	for _, name := range shell.Programs() {
		errs = append(errs, install(files, name))
	}
	errs = append(errs, describeUser(files, defaultIdentity))
	files.SetUser(defaultIdentity.UID, defaultIdentity.GID)
	if err := errors.Join(append(errs, files.MkdirAll(ProjectDir, 0o755))...); err != nil {
		panic(err) // nothing here depends on input
	}
	return files
})

// install makes the file that stands for a built-in program. The shell runs the
// program itself; the text is what makes a copy of the file, or a link to it, work.
func install(files *vfs.FS, name string) error {
	path := shell.BinDir + "/" + name
	return files.WriteFile(path, tool.Bytes("#!/bin/sh\nexec '"+path+"' \"$@\"\n"), 0o755)
}

func describeUser(files *vfs.FS, id proc.Identity) error {
	return errors.Join(
		files.WriteFile("/etc/passwd", fmt.Appendf(nil, "root:x:0:0:root:/root:/bin/bash\n%s:x:%d:%d::%s:/bin/bash\n", id.User, id.UID, id.GID, homeDir), 0o644),
		files.WriteFile("/etc/group", fmt.Appendf(nil, "root:x:0:\n%s:x:%d:\n", id.User, id.GID), 0o644),
		files.WriteFile("/etc/hostname", []byte(id.Hostname+"\n"), 0o644),
	)
}

// furnish makes a fork of the base image into what the options ask for.
func (c *config) furnish(files *vfs.FS) error {
	id := c.identity
	var errs []error
	if c.tick > 0 {
		files.SetClock((&proc.System{Tick: c.tick}).Now)
	}
	if len(c.commands) > 0 || id != defaultIdentity {
		files.SetUser(0, 0)
		for name := range c.commands {
			errs = append(errs, install(files, name))
		}
		errs = append(errs, describeUser(files, id), files.Chown(homeDir, id.UID, id.GID, false), files.Chown(ProjectDir, id.UID, id.GID, false))
		files.SetUser(id.UID, id.GID)
	}
	c.system = files.Snapshot()
	for _, step := range c.steps {
		errs = append(errs, step(files))
	}
	if c.dir != ProjectDir {
		errs = append(errs, c.enterDir(files))
	}
	return errors.Join(errs...)
}

// enterDir makes the starting directory, unless it lies in a mount, where a missing one is a mistake.
func (c *config) enterDir(files *vfs.FS) (err error) {
	resolved, _ := proc.Resolve(files, c.dir, true) // too long a path fails below
	if !slices.ContainsFunc(files.Mounts(), func(m vfs.Mount) bool { return strings.HasPrefix(resolved, strings.TrimSuffix(m.Path, "/")+"/") }) {
		err = files.MkdirAll(c.dir, 0o755)
	}
	if err == nil {
		resolved, err = files.Realpath(c.dir + "/")
	}
	if err != nil {
		return fmt.Errorf("cannot start in %s: %w", c.dir, errors.Unwrap(err))
	}
	c.dir = resolved
	return nil
}
