package files

import (
	"errors"
	"fmt"
	"strings"

	"github.com/whelk-sh/whelk/internal/owner"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/walk"
	"github.com/whelk-sh/whelk/vfs"
)

const (
	ownerFlags = changeFlags + `
-h, --no-dereference   change links, not what they lead to
--dereference          change what they lead to, the default
-H                     with -R, enter links that are operands
-L                     with -R, enter every link
-P                     with -R, enter no link, the default`
	twoUsers = "The only names are root and the sandbox's user."
)

var chownSpec = tool.Spec{
	Name: "chown", Usage: "[OPTION]... [USER][:[GROUP]] FILE...", Run: chown,
	Summary: "Change the owner and group of files.", Differs: twoUsers,
	Flags: ownerFlags + `
--from=USER:GROUP      change only files that now have these`,
}

var chgrpSpec = tool.Spec{
	Name: "chgrp", Usage: "[OPTION]... GROUP FILE...", Run: chown,
	Summary: "Change the group of files.", Flags: ownerFlags, Differs: twoUsers,
}

// ownership is a user and a group; -1 stands for any, or for no change.
type ownership struct {
	uid, gid int
	label    string // as -v prints it
}

func idOr(id, fallback int) int {
	if id < 0 {
		return fallback
	}
	return id
}

func (o ownership) matches(info *vfs.Info) bool {
	return idOr(o.uid, info.UID) == info.UID && idOr(o.gid, info.GID) == info.GID
}

// of returns the parts of a file's ownership that o has.
func (o ownership) of(c *tool.Call, info *vfs.Info) ownership {
	var labels []string
	if o.uid >= 0 || strings.HasPrefix(o.label, ":") {
		labels = append(labels, owner.Users(c.Sys).Label(info.UID))
	}
	if o.uid >= 0 {
		o.uid = info.UID
	}
	if o.gid >= 0 {
		o.gid, labels = info.GID, append(labels, owner.Groups(c.Sys).Label(info.GID))
	}
	o.label = strings.Join(labels, ":")
	return o
}

func parseOwnership(c *tool.Call, spec string) (ownership, error) {
	o := ownership{-1, -1, spec}
	user, group, hasColon := strings.Cut(spec, ":")
	if c.Spec.Name == "chgrp" {
		user, group, hasColon = "", spec, false
	}
	ok, fault := true, "user"
	if user != "" {
		if o.uid, ok = owner.Users(c.Sys).Parse(user); ok && hasColon && group == "" {
			// The user's own group, which only a name has.
			ok, fault = owner.Users(c.Sys).Name(o.uid) == user, "spec"
			group, o.label = user, user+":"+user
		}
	}
	if ok && group != "" {
		o.gid, ok = owner.Groups(c.Sys).Parse(group)
		fault = "group"
	}
	if !ok {
		return o, fmt.Errorf("invalid %s: %s", fault, c.QuoteValue(spec))
	}
	return o, nil
}

func readOwnerOperand(c *tool.Call) (o ownership, names []string, err error) {
	reference, given := c.Lookup("reference")
	if !given {
		if err := wantOperands(c, 2, unlimited); err != nil {
			return o, nil, err
		}
		o, err = parseOwnership(c, c.Args[0])
		return o, c.Args[1:], err
	}
	if err := wantOperands(c, 1, unlimited); err != nil {
		return o, nil, err
	}
	if c.Spec.Name == "chgrp" {
		o.uid = -1
	}
	info, err := statReference(c, reference, true)
	return o.of(c, &info), c.Args, err
}

func chown(c *tool.Call) error {
	want, names, err := readOwnerOperand(c)
	only := ownership{uid: -1, gid: -1}
	if err == nil && c.Last("from") != "" {
		only, err = parseOwnership(c, c.Value("from", ""))
	}
	if err != nil {
		return err
	}
	ch := newChanger(c)
	links := c.Last("no-dereference", "dereference")
	follow := links != "no-dereference"
	switch traversal := c.Last("H", "L", "P"); {
	case !c.Has("recursive"):
	case traversal == "H":
		ch.follow = walk.Roots
	case traversal == "L":
		ch.follow = walk.Always
	case links == "dereference":
		return errors.New("-R --dereference requires either -H or -L")
	default:
		follow = false
	}
	what := "ownership"
	if want.uid < 0 && !strings.HasPrefix(want.label, ":") && want.label != "" {
		what = "group"
	}
	action := "changing ownership of"
	if want.uid < 0 {
		action = "changing group of"
	}
	ch.each(names, func(n *walk.Node, info *vfs.Info) {
		if info != nil && follow && isLink(info.Mode) {
			target, err := c.Stat(n.Abs)
			if info = &target; ch.failOn(err, "cannot dereference", n.Path) {
				info = nil
			}
		}
		applies := info != nil && only.matches(info)
		failed := info == nil || applies && ch.failOn(c.Chown(n.Abs, want.uid, want.gid, follow), action, n.Path)
		changed := !failed && applies && !want.matches(info)
		switch {
		case changed && ch.tellSome:
			c.Stdout.Printf("changed %s of %s from %s to %s\n", what, tool.Quote(n.Path), want.of(c, info).label, want.label)
		case !ch.tellAll:
		case info == nil:
			c.Stdout.Printf("failed to change %s of %s to %s\n", what, tool.Quote(n.Path), want.label)
		case failed:
			c.Stdout.Printf("failed to change %s of %s from %s to %s\n", what, tool.Quote(n.Path), want.of(c, info).label, want.label)
		default:
			c.Stdout.Printf("%s of %s retained as %s\n", what, tool.Quote(n.Path), want.of(c, info).label)
		}
	})
	return nil
}
