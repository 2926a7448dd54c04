package shell

import (
	"errors"
	"io"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/syntax"
	"github.com/whelk-sh/whelk/internal/tool"
)

// origin is where the shell's commands come from.
type origin struct {
	command     bool // -c
	stdin       bool
	interactive bool
	prompt      bool // the running command was typed, so it has no line number
	crlf        bool
	parent      int // $PPID
}

// text is source code to run.
type text struct {
	source string
	line   int
	label  string                              // for syntax errors: "-c" or "eval"
	more   func(continued bool) (string, bool) // further lines, if any
	// outermost marks a shell's main input. Even in a subshell, an error in one
	// of its commands does not stop the next.
	outermost bool
	columns   bool // syntax errors give them
	replaces  bool // the last command takes over the process
}

// interpret reads and runs commands one at a time, and reports false after a syntax error.
func (sh *Shell) interpret(t text) bool {
	key, recent := sh.recall(&t)
	if recent != nil {
		sh.runLine(recent, t.outermost)
		return true
	}
	parser := syntax.NewParser(&sh.p.Account, t.source, t.line)
	if more := t.more; more != nil {
		parser.More = func() (string, bool) { return more(parser.Started()) }
	}
	parser.Warn = func(line int, message string) {
		key = nil
		sh.stderr(sh.where("", line) + "warning: " + message + "\n")
	}
	ranSome := false
	for sh.flow == flowOn {
		parser.Extglob, parser.Posix, parser.Alias = sh.opts[optExtGlob], sh.opts[optPosix], nil
		parser.PlainDollarQuotes = !sh.opts[optExtQuote]
		if sh.opts[optExpandAliases] && len(sh.aliases.value) > 0 {
			parser.Alias = sh.alias
		}
		list, err := parser.Next()
		size := parser.Charged()
		sh.p.Release(size)
		if sh.opts[optVerbose] && !sh.origin.prompt && parser.Consumed() != "" {
			sh.stderr(strings.TrimSuffix(parser.Consumed(), "\n") + "\n")
		}
		if err == io.EOF { //nolint:errorlint // the parser returns io.EOF itself
			break
		}
		if syntaxErr, ok := errors.AsType[*syntax.Error](err); ok {
			sh.syntaxError(t.label, syntaxErr, t.columns)
			if syntaxErr.InArray && !sh.opts[optNoExec] { // bash drops just this line
				sh.setStatus(1)
				ranSome = true
				continue
			}
			if sh.setStatus(2); t.outermost && sh.origin.interactive && t.more != nil {
				continue
			}
			return false
		}
		if list == nil || len(list.Items) == 0 || sh.opts[optNoExec] && !sh.origin.interactive {
			continue
		}
		if t.replaces && parser.Exhausted() {
			sh.tail, sh.replaceable = lastCommand(list), true
		}
		ranSome = true
		line := &commandLine{list: list, treeSize: size, density: 3 * size / max(len(parser.Consumed()), 1)}
		if !t.outermost {
			line.source = t.source
		}
		if key != nil && len(parser.Consumed()) == len(t.source) {
			line.key, sh.recent[statusOf(t.outermost)] = *key, line
		}
		sh.runLine(line, t.outermost)
		if t.outermost && sh.opts[optOneCmd] && !sh.origin.command {
			sh.flow = flowExit
		}
	}
	if !ranSome && !sh.origin.interactive {
		sh.status = 0
	}
	return true
}

// commandLine is one parsed line of commands, compiled when it first runs.
type commandLine struct {
	key      sourceKey
	list     *syntax.List
	treeSize int
	density  int    // see compiler.density
	source   string // see compiler.source
	code     command
	nesting  int
}

func (line *commandLine) size() int { return 3*line.treeSize + len(line.source) }

// sourceKey is all that decides how a text parses, when no alias can.
type sourceKey struct {
	source                   string
	line                     int
	extglob, posix, extquote bool
}

// recall returns the code of a short text that has just run, as a trap or an
// eval in a loop has. Otherwise it returns the key to keep it under, if it may be kept.
func (sh *Shell) recall(t *text) (*sourceKey, *commandLine) {
	const maxLength = 128
	if t.more != nil || len(t.source) > maxLength || len(sh.aliases.value) > 0 || sh.opts[optVerbose] || sh.opts[optNoExec] {
		return nil, nil
	}
	key := sourceKey{t.source, t.line, sh.opts[optExtGlob], sh.opts[optPosix], sh.opts[optExtQuote]}
	if recent := sh.recent[statusOf(t.outermost)]; recent != nil && recent.key == key {
		return nil, recent
	}
	return new(key), nil
}

func (sh *Shell) runLine(line *commandLine, outermost bool) {
	outer := sh.code
	sh.code = line
	caught := sh.try(line.run)
	if sh.code = outer; caught == nil {
		return
	}
	if !outermost && (caught.fatal || sh.subshells > 0) {
		panic(jump{fatal: caught.fatal})
	}
	if caught.fatal && !sh.origin.interactive {
		sh.flow = flowExit
	}
}

