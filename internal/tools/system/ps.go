package system

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/datetime"
	"github.com/whelk-sh/whelk/internal/owner"
	"github.com/whelk-sh/whelk/internal/printf"
	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/tool"
)

var psSpec = tool.Spec{
	Name: "ps", Usage: "[aux] [OPTION]...", Summary: "List the sandbox's processes.",
	Flags: `-e, -A, -a, -x  every process; the default
-p, -q, --pid=PID,...  these processes
--ppid=PID,...  their children
-C NAME,...  those with these names
-u, -U, --user=USER,...  those of these users
-f  more columns, and the whole command line
-o, --format=COLUMN[=HEADING],...  such as pid, ppid, user, stat, comm and args
--sort=[-]COLUMN,...  the order
--no-headers, --no-heading  no heading line
-w  no effect, since lines are never cut`,
	Differs: "Processor and memory use are 0. No trees, threads, sessions or process groups.",
	Version: procps, Rewrite: rewriteBSD, Run: ps,
}

// rewriteBSD turns the options that have no dash, as in "ps aux", into flags.
func rewriteBSD(args []string) (flags []string) {
	columns, isValue := "", false
	for _, arg := range args {
		if arg == "-aux" || arg == "-auxww" || arg == "-ux" {
			arg = arg[1:]
		}
		letters := strings.TrimRight(arg, "op")
		switch {
		case isValue || strings.HasPrefix(arg, "-") || len(arg) > len(letters)+1:
		case isInteger(arg):
			arg, columns = "-p"+arg, cmp.Or(columns, bsdColumns)
		case strings.Trim(letters, "auxwh") == "":
			if columns = cmp.Or(columns, bsdColumns); strings.Contains(letters, "u") {
				columns = userColumns
			}
			if strings.Contains(letters, "h") {
				flags = append(flags, "--no-headers")
			}
			arg = "-w" + arg[len(letters):]
		}
		flags, isValue = append(flags, arg), !isValue && takesValue(arg)
	}
	ownColumns := func(flag string) bool {
		return takesValue(flag) && strings.HasSuffix(flag, "o") || strings.HasPrefix(flag, "-o")
	}
	if columns != "" && !slices.ContainsFunc(flags, ownColumns) {
		flags = append(flags, "-o", columns)
	}
	return flags
}

const (
	bsdColumns  = "pid,tname,stat,bsdtime,args"
	userColumns = "user,pid,%cpu,%mem,vsz,rss,tname,stat,start_time,bsdtime,args"
)

// takesValue reports whether the next argument belongs to a flag.
func takesValue(flag string) bool {
	if strings.HasPrefix(flag, "--") {
		return slices.Contains([]string{"--pid", "--ppid", "--user", "--format", "--sort"}, flag)
	}
	return strings.HasPrefix(flag, "-") && strings.IndexAny(flag, "pqCuUo") == len(flag)-1
}

// column is a property of processes. One without a field is the same for all.
type column struct {
	names   string // between blanks
	heading string
	width   int // negative to align left
	field   func(*tool.Call, proc.Listing) string
	fixed   string
}

var columns = [...]column{
	{" pid tgid ", "PID", 5, pidField, ""},
	{" ppid ", "PPID", 5, parentField, ""},
	{" uid euid ruid ", "UID", 5, uidField, ""},
	{" user euser ruser uname ", "USER", -8, userField, ""},
	{" uid_hack ", "UID", -8, userField, ""},
	{" comm ucomm ", "COMMAND", -15, nameField, ""},
	{" ucmd ", "CMD", -15, nameField, ""},
	{" args command ", "COMMAND", -27, argsField, ""},
	{" cmd ", "CMD", -27, argsField, ""},
	{" stat ", "STAT", -4, stateField, ""},
	{" s state ", "S", -1, stateField, ""},
	{" start_time ", "START", 5, startField, ""},
	{" stime ", "STIME", 5, startField, ""},
	{" start ", "STARTED", 8, startClockField, ""},
	{" lstart ", "STARTED", 24, startDateField, ""},
	{" etime ", "ELAPSED", 11, elapsedField, ""},
	{" etimes ", "ELAPSED", 7, secondsField, ""},
	{" nlwp thcount ", "NLWP", 4, nil, "1"},
	{" tname ", "TTY", -8, nil, "?"},
	{" tty tt ", "TT", -8, nil, "?"},
	{" time cputime ", "TIME", 8, nil, "00:00:00"},
	{" bsdtime ", "TIME", 6, nil, "0:00"},
	{" c ", "C", 2, nil, "0"},
	{" ni nice ", "NI", 3, nil, "0"},
	{" %cpu pcpu ", "%CPU", 4, nil, "0.0"},
	{" %mem pmem ", "%MEM", 4, nil, "0.0"},
	{" vsz vsize ", "VSZ", 6, nil, "0"},
	{" rss rsz ", "RSS", 5, nil, "0"},
}

func pidField(_ *tool.Call, p proc.Listing) string    { return strconv.Itoa(p.PID) }
func parentField(_ *tool.Call, p proc.Listing) string { return strconv.Itoa(p.Parent) }
func uidField(c *tool.Call, _ proc.Listing) string    { return strconv.Itoa(c.Sys.UID) }
func userField(c *tool.Call, _ proc.Listing) string   { return owner.Users(c.Sys).Label(c.Sys.UID) }
func nameField(_ *tool.Call, p proc.Listing) string   { return commandName(p) }
func argsField(_ *tool.Call, p proc.Listing) string   { return commandLine(p) }

