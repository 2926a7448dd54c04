package text

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/width"
)

var columnSpec = tool.Spec{
	Name: "column", Usage: "[OPTION]... [FILE]...", Summary: "Arrange lines in columns, or fields in a table.", Run: column,
	Version: "util-linux 2.38.1",
	Differs: "There is no -E. Under -l the last column keeps all the rest of the line, of which util-linux 2.38 can lose the end. Under -T and -W the other columns always keep their full width.",
	Flags: `-t, --table  make a table of the fields of each line
-s, --separator=CHARS  each of CHARS ends a field; otherwise runs of blanks do
-o, --output-separator=TEXT  write TEXT between columns, not two spaces
-c, --output-width=WIDTH, --columns=WIDTH  fit the output to WIDTH ($COLUMNS, or 80)
-x, --fillrows  fill rows before columns
-L, --keep-empty-lines, --table-empty-lines  do not drop empty lines
-N, --table-columns=NAMES  name the columns
-d, --table-noheadings  do not write those names
-l, --table-columns-limit=N  leave the rest of each line in column N
-O, --table-order=COLUMNS  put these columns first
-H, --table-hide=COLUMNS  leave these out; - is those without a name
-R, --table-right=COLUMNS  align these right
-T, --table-truncate=COLUMNS  cut these short if the table is too wide
-W, --table-wrap=COLUMNS  continue these on further lines if it is
-J, --json  write the table as JSON
-n, --table-name=NAME  its key there (table)
-r, --tree=COLUMN  draw a tree in this column
-i, --tree-id=COLUMN  the column that identifies a row
-p, --tree-parent=COLUMN  the column that identifies its parent
-E, --table-noextreme=COLUMNS  not supported
-e, --table-header-repeat  write the names again every $LINES rows (24)
-h, --help  describe this tool
-V, --version  name its version
COLUMNS is names or numbers between commas; 0 is all.`,
}

func column(c *tool.Call) error {
	if c.Has("table-noextreme") {
		return c.Unsupported("--table-noextreme")
	}
	room, _ := parseCount(c.Getenv("COLUMNS"))
	if room = cmp.Or(room, 80); c.Has("output-width") {
		text := c.Value("output-width", "")
		n, err := strconv.ParseUint(text, 10, 31)
		if room = int(n); err != nil {
			return fmt.Errorf("invalid columns argument: '%s'", text)
		}
	}
	tabular := c.Last("table", "json", "tree") != ""
	switch {
	case tabular && c.Has("fillrows"):
		return fmt.Errorf("mutually exclusive arguments: --%s --fillrows", c.Last("table", "json", "tree"))
	case c.Has("tree") && !(c.Has("tree-id") && c.Has("tree-parent")):
		return errors.New("options --tree-id and --tree-parent are required for tree formatting")
	case !tabular && c.Last("table-order", "table-name", "table-wrap", "table-hide", "table-truncate", "table-right", "table-columns") != "":
		return errors.New("option --table required for all --table-*")
	case c.Has("json") && !c.Has("table-columns"):
		return errors.New("option --table-columns required for --json")
	}
	lines := readColumnInput(c)
	if tabular {
		return writeTable(c, lines, room)
	}
	writeGrid(c, lines, room)
	return nil
}

func readColumnInput(c *tool.Call) (lines []string) {
	keepsEmpty, inUTF8 := c.Has("keep-empty-lines"), c.UTF8()
	for _, name := range c.Files() {
		data, err := c.ReadFile(name)
		if err != nil {
			c.Failf("%s: %v", name, err)
		}
		for line := range strings.Lines(tool.String(data)) {
			line, _, _ = strings.Cut(strings.TrimSuffix(line, "\n"), "\x00")
			if strings.TrimLeft(line, " \t\v\f\r") != "" {
				lines = budget.Append(&c.Account, lines, escapeInvalid(c, line, inUTF8))
			} else if keepsEmpty {
				lines = budget.Append(&c.Account, lines, "")
			}
		}
	}
	return lines
}

// escapeInvalid writes each byte that is no character as \xNN.
func escapeInvalid(c *tool.Call, line string, inUTF8 bool) string {
	if inUTF8 && utf8.ValidString(line) {
		return line
	}
	var escaped []byte
	for line != "" {
		r, size := utf8.DecodeRuneInString(line)
		if escaped = budget.Grow(&c.Account, escaped, 4); r >= utf8.RuneSelf && (size == 1 || !inUTF8) {
			escaped, size = fmt.Appendf(escaped, `\x%02x`, line[0]), 1
		} else {
			escaped = append(escaped, line[:size]...)
		}
		line = line[size:]
	}
	return tool.String(escaped)
}

// writeGrid writes as many columns, set with tabs, as there is room for.
func writeGrid(c *tool.Call, lines []string, room int) {
	widest := 0
	for _, line := range lines {
		widest = max(widest, width.String(line))
	}
	stride := (widest + 8) / 8 * 8
	across := max(room/stride, 1)
	rows := (len(lines) + across - 1) / across
	rowStep, columnStep := 1, rows
	if c.Has("fillrows") {
		rowStep, columnStep = across, 1
	}
	for row := 0; row < rows && c.Stdout.Err() == nil; row++ {
		for i, n := row*rowStep, 0; i < len(lines) && n < across; i, n = i+columnStep, n+1 {
			if n > 0 {
				repeat(c.Stdout, '\t', stride/8-width.String(lines[i-columnStep])/8)
			}
			c.Stdout.WriteString(lines[i])
		}
		c.Stdout.PutByte('\n')
	}
}
