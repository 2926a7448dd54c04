package system

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/regex"
	"github.com/whelk-sh/whelk/internal/tool"
)

const matchFlags = `-f, --full  match the whole command line, not the name
-x, --exact  match all of it
-i, --ignore-case  ignore case
-P, --parent=PID,...  only children of these
-u, -U, --euid=USER,..., --uid=USER,...  only processes of these users
-n, --newest  only the newest match
-o, --oldest  only the oldest match
-c, --count  print how many match
`

var pgrepSpec = tool.Spec{
	Name: "pgrep", Usage: "[OPTION]... PATTERN", Summary: "List the sandbox's processes that match an extended regular expression.",
	Flags: matchFlags + `-v, --inverse  list those that do not match
-l, --list-name  print the name too
-a, --list-full  print the command line too
-d, --delimiter=TEXT  put TEXT between the entries`,
	Trouble: 2, Version: procps, Run: pgrep,
}

var pkillSpec = tool.Spec{
	Name: "pkill", Usage: "[-SIGNAL] [OPTION]... PATTERN", Summary: "Signal the sandbox's processes that match an extended regular expression.",
	Flags: matchFlags + `--signal=SIGNAL  send this in place of TERM
-e, --echo  name each process`,
	Trouble: 2, Version: procps, Rewrite: rewriteSignal, Run: pkill,
}

// rewriteSignal turns "-9" or "-HUP" into a flag.
func rewriteSignal(args []string) []string {
	for i, arg := range args {
		if name, isFlag := strings.CutPrefix(arg, "-"); isFlag {
			if _, ok := proc.ParseSignal(name); ok {
				return slices.Concat(args[:i], []string{"--signal=" + name}, args[i+1:])
			}
		}
	}
	return args
}

// matchProcesses sets the status to 1 if it finds none.
func matchProcesses(c *tool.Call, inverse bool) (found []proc.Listing, err error) {
	switch {
	case len(c.Args) > 1:
		return nil, c.Usagef("only one pattern can be provided")
	case len(c.Args) == 0 && c.Last("parent", "euid", "newest", "oldest") == "":
		return nil, c.Usagef("no matching criteria specified")
	}
	options := regex.Options{Syntax: regex.Extended, IgnoreCase: c.Has("ignore-case"), Whole: c.Has("exact") && len(c.Args) > 0, Bytes: !c.UTF8()}
	re, err := regex.Compile(&c.Account, strings.Join(c.Args, ""), options)
	if err != nil {
		return nil, fmt.Errorf("regex error: %w", err)
	}
	describe := commandName
	if c.Has("full") {
		describe = commandLine
	}
	parents, owned := listed(c, "parent"), !c.Has("euid") || namesOwner(c, "euid")
	for _, p := range listProcesses(c) {
		c.Check()
		matches := owned && (len(parents) == 0 || parents[strconv.Itoa(p.Parent)]) && re.Match(tool.Bytes(describe(p)))
		if matches != inverse && p.PID != c.PID {
			found = append(found, p)
		}
	}
	switch {
	case found == nil:
		c.Status = 1
	case c.Has("newest"):
		found = found[len(found)-1:]
	case c.Has("oldest"):
		found = found[:1]
	}
	return found, nil
}

func pgrep(c *tool.Call) error {
	found, err := matchProcesses(c, c.Has("inverse"))
	if err != nil {
		return err
	}
	if c.Has("count") {
		putLine(c, strconv.Itoa(len(found)))
		return nil
	}
	for i, p := range found {
		c.Stdout.WriteString(strconv.Itoa(p.PID))
		if c.Has("list-full") {
			c.Stdout.WriteString(" " + commandLine(p))
		} else if c.Has("list-name") {
			c.Stdout.WriteString(" " + commandName(p))
		}
		if i+1 < len(found) {
			c.Stdout.WriteString(c.Value("delimiter", "\n"))
		} else {
			c.Stdout.PutByte('\n')
		}
	}
	return nil
}

func pkill(c *tool.Call) error {
	signal, ok := proc.ParseSignal(c.Value("signal", "TERM"))
	if !ok {
		return c.Usagef("Unknown signal %q.", c.Value("signal", ""))
	}
	if signal.Stops() {
		return c.Unsupported("suspending a process")
	}
	found, err := matchProcesses(c, false)
	if err != nil {
		return err
	}
	for _, p := range found {
		if c.Sys.Kill(p.PID, signal) == nil && c.Has("echo") {
			c.Stdout.Printf("%s killed (pid %d)\n", commandName(p), p.PID)
		}
	}
	if c.Has("count") {
		putLine(c, strconv.Itoa(len(found)))
	}
	return nil
}
