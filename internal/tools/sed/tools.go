// Package sed is GNU sed.
//
// A script is parsed into a flat list of commands, in which blocks and
// branches are jumps, and an editor runs that list over each line.
package sed

import (
	"strconv"

	"github.com/whelk-sh/whelk/internal/tool"
)

// Tools is this package's part of the registry.
var Tools = []*tool.Spec{{
	Name:    "sed",
	Usage:   "[OPTION]... {SCRIPT | -e SCRIPT | -f FILE} [FILE]...",
	Summary: "Edit a stream of lines with a script.",
	Version: "GNU sed 4.9",
	Differs: "--debug is not supported. After an empty match, s moves on by a character, where GNU splits one of several bytes.",
	Flags: `-n, --quiet, --silent  print only what the script prints
-e, --expression=SCRIPT  add SCRIPT to the commands
-f, --file=FILE  add the contents of FILE to the commands
-E, -r, --regexp-extended  read patterns as extended regular expressions
-i, --in-place[=SUFFIX]  replace each file, keeping the original under SUFFIX if given
--follow-symlinks  with -i, replace the file that a link leads to
-s, --separate  count lines and find the last one in each file by itself
-z, --null-data, --zero-terminated  end lines with NUL
-l, --line-length=N  wrap the output of the l command at N columns
-u, --unbuffered  read no further than needed, and write at once
-b, --binary  accepted; files are always bytes
--posix  refuse GNU's additions
--sandbox  refuse the e, r and w commands
--debug  not supported`,
	Run: run,
}}

// Exit statuses besides 1, which is for a faulty script or command line.
const (
	statusBadInput = 2
	statusIO       = 4
)

// settings is the flags that shape parsing and running.
type settings struct {
	quiet, extended, separate, inPlace bool
	followLinks, unbuffered, sandbox   bool
	strict                             bool // --posix
	portable                           bool // --posix or POSIXLY_CORRECT
	utf8                               bool
	delimiter                          byte
	lineLength                         int
	backup                             string
}

func run(c *tool.Call) error {
	if c.Has("debug") {
		return c.Unsupported("--debug")
	}
	e := &editor{c: c, settings: readSettings(c)}
	p := parser{editor: e}
	for _, option := range c.Options {
		var err error
		switch option.Name {
		case "expression":
			err = p.parse(option.Value, "")
		case "file":
			var script []byte
			if script, err = c.ReadFile(option.Value); err != nil {
				return c.Fatalf(statusIO, "couldn't open file %s: %v", option.Value, err)
			}
			err = p.parse(tool.String(script), option.Value)
		}
		if err != nil {
			return err
		}
	}
	if p.pieces == 0 {
		if len(c.Args) == 0 {
			c.Stderrf("Usage: sed %s\n", c.Spec.Usage)
			return tool.Exit(1)
		}
		if err := p.parse(c.Args[0], ""); err != nil {
			return err
		}
		c.Args = c.Args[1:]
	}
	if err := p.finish(); err != nil {
		return err
	}
	if e.inPlace && len(c.Args) == 0 {
		return c.Fatalf(statusIO, "no input files")
	}
	return e.run(c.Files())
}

func readSettings(c *tool.Call) settings {
	s := settings{
		quiet:       c.Has("quiet"),
		extended:    c.Has("regexp-extended"),
		followLinks: c.Has("follow-symlinks"),
		unbuffered:  c.Has("unbuffered"),
		sandbox:     c.Has("sandbox"),
		strict:      c.Has("posix"),
		utf8:        c.UTF8(),
		delimiter:   '\n',
		lineLength:  70,
	}
	s.backup, s.inPlace = c.Lookup("in-place")
	s.separate = s.inPlace || c.Has("separate")
	_, s.portable = c.Env.Lookup("POSIXLY_CORRECT")
	s.portable = s.portable || s.strict
	if c.Has("null-data") {
		s.delimiter = 0
	}
	if length, ok := c.Lookup("line-length"); ok {
		s.lineLength, _ = strconv.Atoi(length) // GNU takes a malformed one as zero
	}
	return s
}
