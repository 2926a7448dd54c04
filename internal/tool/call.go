// Package tool is the kit that every tool uses: GNU flags, input, output,
// errors and --help.
//
// A tool is a [Spec] and one function. Its [Call] is also its process, so
// paths, children and the budget are methods of the call. Whatever the call
// opened or charged is given back when the function returns or unwinds.
package tool

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/whelk-sh/whelk/internal/escape"
	"github.com/whelk-sh/whelk/internal/proc"
)

// Spec describes a tool. Declare it as plain data, which costs nothing at start-up.
type Spec struct {
	Name    string
	Usage   string // the operands, such as "[OPTION]... [FILE]..."
	Summary string // one line
	// Flags is both the flag table and its help. A line that starts with a dash
	// gives the spellings, two spaces and the meaning; other lines are prose.
	//
	//	-n, --lines=NUM        print the first NUM lines
	//	-q, --quiet, --silent  print no headers
	//	-i, --in-place[=SUFFIX]  an optional value
	//	-t CHAR                a value for a flag with no long name
	//
	// A flag's name in code is its first long spelling, or else its letter.
	Flags  string
	Syntax Syntax
	// Rewrite, if set, turns obsolete forms such as "head -5" into flags.
	Rewrite func(args []string) []string
	// Advice, if set, follows a usage error in place of the pointer to --help.
	Advice string
	// Trouble is the status for a usage error or a failure, if it is not 1.
	Trouble int
	// Version is the package and version that the tool stands in for, such as
	// "GNU grep 3.8". Empty means GNU coreutils.
	Version string
	// Banner, if set, is the whole answer to --version, for a tool whose own
	// is not in GNU's form and is read by scripts.
	Banner string
	// Differs lists the known differences from the real tool, for the manual.
	Differs string
	Run     func(c *Call) error

	parseFlags sync.Once
	table      *flagTable
}

// Syntax is how a tool's arguments are read.
type Syntax uint8

const (
	// Permuted flags may come anywhere before "--", as with getopt_long.
	Permuted Syntax = iota
	// InOrder flags end at the first operand, for tools that run a command.
	InOrder
	// Raw leaves every argument to the tool, except a lone --help or --version.
	// The tool may still call [Call.Parse].
	Raw
	// Opaque leaves even those to the tool.
	Opaque
)

// Call is one run of a tool.
type Call struct {
	*proc.Process
	Spec *Spec
	// Args is the operands: what is left of the command line after the flags.
	Args []string
	// Options is the flags in the order given, for when the last one wins.
	Options []Option
	// Stdout is flushed at the end, before a message, and before a wait for lines.
	Stdout *Writer
	// Status is the exit status if Run returns nil.
	Status int

	stdout  Writer
	options [4]Option
	mu      sync.Mutex // guards open
	open    map[closer]struct{}
	stdin   Input
	failed  atomic.Bool
}

type closer interface{ discard() }

// Exit is an error that ends a tool with that status and no message.
type Exit int

func (e Exit) Error() string { return fmt.Sprint("exit status ", int(e)) }

// Main runs the tool in p and returns its exit status.
func (s *Spec) Main(p *proc.Process, args []string) int {
	c := &Call{Process: p, Spec: s, Args: args}
	c.stdout = Writer{call: c, file: p.FD(1)}
	c.Stdout = &c.stdout
	defer c.release()
	status := c.report(p.Guard(c.run))
	if err := c.Stdout.Flush(); err != nil && !c.Stopped() && !c.stdout.reported {
		c.Warnf("write error: %v", err)
		return c.trouble()
	}
	return status
}

// manyOperands is how many are likely to be files from a glob or xargs.
const manyOperands = 8

func (c *Call) run() error {
	s := c.Spec
	switch {
	case s.Syntax == Opaque:
	case s.Syntax != Raw:
		if s.Rewrite != nil {
			c.Args = s.Rewrite(c.Args)
		}
		if err := c.Parse(c.Args); err != nil {
			return err
		}
	case len(c.Args) == 1 && (c.Args[0] == "--help" || c.Args[0] == "--version"):
		return c.describe(c.Args[0][2:])
	}
	if len(c.Args) >= manyOperands && s.Syntax == Permuted {
		defer c.Sweep()()
	}
	return s.Run(c)
}

// report turns what Run returned into a message and a status.
func (c *Call) report(err error) int {
	if exit, ok := errors.AsType[Exit](err); ok {
		return int(exit)
	}
	switch {
	case err == nil && c.failed.Load() && c.Status == 0:
		return c.trouble()
	case err == nil:
		return c.Status
	case c.Stopped():
	case errors.Is(err, c.stdout.err):
		c.stdout.reported = true
		c.Warnf("write error: %v", err)
	default:
		c.Warnf("%v", err)
	}
	return c.trouble()
}

func (c *Call) trouble() int { return max(c.Spec.Trouble, 1) }

func (c *Call) release() {
	c.stdout.releaseBuffer()
	c.stdin.discard()
	c.mu.Lock()
	open := c.open
	c.open = nil
	c.mu.Unlock()
	for f := range open {
		f.discard()
	}
}

func (c *Call) track(f closer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.open == nil {
		c.open = map[closer]struct{}{}
	}
	c.open[f] = struct{}{}
}

func (c *Call) untrack(f closer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.open, f)
}

// Stderrf writes to standard error, after flushing standard output.
// Only the goroutine that writes to Stdout may call it.
func (c *Call) Stderrf(format string, args ...any) {
	_ = c.Stdout.Flush()                                               // Main reports a failure
	_, _ = c.FD(2).Write(c.Process, fmt.Appendf(nil, format, args...)) // nowhere left to complain
}

// Warnf writes the line "name: message" to standard error.
func (c *Call) Warnf(format string, args ...any) {
	c.Stderrf("%s: %s\n", c.Spec.Name, fmt.Sprintf(format, args...))
}

// Failf is [Call.Warnf] for a failure after which the tool goes on, and then
// exits with its Trouble status. For one that ends it, return an error.
func (c *Call) Failf(format string, args ...any) {
	c.Warnf(format, args...)
	c.failed.Store(true)
}

// Failed reports whether [Call.Failf] was called.
func (c *Call) Failed() bool { return c.failed.Load() }

// Fatalf is [Call.Warnf] that returns the error to end the tool with that status.
func (c *Call) Fatalf(status int, format string, args ...any) error {
	c.Warnf(format, args...)
	return Exit(status)
}

// Usagef reports a wrong command line and returns the error to end the tool with.
func (c *Call) Usagef(format string, args ...any) error {
	c.Warnf(format, args...)
	c.Stderrf("%s\n", cmp.Or(c.Spec.Advice, "Try '"+c.Spec.Name+" --help' for more information."))
	return Exit(c.trouble())
}

// Unsupported reports a feature of the real tool that whelk lacks, also in the
// run's result, and returns the error to end the tool with.
func (c *Call) Unsupported(feature string) error {
	c.Sys.NoteUnsupported(c.Spec.Name + " " + feature)
	return c.Fatalf(c.trouble(), "%s is not supported in this sandbox", escape.Visible(feature))
}

// Fork returns a child process, after flushing Stdout so that output stays in
// order. Set its descriptors, Dir and Env, then finish it with Exec or Start.
func (c *Call) Fork() *proc.Process {
	_ = c.Stdout.Flush() // Main reports a failure
	return c.Process.Fork()
}

// Files returns the operands, or "-" if there are none.
func (c *Call) Files() []string {
	if len(c.Args) == 0 {
		return []string{"-"}
	}
	return c.Args
}
