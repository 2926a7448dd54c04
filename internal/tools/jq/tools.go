// Package jq is the jq command: its flags, inputs, output and exit statuses.
// The language is in the packages below it.
package jq

import (
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/jq/yq"
)

// Tools is this package's part of the registry.
var Tools = []*tool.Spec{&spec, &yq.Spec}

var spec = tool.Spec{
	Name:    "jq",
	Usage:   "[OPTION]... FILTER [FILE]...",
	Summary: "Run a filter over JSON texts.",
	Flags: `-n, --null-input  run once on null; input and inputs read the files
-R, --raw-input  take each line as a string
-s, --slurp  take all the input as one array, or with -R as one string
--stream  take the input as [path, leaf] events
--stream-errors  as --stream, with a syntax error as an event too
--seq  read and write texts that start with the RS character
-c, --compact-output  write each value on one line
--tab  indent with tabs
--indent N  indent by N spaces, up to 7
-r, --raw-output  write strings without quotes
-j, --join-output  as -r, with nothing after each value
--raw-output0  as -r, with NUL after each value
-a, --ascii-output  escape what is not ASCII
-S, --sort-keys  write the keys of objects in order
-C, --color-output  use colour, as JQ_COLORS says
-M, --monochrome-output  use no colour
--unbuffered  write each value at once
-e, --exit-status  exit 1 if the last value is false or null, 4 if there is none
-f, --from-file  FILTER is the name of a file
-L, --library-path DIR  look for modules in DIR
--arg NAME TEXT  set $NAME to a string
--argjson NAME JSON  set $NAME to a value
--rawfile NAME FILE  set $NAME to the text of a file
--slurpfile NAME FILE  set $NAME to an array of the values in a file
--args  later operands are strings in $ARGS.positional
--jsonargs  later operands are values in $ARGS.positional
`,
	Syntax:  tool.Raw,
	Trouble: statusUsage,
	Version: "jq " + version,
	Banner:  "jq-" + version,
	Differs: "Recursion that is not in tail position stops at the call-depth limit. " +
		"A syntax error may list other expected tokens. The last digit of a transcendental function may differ. " +
		"The flags for debugging jq itself, such as --run-tests, are missing.",
	Run: run,
}
