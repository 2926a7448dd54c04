package shell

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/escape"
	"github.com/whelk-sh/whelk/internal/policy"
	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/vfs"
)

// BinDir is where the tools are. /bin is a link to it.
const BinDir = "/usr/bin"

// Programs lists what the shell itself contributes to [BinDir].
func Programs() []string {
	return []string{"bash", "sh", "[", "echo", "false", "kill", "pwd", "test", "true"}
}

// installed returns the name of the built-in program at path, or "". It does not
// ask the filesystem, where scripts cannot change those files.
func (rt *Runtime) installed(path string) string {
	name, ok := strings.CutPrefix(strings.TrimPrefix(path, "/usr"), "/bin/")
	if ok && (rt.Tools.Tool(name) != nil || slices.Contains(Programs(), name)) {
		return name
	}
	return ""
}

// candidates yields the files that a name may mean on a PATH.
func candidates(path, name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest, more := path, true; more; {
			var dir string
			dir, rest, more = strings.Cut(rest, ":")
			if !yield(strings.TrimSuffix(cmp.Or(dir, "."), "/") + "/" + name) {
				return
			}
		}
	}
}

// probe reports whether a path names a file, and whether that is executable.
func (rt *Runtime) probe(p *proc.Process, file string) (exists, executable bool) {
	if p.Check(); rt.installed(file) != "" {
		return true, true
	}
	if info, err := p.Stat(file); err != nil || info.IsDir() {
		return false, false
	}
	return true, p.Access(file, vfs.Execute) == nil
}

// search returns the executables that a name may mean on a PATH: all, or just
// the first. If there is none, other is the first file of that name.
func (rt *Runtime) search(p *proc.Process, path, name string, all bool, found []string) (executables []string, other string) {
	consider := func(file string) bool {
		if exists, executable := rt.probe(p, file); executable {
			found = append(found, file)
		} else if exists && other == "" {
			other = file
		}
		return all || len(found) == 0
	}
	if strings.Contains(name, "/") {
		consider(name)
	} else {
		candidates(path, name)(consider)
	}
	return found, other
}

// find returns the file to run for a name: the first executable, else the first at all, else "".
func (rt *Runtime) find(p *proc.Process, path, name string) (file string, executable bool) {
	found, other := rt.search(p, path, name, false, make([]string, 0, 1))
	if len(found) == 0 {
		return other, false
	}
	return found[0], true
}

func pathOf(p *proc.Process) string {
	if path, ok := p.Env.Lookup("PATH"); ok {
		return path
	}
	return "/bin:/usr/bin"
}

// LookPath implements [proc.Loader].
func (rt *Runtime) LookPath(p *proc.Process, name string) (files []string) {
	files, _ = rt.search(p, pathOf(p), name, true, nil)
	return files
}

// Exec implements [proc.Loader].
func (rt *Runtime) Exec(p *proc.Process, argv []string) (int, error) {
	if rt.maxCommands > 0 && rt.commands.Add(1) > rt.maxCommands {
		p.Exceed(budget.Commands)
	}
	return rt.load(p, launch{path: rt.pathFor(p, argv[0]), argv: argv})
}

func (rt *Runtime) pathFor(p *proc.Process, name string) string {
	if !strings.Contains(name, "/") {
		name, _ = rt.find(p, pathOf(p), name)
	}
	return name
}

// launch is a program about to start.
type launch struct {
	path     string // "" if none was found
	argv     []string
	hops     int  // the #! lines followed so far
	reviewed bool // the hook has seen it
}

// admit puts a launch before the hook and the policy. They see what will really
// run, whatever name, link or #! line led there.
func (rt *Runtime) admit(p *proc.Process, l *launch) error {
	subject := func() []string {
		return append([]string{cmp.Or(rt.installed(l.path), l.path, l.argv[0])}, l.argv[1:]...)
	}
	p.Must(stringCost * len(l.argv))
	// A shell that only runs an admitted script is no command of its own.
	name := rt.installed(l.path)
	if l.hops > 0 && (name == "bash" || name == "sh") {
		return nil
	}
	if seen := subject(); !l.reviewed {
		argv, err := p.Review(seen)
		if err != nil {
			return err
		}
		if argv[0] != seen[0] {
			l.path, l.argv = rt.pathFor(p, argv[0]), argv
		} else {
			l.argv = append(l.argv[:1:1], argv[1:]...)
		}
	}
	return p.Admit(subject(), isLanguage(rt.installed(l.path)))
}

