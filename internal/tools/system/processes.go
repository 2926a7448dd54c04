package system

import (
	"path"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/owner"
	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/tool"
)

const procps = "procps-ng 4.0.2"

// listProcesses first lets a job that was just started take its name. Scripts
// count on that, because the real tools take some milliseconds to start.
func listProcesses(c *tool.Call) []proc.Listing {
	_ = c.Sleep(3 * time.Millisecond) // Check notices an interruption
	c.Check()
	return c.Sys.List()
}

// commandName is the name that the kernel would keep for a process.
func commandName(p proc.Listing) string {
	const maxLength = 15
	if len(p.Args) == 0 {
		return "bash"
	}
	name := path.Base(p.Args[0])
	return name[:min(len(name), maxLength)]
}

// commandLine is the arguments on one line, as many as procps reads.
func commandLine(p proc.Listing) string {
	const maxLength = 128 << 10
	var line []byte
	for _, arg := range p.Args {
		if len(line) >= maxLength {
			break
		}
		line = append(append(line, ' '), arg[:min(len(arg), maxLength-len(line))]...)
	}
	if line == nil {
		return commandName(p)
	}
	return strings.ReplaceAll(string(line[1:]), "\n", " ")
}

// listed returns the items of a flag's values, which commas or blanks separate.
func listed(c *tool.Call, flag string) map[string]bool {
	const itemCost = 64
	items := map[string]bool{}
	for _, value := range c.Values(flag) {
		for item := range strings.FieldsFuncSeq(value, isListSeparator) {
			c.Must(itemCost)
			items[item] = true
		}
	}
	return items
}

func isListSeparator(r rune) bool { return r == ',' || r == ' ' || r == '\t' || r == '\n' }

// namesOwner reports whether a flag lists the user that all processes belong to.
func namesOwner(c *tool.Call, flag string) bool {
	for name := range listed(c, flag) {
		if uid, ok := owner.Users(c.Sys).Parse(name); ok && uid == c.Sys.UID {
			return true
		}
	}
	return false
}
