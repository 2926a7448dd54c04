package files

import (
	"errors"
	"fmt"
	"time"

	"github.com/whelk-sh/whelk/internal/datetime"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

var touchSpec = tool.Spec{
	Name: "touch", Usage: "[OPTION]... FILE...", Run: touch,
	Summary: "Set the times of files, making those that are missing.",
	Flags: `-a                    set only the access time
-m                    set only the modification time
--time=WORD           the same, as atime or mtime
-c, --no-create       make no file
-h, --no-dereference  set a link's own times, and make no file
-d, --date=TEXT       use this time, written as for date -d
-t STAMP              use this time, written [[CC]YY]MMDDhhmm[.ss]
-r, --reference=FILE  use this file's times
-f                    accepted, with no effect`,
}

func touch(c *tool.Call) error {
	atime, mtime, err := readTouchTimes(c)
	if err != nil {
		return err
	}
	setAccess, setModify := c.Has("a"), c.Has("m")
	for _, word := range c.Values("time") {
		if word, err = c.Choose("time", word, "atime", "access", "use", "mtime", "modify"); err != nil {
			return err
		}
		setAccess, setModify = setAccess || word[0] != 'm', setModify || word[0] == 'm'
	}
	if setAccess && !setModify {
		mtime = time.Time{}
	} else if setModify && !setAccess {
		atime = time.Time{}
	}
	if len(c.Args) == 0 {
		return c.Usagef("missing file operand")
	}
	follow, noCreate := !c.Has("no-dereference"), c.Has("no-create")
	return eachOperand(c, func(name string) {
		if name == "-" {
			if name = c.FD(1).Path(); name == "" {
				return // only stored files keep times
			}
		}
		err := c.Chtimes(name, atime, mtime, follow)
		if err == nil || noCreate && isMissing(err) {
			return
		}
		if follow && !noCreate {
			f, openErr := c.OpenFile(name, vfs.WriteOnly|vfs.Create, 0o666)
			f.Close()
			if !errors.Is(openErr, vfs.EISDIR) && failOn(c, openErr, "cannot touch", name) {
				return
			}
			// Whoever may write to a file may touch it, as with /dev/null.
			if err = c.Chtimes(name, atime, mtime, true); errors.Is(err, vfs.EPERM) && openErr == nil && len(c.Options) == 0 {
				return
			}
		}
		failOn(c, err, "setting times of", name)
	})
}

func readTouchTimes(c *tool.Call) (atime, mtime time.Time, err error) {
	atime = c.Sys.Now()
	mtime = atime
	text, hasDate := c.Lookup("date")
	reference, hasReference := c.Lookup("reference")
	parse := datetime.Parse
	if stamp, given := c.Lookup("t"); given {
		if hasDate || hasReference {
			return atime, mtime, c.Usagef("cannot specify times from more than one source")
		}
		text, hasDate, parse = stamp, true, datetime.ParseStamp
	}
	if hasReference {
		info, err := statReference(c, reference, !c.Has("no-dereference"))
		if err != nil {
			return atime, mtime, err
		}
		atime, mtime = info.Atime, info.Mtime
	}
	if hasDate {
		var ok bool
		zone := localZone(c)
		atime, _ = parse(text, atime.In(zone))
		if mtime, ok = parse(text, mtime.In(zone)); !ok {
			err = fmt.Errorf("invalid date format %s", c.QuoteValue(text))
		}
	}
	return atime, mtime, err
}