// isLanguage reports whether a name is a builtin that only steers the shell,
// as opposed to one that a policy's author thinks of as a command.
func isLanguage(name string) bool {
	return findBuiltin(name) != nil && name != "echo" && name != "printf" && name != "pwd" && name != "kill"
}

// errNoCommand is the error of a name that is nowhere on the PATH.
var errNoCommand = fmt.Errorf("%w", vfs.ENOENT)

// missingInterpreter is the error of a script whose #! line names nothing.
type missingInterpreter string

func (missingInterpreter) Error() string { return vfs.ENOENT.Error() }
func (missingInterpreter) Unwrap() error { return vfs.ENOENT }

// load runs a program in p.
func (rt *Runtime) load(p *proc.Process, l launch) (int, error) {
	const maxHops = 4
	if rt.gated {
		if err := rt.admit(p, &l); err != nil {
			return 0, err
		}
	}
	path, argv, hops := l.path, l.argv, l.hops
	if p.SetArgs(argv); path == "" {
		p.Sys.NoteUnsupported(argv[0])
		return 0, errNoCommand
	}
	if name := rt.installed(path); name != "" {
		return rt.runInstalled(p, name, argv), nil
	}
	head, err := readHead(p, path)
	if err != nil {
		return 0, err
	}
	line, _, _ := bytes.Cut(head, []byte("\n"))
	interpreter, ok := strings.CutPrefix(string(line), "#!")
	if interpreter = strings.Trim(interpreter, " \t"); !ok || interpreter == "" {
		if bytes.IndexByte(line, 0) >= 0 {
			p.Sys.NoteUnsupported("native executables")
			return 0, vfs.ENOEXEC
		}
		interpreter = "/bin/bash --"
	}
	if hops > maxHops {
		return 0, vfs.ELOOP
	}
	prefix := []string{interpreter, path}
	if i := strings.IndexAny(interpreter, " \t"); i >= 0 {
		prefix = []string{interpreter[:i], strings.Trim(interpreter[i:], " \t"), path}
	}
	if _, err := p.Stat(prefix[0]); err != nil && rt.installed(prefix[0]) == "" {
		p.Sys.NoteUnsupported(prefix[0])
		return 0, missingInterpreter(prefix[0])
	}
	return rt.load(p, launch{path: prefix[0], argv: append(prefix, argv[1:]...), hops: hops + 1})
}