func (line *commandLine) run(sh *Shell) {
	transient := sh.transient
	sh.alloc(3 * line.treeSize) // closures take about twice what the tree does
	if line.code == nil {
		c := compiler{sh: sh, source: line.source, density: line.density}
		line.code = c.list(line.list)
		line.nesting = c.deepest
	}
	cost := sh.descend(line.nesting)
	line.code(sh)
	sh.p.Stack -= cost
	sh.transient = transient
}

func (sh *Shell) alias(name string) (string, bool) {
	value, ok := sh.aliases.value[name]
	return value, ok
}

// evaluate runs code from within a command: eval, source or a trap.
func (sh *Shell) evaluate(t text) bool {
	sh.evaluations++
	sh.p.Within(budget.SourceDepth, sh.evaluations)
	line, caller := sh.line, sh.caller
	sh.caller = ""
	ok := sh.interpret(t)
	sh.line, sh.caller = line, caller
	sh.evaluations--
	return ok
}

func builtinEval(sh *Shell, args []string) int {
	args, ok := sh.noFlags(args)
	if !ok {
		return 2
	}
	if !sh.evaluate(text{source: sh.join(args, false), line: sh.line, label: "eval"}) {
		return sh.specialFailure(2)
	}
	return sh.status
}

// specialFailure is the status of a special builtin's error, which ends a POSIX shell.
func (sh *Shell) specialFailure(status int) int {
	if sh.opts[optPosix] && !sh.origin.interactive && sh.tested == 0 && !sh.shielded {
		sh.flow = flowExit
	}
	return status
}

func builtinSource(sh *Shell, args []string) int {
	args, ok := sh.noFlags(args)
	if !ok {
		return 2
	}
	if len(args) == 0 {
		sh.failf("filename argument required")
		return sh.usage()
	}
	path := args[0]
	if !strings.Contains(path, "/") && sh.opts[optSourcePath] {
		for candidate := range candidates(sh.value(symPath), path) {
			sh.p.Check()
			if info, err := sh.p.Stat(candidate); err == nil && !info.IsDir() {
				path = candidate
				break
			}
		}
	}
	if info, err := sh.p.Stat(path); err == nil && info.IsDir() {
		return sh.failf("%s: is a directory", path)
	}
	source, err := sh.readScript(path)
	if err != nil {
		sh.warnf("%s: %v", path, err)
		return sh.specialFailure(1)
	}
	given, outer := args[1:], sh.origin
	sh.frames = append(sh.frames, frame{name: "source", source: path, line: sh.line, ownParams: len(given) > 0, outerParams: sh.params})
	if len(given) > 0 {
		sh.params = given
	}
	sh.hideTraps(false, false)
	sh.origin.prompt, sh.origin.crlf = false, hasCRLF(source)
	sh.evaluate(text{source: source, line: 1})
	sh.origin = outer
	// Outside a function, a file that sets the parameters has the last word.
	if n := len(sh.params); len(given) > 0 && sh.localScope() == 0 && (n == 0 || &sh.params[n-1] != &given[len(given)-1]) {
		sh.frames[len(sh.frames)-1].ownParams = false
	}
	sh.popFrame()
	sh.returned()
	return sh.status
}

// readScript returns a file's text, counted against the current command.
func (sh *Shell) readScript(path string) (string, error) {
	f, err := sh.p.OpenFile(path, 0, 0)
	if err != nil {
		return "", err
	}
	defer f.Close()
	var data []byte
	for {
		data = sh.grow(data, 2048)
		n, err := f.Read(sh.p, data[len(data):cap(data)])
		data = data[:len(data)+n]
		sh.p.Within(budget.ScriptSize, len(data))
		if err == io.EOF { //nolint:errorlint // readers return io.EOF itself
			return tool.String(data), nil
		} else if err != nil {
			sh.p.Check()
			return "", err
		}
	}
}

// hasCRLF reports whether every line of a script ends in CRLF.
func hasCRLF(source string) bool {
	first := strings.IndexByte(source, '\n')
	return first > 0 && source[first-1] == '\r' && strings.Count(source, "\n") == strings.Count(source, "\r\n")
}

// linesOf returns a source of lines that never reads ahead, so that the
// script's commands can read the rest of f.
func (sh *Shell) linesOf(f *proc.File) func(bool) (string, bool) {
	return func(bool) (string, bool) {
		transient := sh.transient
		line, err := sh.readUntil(f, nil, proc.ReadMode{Delimited: true, Delimiter: '\n'}, -1)
		if sh.transient = transient; !sh.origin.crlf {
			sh.origin.crlf = hasCRLF(tool.String(line))
		}
		return tool.String(line), err == nil || len(line) > 0
	}
}
