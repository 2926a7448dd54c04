package files

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
)

const backupFlags = `
--backup[=CONTROL]   keep a replaced file: none, simple, numbered or existing
-b                   the same, by $VERSION_CONTROL or else existing
-S, --suffix=SUFFIX  end simple backups with this in place of ~`

// backups is how replaced files are kept. The zero value keeps none.
type backups struct {
	method string // "simple", "numbered" or "existing"
	suffix string
}

func readBackupFlags(c *tool.Call) (backups, error) {
	if c.Last("backup", "b", "suffix") == "" {
		return backups{}, nil
	}
	suffix := cmp.Or(c.Value("suffix", ""), c.Getenv("SIMPLE_BACKUP_SUFFIX"))
	if suffix == "" || strings.Contains(suffix, "/") {
		suffix = "~"
	}
	switch control := cmp.Or(c.Value("backup", ""), c.Getenv("VERSION_CONTROL"), "existing"); {
	case abbreviates(control, "none", 2), abbreviates(control, "off", 1):
		return backups{}, nil
	case abbreviates(control, "simple", 1), abbreviates(control, "never", 2):
		return backups{"simple", suffix}, nil
	case abbreviates(control, "existing", 1), abbreviates(control, "nil", 2):
		return backups{"existing", suffix}, nil
	case abbreviates(control, "numbered", 2), control == "t":
		return backups{"numbered", suffix}, nil
	default:
		return backups{}, c.Usagef("invalid argument %s for %s\nValid arguments are: none, simple, existing, numbered",
			c.QuoteValue(control), c.QuoteValue("backup type"))
	}
}

func abbreviates(text, word string, least int) bool {
	return len(text) >= least && strings.HasPrefix(word, text)
}

func (b backups) enabled() bool { return b.method != "" }

// nameFor returns the name that the next backup of path gets.
func (b backups) nameFor(c *tool.Call, path string) string {
	path = trimSlashes(path)
	latest := 0
	if b.method != "simple" {
		prefix := baseOf(path) + ".~"
		entries, _ := c.ReadDir(dirOf(path)) // what cannot be listed shows no earlier backups
		for _, entry := range entries {
			if rest, ok := strings.CutPrefix(entry.Name, prefix); ok && strings.HasSuffix(rest, "~") {
				if n, err := strconv.Atoi(rest[:len(rest)-1]); err == nil {
					latest = max(latest, n)
				}
			}
		}
	}
	if latest == 0 && b.method != "numbered" {
		return path + b.suffix
	}
	return path + ".~" + strconv.Itoa(latest+1) + "~"
}
