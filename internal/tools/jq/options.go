package jq

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/jq/value"
)

// options is the command line. jq reads it by rules of its own: some flags take
// two values, none may be abbreviated, and -1 is a filter.
type options struct {
	filter    string
	hasFilter bool
	files     []string
	operands  string // "args" or "jsonargs" once operands are no longer files

	nullInput, rawInput, slurp, stream, streamErrors, seq bool
	raw, joined, nul, unbuffered, exitStatus, fromFile    bool
	color, monochrome                                     bool

	named, positional value.Value
}

func (j *job) usagef(format string, args ...any) error {
	return j.Fatalf(statusUsage, "%s\nUse jq --help for help with command-line options,\n"+
		"or see the jq manpage, or online docs at https://jqlang.org", fmt.Sprintf(format, args...))
}

func isFlag(arg string) bool {
	return len(arg) > 1 && arg[0] == '-' && (arg[1] == '-' || arg[1]|0x20-'a' < 26)
}

func (j *job) parse(args []string) (err error) {
	for flagsEnded := false; len(args) > 0 && err == nil; {
		arg := args[0]
		switch args = args[1:]; {
		case flagsEnded || !isFlag(arg):
			err = j.operand(arg)
		case arg == "--":
			flagsEnded = true
		case arg[1] == '-':
			args, err = j.flag(arg, args)
		default:
			for i := 1; i < len(arg) && err == nil; i++ {
				if arg[i] == 'L' && i+1 < len(arg) {
					_, err = j.flag("-L", []string{arg[i+1:]})
					break
				}
				args, err = j.flag("-"+arg[i:i+1], args)
			}
		}
	}
	return err
}

func (j *job) operand(arg string) error {
	switch {
	case !j.hasFilter:
		j.filter, j.hasFilter = arg, true
	case j.operands == "--args":
		j.heap.Push(j.positional, j.heap.String(arg))
	case j.operands == "--jsonargs":
		v, err := j.heap.Parse(arg)
		if err != nil {
			return j.usagef("invalid JSON text passed to --jsonargs")
		}
		j.heap.Push(j.positional, v)
	default:
		j.files = append(j.files, arg)
	}
	return nil
}

// toggle returns what a flag without a value sets, or nil.
func (j *job) toggle(flag string) *bool {
	switch flag {
	case "-n", "--null-input":
		return &j.nullInput
	case "-R", "--raw-input":
		return &j.rawInput
	case "-s", "--slurp":
		return &j.slurp
	case "--stream":
		return &j.stream
	case "--stream-errors":
		return &j.streamErrors
	case "--seq":
		return &j.seq
	case "-r", "--raw-output":
		return &j.raw
	case "-j", "--join-output":
		return &j.joined
	case "--raw-output0":
		return &j.nul
	case "-a", "--ascii-output":
		return &j.encoder.ASCII
	case "-S", "--sort-keys":
		return &j.encoder.SortKeys
	case "-C", "--color-output":
		return &j.color
	case "-M", "--monochrome-output":
		return &j.monochrome
	case "--unbuffered":
		return &j.unbuffered
	case "-e", "--exit-status":
		return &j.exitStatus
	case "-f", "--from-file":
		return &j.fromFile
	}
	return nil
}

// flag takes one flag and its values, and returns the arguments after them.
func (j *job) flag(flag string, rest []string) ([]string, error) {
	if setting := j.toggle(flag); setting != nil {
		*setting = true
		return rest, nil
	}
	switch flag {
	case "-c", "--compact-output":
		j.encoder.Pretty = false
	case "--tab":
		j.encoder.Pretty, j.encoder.Indent = true, "\t"
	case "--indent":
		if len(rest) == 0 {
			return nil, j.usagef("--indent takes one parameter")
		}
		return rest[1:], j.indent(rest[0])
	case "-L", "--library-path":
		if len(rest) == 0 {
			return nil, j.usagef("-L takes a parameter: (e.g. -L /search/path or -L/search/path)")
		}
		directory, err := j.Realpath(rest[0])
		if err != nil {
			directory = rest[0]
		}
		j.machine.Library = append(j.machine.Library, directory)
		return rest[1:], nil
	case "--args", "--jsonargs":
		j.operands = flag
	case "--arg", "--argjson", "--rawfile", "--slurpfile":
		return rest[min(2, len(rest)):], j.variable(flag, rest)
	case "-b", "--binary": // only Windows has text mode
	case "-h", "--help":
		return nil, j.Parse([]string{"--help"})
	case "-V", "--version":
		j.Stdout.WriteString("jq-" + version + "\n")
		return nil, tool.Exit(0)
	case "--build-configuration", "--run-tests", "--debug-dump-disasm", "--debug-trace", "--debug-trace=all":
		return nil, j.Unsupported(flag)
	default:
		return nil, j.usagef("Unknown option %s", flag)
	}
	return rest, nil
}

func (j *job) indent(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < -1 || n > 7 {
		return j.usagef("--indent takes a number between -1 and 7")
	}
	if j.encoder.Pretty, j.encoder.Indent = true, "\t"; n >= 0 {
		j.encoder.Indent = strings.Repeat(" ", n)
	}
	return nil
}

func (j *job) variable(flag string, args []string) (err error) {
	if len(args) < 2 {
		example := map[string]string{"--arg": "value", "--argjson": "text", "--rawfile": "filename", "--slurpfile": "filename"}[flag]
		return j.usagef("%s takes two parameters (e.g. %s varname %s)", flag, flag, example)
	}
	var v value.Value
	name := j.heap.String(args[0]).Text()
	switch {
	case j.named.Find(name) >= 0: // the first one stands
		return nil
	case flag == "--arg":
		v = j.heap.String(args[1])
	case flag == "--argjson":
		if v, err = j.heap.Parse(args[1]); err != nil {
			return j.usagef("invalid JSON text passed to --argjson")
		}
	default:
		if v, err = j.machine.ReadData(args[1], flag == "--rawfile"); err != nil {
			return fmt.Errorf("Bad JSON in %s %s %s: %w", flag, name, args[1], err)
		}
	}
	j.heap.Put(j.named, name, v)
	return nil
}