// readHead returns as much of an executable as the kernel would look at.
func readHead(p *proc.Process, path string) ([]byte, error) {
	if info, err := p.Stat(path); err != nil {
		return nil, err
	} else if !info.Mode.IsRegular() {
		return nil, vfs.EACCES
	}
	if err := p.Access(path, vfs.Execute); err != nil {
		return nil, err
	}
	f, err := p.OpenFile(path, vfs.ReadOnly, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	head := make([]byte, 256)
	n, _ := f.Read(p, head) // an empty file is an empty script
	return head[:n], nil
}

func (rt *Runtime) runInstalled(p *proc.Process, name string, argv []string) int {
	if spec := rt.Tools.Tool(name); spec != nil {
		return spec.Main(p, argv[1:])
	}
	if name == "bash" || name == "sh" {
		return rt.childShell(p, argv)
	}
	sh := rt.newShell(p, argv[0])
	sh.origin.prompt = true
	if name == "pwd" {
		sh.opts[optPhysical] = true
	}
	return sh.live(func(sh *Shell) { sh.status = findBuiltin(name).run(sh, argv[1:]) })
}

// newShell returns a fresh shell in p, as after exec.
func (rt *Runtime) newShell(p *proc.Process, name string) *Shell {
	env := p.Env.All()
	sh := New(rt)
	sh.symbols.payer = &p.Account
	sh.name, sh.pid, sh.stdin, sh.origin.parent = name, p.PID, p.FD(0), p.ParentPID
	sh.attach(p)
	sh.startUp(env)
	return sh
}

type hashEntry struct {
	path string
	hits int
}

// locateProgram returns the file that the shell would run for a name, or "".
func (sh *Shell) locateProgram(name string) string {
	if strings.Contains(name, "/") {
		return name
	}
	entry, known := sh.hashed.value[name]
	if known && (sh.opts[optCheckHash] || sh.opts[optPosix]) {
		_, known = sh.rt.find(sh.p, "", entry.path)
	}
	if !known {
		var executable bool
		if entry.path, executable = sh.rt.find(sh.p, sh.value(symPath), name); !executable {
			return entry.path
		}
	}
	// A subshell that is about to end would copy the table for nothing.
	if sh.opts[optHashAll] && (sh.tail == nil || sh.hashed.gen == sh.gen) {
		entry.hits++
		sh.heap.Alloc(mapEntryCost + len(entry.path))
		editMap(sh, &sh.hashed)[strings.Clone(name)] = entry
	}
	return entry.path
}

// runProgram runs what is not a function or builtin. If last, the shell has
// nothing more to do, and lends its own process.
func (sh *Shell) runProgram(l launch, last bool) (status int) {
	l.argv = slices.Clone(l.argv) // ps may read it after the command is over
	var err error
	load := func(p *proc.Process) int {
		p.Depth++
		p.Within(budget.SourceDepth, p.Depth)
		status, err = sh.rt.load(p, l)
		return status
	}
	sh.program, sh.replaced = l.path, last && sh.replaceable
	defer func() { sh.program = "" }()
	if last {
		load(sh.p)
	} else {
		child := sh.p.Fork()
		status = child.Run(func() int { return load(child) })
		sh.announceDeath(child, l.argv)
	}
	if sh.p.Check(); errors.Is(err, errNoCommand) {
		return sh.notFound(l.argv)
	} else if refusal, ok := errors.AsType[*policy.Refusal](err); ok {
		return sh.refused(l.argv[0], refusal)
	} else if err != nil {
		return sh.cannotRun(l.path, err)
	}
	return status
}

// announceDeath says, as bash does, that a signal killed a foreground child.
func (sh *Shell) announceDeath(child *proc.Process, argv []string) {
	if !child.Stopped() || sh.p.Stopped() {
		return
	}
	switch signal, _ := errors.AsType[proc.Signal](child.Err()); signal {
	case proc.SIGTERM:
		sh.stderr("Terminated\n")
	case proc.SIGKILL:
		sh.warnf("%5d %-24s%s", child.PID, "Killed", strings.Join(argv, " "))
	default:
	}
}

func (sh *Shell) refused(name string, refusal error) int {
	sh.warnf("%s: %v", escape.Visible(name), refusal)
	return 126
}

func (sh *Shell) notFound(argv []string) int {
	const handler = "command_not_found_handle"
	f := sh.functions.value[handler]
	if f == nil {
		name := argv[0]
		if strings.ContainsFunc(name, func(r rune) bool { return r < ' ' }) {
			name = sh.quote(escape.Single, name)
		}
		sh.warnf("%s: command not found", name)
		return 127
	}
	child := sh.subshell(sh.p.Fork())
	defer sh.reap(child)
	return child.run(func(child *Shell) {
		delete(editMap(child, &child.functions), handler)
		child.call(f, append([]string{handler}, argv...))
	})
}

func (sh *Shell) cannotRun(path string, err error) int {
	if interpreter, ok := errors.AsType[missingInterpreter](err); ok {
		sh.warnf("%s: cannot execute: required file not found", path)
		if strings.HasSuffix(string(interpreter), "\r") {
			sh.warnf("%s: %s", path, crlfAdvice)
		}
		return 127
	}
	if info, statErr := sh.p.Stat(path); statErr == nil && info.IsDir() {
		err = vfs.EISDIR
	}
	if errors.Is(err, vfs.ENOEXEC) {
		sh.warnf("%s: cannot execute binary file: %v", path, err)
	} else {
		sh.warnf("%s: %v", path, err)
	}
	if errors.Is(err, vfs.ENOENT) {
		return 127
	}
	return 126
}

func builtinExec(sh *Shell, args []string) int {
	f, args, ok := sh.parseFlags(args, "cla:")
	if !ok || len(args) == 0 {
		return 2 * statusOf(ok)
	}
	path, argv, status := sh.locateProgram(args[0]), slices.Clone(args), 127
	if f.has('a') {
		argv[0] = f.value('a')
	}
	if f.has('l') {
		argv[0] = "-" + argv[0]
	}
	if path == "" {
		sh.p.Sys.NoteUnsupported(args[0])
		sh.failf("%s: not found", args[0])
		if sh.subshells == 0 && (sh.opts[optExecFail] || sh.origin.interactive) {
			return status
		}
	} else {
		if f.has('c') {
			sh.p.Env = proc.EnvList(nil)
		}
		sh.dropTraps()
		sh.replaceable = true
		status = sh.runProgram(launch{path: path, argv: argv}, true)
	}
	sh.flow = flowExit
	return status
}