func stateField(c *tool.Call, p proc.Listing) string {
	if p.PID == c.PID {
		return "R"
	}
	return "S"
}

func startField(c *tool.Call, p proc.Listing) string      { return started(c, p).Format("15:04") }
func startClockField(c *tool.Call, p proc.Listing) string { return started(c, p).Format(time.TimeOnly) }
func startDateField(c *tool.Call, p proc.Listing) string  { return started(c, p).Format(time.ANSIC) }
func secondsField(c *tool.Call, p proc.Listing) string    { return strconv.Itoa(age(c, p)) }

func started(c *tool.Call, p proc.Listing) time.Time {
	return p.Started.In(datetime.Zone(c.Getenv("TZ")))
}

// age is in seconds.
func age(c *tool.Call, p proc.Listing) int { return int(c.Sys.Now().Sub(p.Started) / time.Second) }

func elapsedField(c *tool.Call, p proc.Listing) string {
	const hour, day = 3600, 24 * 3600
	seconds := age(c, p)
	text := fmt.Sprintf("%02d:%02d", seconds/60%60, seconds%60)
	if seconds >= hour {
		text = fmt.Sprintf("%02d:%s", seconds%day/hour, text)
	}
	if seconds >= day {
		text = fmt.Sprint(seconds/day, "-", text)
	}
	return text
}

func (col column) value(c *tool.Call, p proc.Listing) string {
	if col.field == nil {
		return col.fixed
	}
	return col.field(c, p)
}

func findColumn(c *tool.Call, name string) (column, error) {
	for _, col := range &columns {
		if strings.Contains(col.names, " "+name+" ") {
			return col, nil
		}
	}
	return column{}, c.Unsupported("the column " + name)
}

func ps(c *tool.Call) error {
	if len(c.Args) > 0 {
		return c.Unsupported("the option " + c.Args[0])
	}
	shown, err := chooseColumns(c)
	if err != nil {
		return err
	}
	list := chooseProcesses(c)
	if err := sortProcesses(c, list); err != nil {
		return err
	}
	if !c.Has("no-headers") && slices.ContainsFunc(shown, func(col column) bool { return col.heading != "" }) {
		printRow(c, shown, func(col column) string { return col.heading })
	}
	for _, p := range list {
		printRow(c, shown, func(col column) string { return col.value(c, p) })
	}
	if len(list) == 0 {
		c.Status = 1
	}
	return nil
}

func chooseColumns(c *tool.Call) (shown []column, err error) {
	formats := c.Values("format")
	if formats == nil && c.Has("f") {
		formats = []string{"uid_hack,pid,ppid,c,stime,tname,time,cmd"}
	} else if formats == nil {
		formats = []string{"pid,tname,time,ucmd"}
	}
	for item := range strings.FieldsFuncSeq(strings.Join(formats, ","), isListSeparator) {
		name, heading, renamed := strings.Cut(item, "=")
		col, err := findColumn(c, name)
		if err != nil {
			return nil, err
		}
		if renamed {
			col.heading = heading
		}
		if col.width < 0 {
			col.width = min(col.width, -len(col.heading))
		} else {
			col.width = max(col.width, len(col.heading))
		}
		shown = budget.Append(&c.Account, shown, col)
	}
	return shown, nil
}

func chooseProcesses(c *tool.Call) []proc.Listing {
	pids, parents, names := listed(c, "pid"), listed(c, "ppid"), listed(c, "C")
	all := c.Has("e") || c.Last("pid", "ppid", "C", "user") == "" || namesOwner(c, "user")
	return slices.DeleteFunc(listProcesses(c), func(p proc.Listing) bool {
		return !all && !pids[strconv.Itoa(p.PID)] && !parents[strconv.Itoa(p.Parent)] && !names[commandName(p)]
	})
}

func sortProcesses(c *tool.Call, list []proc.Listing) error {
	for _, key := range slices.Backward(strings.FieldsFunc(c.Value("sort", ""), isListSeparator)) {
		col, err := findColumn(c, strings.TrimLeft(key, "+-"))
		if err != nil {
			return err
		}
		slices.SortStableFunc(list, func(a, b proc.Listing) int {
			if c.Check(); key[0] == '-' {
				a, b = b, a
			}
			x, y := col.value(c, a), col.value(c, b)
			if col.width > 0 && len(x) != len(y) { // numbers are the columns that align right
				return cmp.Compare(len(x), len(y))
			}
			return cmp.Compare(x, y)
		})
	}
	return nil
}

func printRow(c *tool.Call, shown []column, text func(column) string) {
	for i, col := range shown {
		c.Check()
		layout, end := printf.Spec{Precision: -1}, byte('\n')
		if last := i == len(shown)-1; !last || col.width > 0 {
			layout.SetWidth(int64(col.width))
		}
		if i < len(shown)-1 {
			if end = ' '; col.width < 0 {
				layout.Precision = layout.Width
			}
		}
		c.Stdout.Put(append(layout.AppendString(c.Stdout.Spare(), text(col)), end))
	}
}
