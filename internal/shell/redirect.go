package shell

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/syntax"
	"github.com/whelk-sh/whelk/vfs"
)

type redirect struct {
	op       string
	fd       int
	variable string // the name in {name}>file
	target   *word
}

func (c *compiler) redirects(list []*syntax.Redirect) (out []*redirect) {
	for _, r := range list {
		compiled := &redirect{op: r.Op, fd: r.FD, variable: r.Var}
		switch r.Op {
		case "<<", "<<-":
			outer := c.document
			c.document = r.Body
			compiled.target = c.quotedWord(r.Body)
			c.document = outer
		case "<<<":
			compiled.target = c.word(r.Word, tildeInValue)
		default:
			compiled.target = c.commandWord(r.Word)
		}
		if r.FD < 0 {
			if compiled.fd = 1; r.Op[0] == '<' {
				compiled.fd = 0
			}
		}
		out = append(out, compiled)
	}
	return out
}

func (r *redirect) hasEffects() bool {
	return r.variable != "" || slices.ContainsFunc(r.target.parts, part.hasEffects)
}

// savedFD is what a descriptor was before a redirection.
type savedFD struct {
	fd   int
	file *proc.File
	// fleeting marks a process substitution, which even exec does not keep.
	fleeting bool
}

// replaceFD redirects a descriptor until restoreFDs. It takes over the reference f.
func (sh *Shell) replaceFD(fd int, f *proc.File) {
	old := sh.p.SwapFD(fd, f)
	sh.saved = append(sh.saved, savedFD{fd: fd, file: old})
}

func (sh *Shell) restoreFDs(height int) {
	for len(sh.saved) > height {
		last := &sh.saved[len(sh.saved)-1]
		sh.p.SetFD(last.fd, last.file)
		last.file, sh.saved = nil, sh.saved[:len(sh.saved)-1]
	}
}

// keepFDs makes the redirections above height permanent.
func (sh *Shell) keepFDs(height int) {
	kept := slices.DeleteFunc(sh.saved[height:], func(s savedFD) bool {
		if !s.fleeting {
			s.file.Close()
		}
		return !s.fleeting
	})
	sh.saved = sh.saved[:height+len(kept)]
}

// redirect applies redirections in order, and reports false after a message if one fails.
func (sh *Shell) redirect(list []*redirect) bool {
	for _, r := range list {
		if !r.apply(sh) {
			return false
		}
	}
	return true
}

func (r *redirect) apply(sh *Shell) bool {
	if strings.HasPrefix(r.op, "<<") {
		text := r.target.text(sh)
		if r.op == "<<<" {
			sh.allocString(len(text) + 1)
			text += "\n"
		}
		return r.install(sh, sh.p.OpenText(text))
	}
	target, ok := r.expand(sh)
	if !ok {
		return r.ambiguous(sh)
	}
	op := r.op
	if op == "<&" || op == ">&" {
		number, move := strings.CutSuffix(target, "-")
		if isDigits(number) || target == "-" {
			return r.duplicate(sh, number, move)
		}
		if op == "<&" || r.fd != 1 || r.variable != "" {
			sh.warnf("%s: ambiguous redirect", target)
			return false
		}
		op = "&>"
	}
	f, err := sh.openFor(op, target)
	if err != nil {
		sh.p.Check()
		sh.warnf("%s: %v", target, err)
		return false
	}
	if op[0] == '&' {
		sh.replaceFD(2, f.Dup())
	}
	return r.install(sh, f)
}

func (r *redirect) expand(sh *Shell) (string, bool) {
	base := len(sh.args)
	defer sh.popArgs(base)
	if sh.opts[optPosix] && !r.target.single { // POSIX neither splits nor globs it
		return r.target.text(sh), true
	}
	r.target.expand(sh)
	if len(sh.args) != base+1 {
		return "", false
	}
	return sh.args[base], true
}

func (r *redirect) ambiguous(sh *Shell) bool {
	name := r.target.raw
	if r.target.constant == "-" {
		name = r.variable
	}
	sh.warnf("%s: ambiguous redirect", name)
	return false
}

var errClobber = errors.New("cannot overwrite existing file")

func (sh *Shell) openFor(op, path string) (*proc.File, error) {
	if strings.HasPrefix(path, "/dev/tcp/") || strings.HasPrefix(path, "/dev/udp/") {
		sh.p.Sys.NoteUnsupported("redirection to " + path[:len("/dev/tcp")])
		return nil, vfs.ENOTSUP
	}
	flag := vfs.WriteOnly | vfs.Create | vfs.Truncate
	switch op {
	case "<":
		flag = vfs.ReadOnly
	case "<>":
		flag = vfs.ReadWrite | vfs.Create
	case ">>", "&>>":
		flag = vfs.WriteOnly | vfs.Create | vfs.Append
	case ">", "&>":
		if sh.opts[optNoClobber] {
			info, err := sh.p.Stat(path)
			if _, linkErr := sh.p.Lstat(path); err == nil && info.Mode.IsRegular() || err != nil && linkErr == nil {
				return nil, errClobber
			}
		}
	}
	return sh.p.OpenFile(path, flag, 0o666)
}

// duplicate is n>&m, n>&m- and, with no number, n>&-.
func (r *redirect) duplicate(sh *Shell, number string, move bool) bool {
	if number == "" && r.variable != "" {
		ref, _ := sh.parseReference(r.variable)
		value, _ := sh.fetch(ref)
		fd, err := strconv.Atoi(value)
		if err != nil || fd < 0 {
			return r.ambiguous(sh)
		}
		sh.replaceFD(fd, nil)
		return true
	}
	if number == "" {
		sh.replaceFD(r.fd, nil)
		return true
	}
	from, err := strconv.Atoi(number)
	if from == r.fd && r.variable == "" {
		return true
	}
	if err != nil || sh.p.FD(from) == nil {
		sh.warnf("%s: %v", strings.TrimSuffix(r.target.raw, "-"), vfs.EBADF)
		return false
	}
	wasOpen := sh.p.FD(r.fd) != nil
	if !r.install(sh, sh.p.FD(from).Dup()) {
		return false
	}
	if move && wasOpen { // only then does bash undo the move
		sh.replaceFD(from, nil)
	} else if move {
		sh.p.SetFD(from, nil)
	}
	return true
}

// install puts f behind the redirection's descriptor, or a new one that its variable names.
func (r *redirect) install(sh *Shell, f *proc.File) bool {
	if r.variable == "" {
		if r.fd >= sh.fdLimit() {
			f.Close()
			sh.warnf("%d: %v", r.fd, vfs.EBADF)
			return false
		}
		sh.replaceFD(r.fd, f)
		return true
	}
	fd, height := sh.p.FreeFD(10), len(sh.saved)
	if limit := sh.fdLimit(); fd >= limit && limit < sh.rt.maxFDs {
		f.Close()
		sh.warnf("redirection error: cannot duplicate fd: %v", vfs.EMFILE)
		return false
	}
	sh.replaceFD(fd, f)
	if ref, ok := sh.parseReference(r.variable); !ok || !sh.assign(ref, strconv.Itoa(fd), false) {
		sh.warnf("%s: cannot assign fd to variable", r.variable)
		return false
	}
	if !sh.opts[optVarRedirClose] {
		sh.keepFDs(height)
	}
	return true
}

func isDigits(s string) bool {
	for i := range len(s) {
		if s[i] < '0' || s[i] > '9' {
			return false
		}
	}
	return s != ""
}
