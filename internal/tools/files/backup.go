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

	surveyed map[string]bool // directories
	latest   map[string]int  // the highest number of each file in them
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
		return backups{method: "simple", suffix: suffix}, nil
	case abbreviates(control, "existing", 1), abbreviates(control, "nil", 2):
		return backups{method: "existing", suffix: suffix}, nil
	case abbreviates(control, "numbered", 2), control == "t":
		return backups{method: "numbered", suffix: suffix}, nil
	default:
		return backups{}, c.Usagef("invalid argument %s for %s\nValid arguments are: none, simple, existing, numbered",
			c.QuoteValue(control), c.QuoteValue("backup type"))
	}
}

func abbreviates(text, word string, least int) bool {
	return len(text) >= least && strings.HasPrefix(word, text)
}

func (b *backups) enabled() bool { return b.method != "" }

// nameFor returns the name that the next backup of path gets.
func (b *backups) nameFor(c *tool.Call, path string) string {
	path = trimSlashes(path)
	if b.method == "simple" {
		return path + b.suffix
	}
	b.survey(c, dirOf(path))
	n := b.latest[join(dirOf(path), baseOf(path))]
	if n == 0 && b.method == "existing" {
		return path + b.suffix
	}
	// The tool itself may have taken numbers since the survey.
	for ; ; n++ {
		c.Check()
		name := path + ".~" + strconv.Itoa(n+1) + "~"
		if _, err := c.Lstat(name); err != nil {
			return name
		}
	}
}

// survey notes the numbered backups in a directory, once for all its files.
func (b *backups) survey(c *tool.Call, dir string) {
	if b.latest == nil {
		b.latest, b.surveyed = map[string]int{}, map[string]bool{}
	}
	if b.surveyed[dir] {
		return
	}
	c.Must(mapEntryCost + len(dir))
	b.surveyed[dir] = true
	entries, _ := c.ReadDir(dir) // what cannot be listed shows no earlier backups
	for _, entry := range entries {
		name, closed := strings.CutSuffix(entry.Name, "~")
		if i := strings.LastIndex(name, ".~"); closed && i >= 0 {
			n, _ := strconv.Atoi(name[i+len(".~"):]) // 0 if it is no number
			path := join(dir, name[:i])
			c.Must(mapEntryCost + len(path))
			b.latest[path] = max(b.latest[path], n)
		}
	}
}
