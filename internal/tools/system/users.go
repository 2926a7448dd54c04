package system

import (
	"errors"
	"strconv"

	"github.com/whelk-sh/whelk/internal/owner"
	"github.com/whelk-sh/whelk/internal/tool"
)

var whoamiSpec = tool.Spec{Name: "whoami", Summary: "Print the user's name.", Run: whoami}

var lognameSpec = tool.Spec{Name: "logname", Summary: "Print the user's login name.", Run: whoami}

var groupsSpec = tool.Spec{Name: "groups", Usage: "[USER]...", Summary: "Print the groups that a user is in.", Run: groups}

var idSpec = tool.Spec{
	Name: "id", Usage: "[OPTION]... [USER]...", Summary: "Print a user's ids.",
	Flags: `-u, --user  only the user
-g, --group  only the main group
-G, --groups  only the groups
-n, --name  names in place of numbers
-r, --real  the real id, which is also the effective one
-z, --zero  end each entry with NUL
-a  no effect`,
	Run: id,
}

func whoami(c *tool.Call) error { return answer(c, c.Sys.User) }

// eachUser calls show for the users that the operands name, or else for the caller.
func eachUser(c *tool.Call, show func(uid, gid int)) {
	if len(c.Args) == 0 {
		show(c.Sys.UID, c.Sys.GID)
	}
	users := owner.Users(c.Sys)
	for _, name := range c.Args {
		c.Check()
		switch uid, ok := users.Parse(name); {
		case !ok || users.Name(uid) == "":
			c.Failf("%s: no such user", c.QuoteValue(name))
		case uid == c.Sys.UID:
			show(uid, c.Sys.GID)
		default:
			show(uid, uid)
		}
	}
}

func groups(c *tool.Call) error {
	eachUser(c, func(uid, gid int) {
		if len(c.Args) > 0 {
			c.Stdout.WriteString(owner.Users(c.Sys).Label(uid) + " : ")
		}
		putLine(c, owner.Groups(c.Sys).Label(gid))
	})
	return nil
}

func id(c *tool.Call) error {
	only := c.Last("user", "group", "groups")
	for _, name := range [...]string{"user", "group", "groups"} {
		if c.Has(name) && name != only {
			return errors.New(`cannot print "only" of more than one choice`)
		}
	}
	switch {
	case only == "" && (c.Has("name") || c.Has("real")):
		return errors.New("cannot print only names or real IDs in default format")
	case only == "" && c.Has("zero"):
		return errors.New("option --zero not permitted in default format")
	}
	eachUser(c, func(uid, gid int) {
		user, group := owner.Users(c.Sys).Label(uid), owner.Groups(c.Sys).Label(gid)
		if only == "" {
			c.Stdout.Printf("uid=%d(%s) gid=%d(%s) groups=%[3]d(%[4]s)\n", uid, user, gid, group)
			return
		}
		number, text := gid, group
		if only == "user" {
			number, text = uid, user
		}
		if !c.Has("name") {
			text = strconv.Itoa(number)
		}
		c.Stdout.WriteString(text)
		c.Stdout.PutByte(terminator(c, "zero"))
	})
	return nil
}
