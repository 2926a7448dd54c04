package shell

import (
	"errors"
	"strings"

	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/vfs"
)

// childShell is the program bash, or sh.
func (rt *Runtime) childShell(p *proc.Process, argv []string) int {
	sh := rt.newShell(p, argv[0])
	sh.origin.prompt = true
	startup := "~/.bashrc"
	args, status, ok := sh.longOptions(argv[1:], &startup)
	if !ok {
		return status
	}
	args, _, ok = sh.applyOptions(args, func(letter byte) bool {
		switch letter {
		case 'c':
			sh.origin.command = true
		case 's':
			sh.origin.stdin = true
		case 'i':
			sh.origin.interactive = true
		case 'l':
			sh.opts[optLoginShell] = true
		default:
			return false
		}
		return true
	})
	if !ok {
		return 2
	}
	var s Script
	switch {
	case sh.origin.command && len(args) == 0:
		sh.warnf("-c: option requires an argument")
		return 2
	case sh.origin.command:
		if s.Source, args = args[0], args[1:]; len(args) > 0 {
			sh.name, args = args[0], args[1:]
		}
	case sh.origin.stdin || len(args) == 0:
		s.FromStdin, sh.origin.stdin = true, true
	default:
		if s.File, args = args[0], args[1:]; !sh.loadScript(&s) {
			return sh.status
		}
		sh.name = s.File
	}
	sh.params, sh.origin.prompt = args, sh.origin.interactive
	sh.keepIgnoring()
	sh.updateWatch()
	return sh.live(func(sh *Shell) {
		if sh.origin.interactive {
			sh.actInteractive()
		} else {
			startup, _ = sh.named("BASH_ENV")
		}
		if rest, ok := strings.CutPrefix(startup, "~/"); ok {
			startup = sh.tilde("~") + "/" + rest
		}
		if file := sh.expandText(startup); file != "" && p.Access(file, vfs.Read) == nil {
			builtinSource(sh, []string{file})
		}
		if sh.flow == flowOn {
			sh.runMain(&s, false)
		}
	})
}

// actInteractive sets the options and variables that bash -i starts with.
func (sh *Shell) actInteractive() {
	sh.opts[optExpandAliases], sh.opts[optEmacs] = true, !sh.opts[optVi]
	for _, name := range [...]string{"history", "histexpand"} {
		o, _ := findOption(setOptions, name)
		sh.opts[o] = true
	}
	for _, pair := range [...][2]string{{"PS1", `\s-\v\$ `}, {"PS2", "> "}, {"HISTFILE", sh.tilde("~") + "/.bash_history"}} {
		sh.mirror(sh.intern(pair[0]), pair[1], true)
	}
}

// longOptions reads the options that come first, with one dash or two. Some change the startup file.
func (sh *Shell) longOptions(args []string, startup *string) (rest []string, status int, ok bool) {
	for ; len(args) > 0 && len(args[0]) > 2 && args[0][0] == '-'; args = args[1:] {
		switch "--" + strings.TrimPrefix(args[0][1:], "-") {
		case "--version":
			return nil, sh.print("GNU bash, version 5.2.15(1)-release (x86_64-pc-linux-gnu)\nThis is whelk's own implementation.\n"), false
		case "--help":
			return nil, sh.print("Usage: bash [OPTION]... [-c SCRIPT | FILE] [ARG]...\nStart a child shell. It takes the options of set, and -O for those of shopt.\n"), false
		case "--posix":
			sh.setOption(optPosix, true)
		case "--verbose":
			sh.setOption(optVerbose, true)
		case "--rcfile", "--init-file":
			if len(args) == 1 {
				sh.warnf("%s: option requires an argument", strings.TrimLeft(args[0], "-"))
				return nil, 2, false
			}
			*startup, args = args[1], args[1:]
		case "--norc":
			*startup = ""
		case "--login":
			sh.opts[optLoginShell] = true
		case "--noprofile", "--noediting":
		default:
			if args[0][1] != '-' {
				return args, 0, true
			}
			sh.p.Sys.NoteUnsupported("bash " + args[0])
			sh.warnf("%s: invalid option", args[0])
			return nil, 2, false
		}
	}
	return args, 0, true
}

// loadScript reads the file that a child shell is to run.
func (sh *Shell) loadScript(s *Script) bool {
	path := s.File
	if _, err := sh.p.Stat(path); err != nil {
		if found, _ := sh.rt.find(sh.p, sh.value(symPath), path); found != "" {
			path = found
		}
	}
	var err error
	s.Source, err = sh.readScript(path)
	first, _, _ := strings.Cut(s.Source, "\n")
	switch sh.status = 126; {
	case err != nil:
		if sh.warnf("%s: %v", s.File, err); errors.Is(err, vfs.ENOENT) {
			sh.status = 127
		}
	case strings.Contains(first, "\x00"):
		sh.warnf("%s: cannot execute binary file", s.File)
	default:
		sh.status = 0
	}
	return sh.status == 0
}
