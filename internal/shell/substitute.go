package shell

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/syntax"
	"github.com/whelk-sh/whelk/internal/tool"
)

func (c *compiler) commandSubstitution(node *syntax.CmdSubst) func(*Shell) string {
	if node.Err != nil && node.Source == "" {
		return func(sh *Shell) string {
			sh.syntaxError("command substitution", node.Err, false)
			sh.status, sh.substituted = 2, true
			return ""
		}
	}
	document := c.document
	c.document = nil
	defer func() { c.document = document }()
	tail := lastCommand(node.Body)
	var body command
	readsFile := isFileRead(node.Body, tail)
	if readsFile {
		body = c.fileRead(tail)
	} else {
		body = c.list(node.Body)
	}
	// The tree serves unless aliases or a late syntax error make it matter when each line is read.
	stale := node.Err != nil || len(node.Body.Items) > 1 && strings.Contains(node.Source, "alias ")
	return func(sh *Shell) string {
		if stale || sh.opts[optExpandAliases] && len(sh.aliases.value) > 0 && node.Source != "" && !readsFile {
			return sh.capture(func(sh *Shell) {
				sh.interpret(text{source: node.Source, line: node.Line, label: "command substitution"})
			}, nil)
		}
		return sh.capture(body, tail)
	}
}

// isFileRead recognises $(<file).
func isFileRead(list *syntax.List, stmt *syntax.Stmt) bool {
	if stmt == nil || len(list.Items) != 1 || len(stmt.Redirs) != 1 {
		return false
	}
	cmd, r := stmt.Cmd.(*syntax.Simple), stmt.Redirs[0]
	return len(cmd.Words)+len(cmd.Assigns) == 0 && r.Op == "<" && r.FD <= 0 && r.Var == ""
}

func (c *compiler) fileRead(stmt *syntax.Stmt) command {
	redirects := c.redirects(stmt.Redirs)
	return func(sh *Shell) {
		if sh.status = 1; !sh.redirect(redirects) {
			return
		}
		for buffer := make([]byte, 512); ; {
			n, err := sh.p.FD(0).Read(sh.p, buffer)
			if sh.write(buffer[:n]) != 0 || err != nil {
				sh.status = statusOf(err != nil) // bash takes any error for the end
				return
			}
			if n == len(buffer) && n < tool.BlockSize {
				buffer = make([]byte, tool.BlockSize)
			}
		}
	}
}

// capture runs body in a subshell and returns its output without the final newlines.
func (sh *Shell) capture(body command, tail *syntax.Stmt) string {
	sh.p.Within(budget.SubstitutionDepth, sh.substitutions+1)
	p := sh.p.Fork()
	captured, file := sh.p.Capture()
	p.SetFD(1, file)
	child := sh.subshell(p)
	child.tail, child.replaceable = tail, true
	child.substitutions++
	child.opts[optErrExit] = sh.opts[optErrExit] && sh.opts[optInheritErrExit]
	status := child.run(body)
	output := captured.Take()
	sh.reap(child)
	sh.p.Check()
	sh.status, sh.substituted = status, true

	sh.alloc(cap(output))
	if bytes.IndexByte(output, 0) >= 0 {
		sh.warnf("warning: command substitution: ignored null byte in input")
		output = dropNULs(output)
	}
	text := bytes.TrimRight(output, "\n")
	if cap(output) > 2*len(text)+64 {
		return string(text)
	}
	return tool.String(text)
}

func dropNULs(b []byte) []byte {
	kept := b[:0]
	for _, c := range b {
		if c != 0 {
			kept = append(kept, c)
		}
	}
	return kept
}

func (c *compiler) processSubstitution(node *syntax.ProcSubst) func(*Shell) string {
	body, tail := c.list(node.Body), lastCommand(node.Body)
	c.substitutes = true
	return func(sh *Shell) string {
		p := sh.detach()
		ours, theirs := p.Pipe()
		fd := 1
		if node.Output {
			ours, theirs, fd = theirs, ours, 0
		}
		p.SetFD(fd, theirs)
		sh.spawn(p, body, tail).hidden = true
		fd = sh.highFD()
		sh.replaceFD(fd, ours)
		sh.saved[len(sh.saved)-1].fleeting = true
		return "/dev/fd/" + strconv.Itoa(fd)
	}
}

// highFD returns a free descriptor that scripts are unlikely to name.
func (sh *Shell) highFD() int {
	for fd := min(63, sh.rt.maxFDs-1); fd >= 10; fd-- {
		if sh.p.FD(fd) == nil {
			return fd
		}
	}
	return sh.p.FreeFD(10)
}
