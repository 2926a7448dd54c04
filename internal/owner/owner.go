// Package owner names the users and groups of a sandbox: root, and the user
// that scripts run as, whose group has the same name.
package owner

import (
	"strconv"

	"github.com/whelk-sh/whelk/internal/proc"
)

// Table is the users, or the groups.
type Table struct {
	id   int
	name string
}

// Users returns the users of a system.
func Users(s *proc.System) Table { return Table{s.UID, s.User} }

// Groups returns the groups of a system.
func Groups(s *proc.System) Table { return Table{s.GID, s.User} }

// Name returns the name of an id, or "" if it has none.
func (t Table) Name(id int) string {
	switch id {
	case t.id:
		return t.name
	case 0:
		return "root"
	}
	return ""
}

// Label returns the name of an id, or else its number.
func (t Table) Label(id int) string {
	if name := t.Name(id); name != "" {
		return name
	}
	return strconv.Itoa(id)
}

// Parse returns the id that a name or a number stands for.
func (t Table) Parse(text string) (id int, ok bool) {
	switch text {
	case t.name:
		return t.id, true
	case "root":
		return 0, true
	}
	id, err := strconv.Atoi(text)
	return id, err == nil && id >= 0 && int64(id) < 1<<32-1
}
