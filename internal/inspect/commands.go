package inspect

import (
	"path"
	"slices"

	"github.com/whelk-sh/whelk/internal/budget"
)

// command lists a command and whatever it runs in turn.
func (in *inspector) command(args []string) {
	if len(args) == 0 {
		return
	}
	in.p.Must(64 * len(args))
	shown := make([]string, len(args))
	for i, arg := range args {
		shown[i] = plain(arg)
	}
	in.Commands = budget.Append(&in.p.Account, in.Commands, Command{in.line, shown, slices.ContainsFunc(args, dynamic), in.via})
	switch dir, name := path.Split(args[0]); {
	case dynamic(args[0]):
		in.unknown("command", args[0], "the command is chosen at run time")
	case dir != "" && dir != "/bin/" && dir != "/usr/bin/":
		in.unknown("code", args[0], "the commands in this file are not shown")
	default:
		const maxDepth = 16
		if in.depth == maxDepth {
			in.unknown("code", name, "commands are nested too deeply to follow")
			return
		}
		outer := in.via
		in.via, in.depth = name, in.depth+1
		in.builtin(name, args[1:])
		in.program(name, args[1:])
		in.via, in.depth = outer, in.depth-1
	}
}

// code inspects a string that a shell will run.
func (in *inspector) code(text string) {
	if dynamic(text) {
		in.unknown("code", text, in.via+" runs text that is made at run time")
	} else if err := in.source(text, in.line); err != nil {
		in.unknown("code", text, in.via+" runs text that does not parse")
	}
}
