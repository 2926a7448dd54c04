package shell

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/syntax"
)

// pristine is the variables that every shell starts with. All shells share it.
var pristine = sync.OnceValue(func() *Shell {
	sh := &Shell{gen: newGeneration()}
	sh.symbols = &symbolTable{byName: map[string]*symbol{}}
	for _, sym := range []*symbol{
		symHome, symPath, symPWD, symOldPWD, symLang, symLocale, symCharType, symLevel, symIFS, symReply,
		symOptInd, symOptArg, symRematch, symGlobIgnore, symFuncNest, symPosixlyTrue, symTimeout,
	} {
		sh.symbols.byName[sym.name] = sym
		sh.symbols.next++
	}
	for _, pair := range []string{
		"IFS= \t\n", "OPTIND=1", "OPTERR=1", "PS4=+ ", "BASH=/usr/bin/bash", "SHELL=/bin/bash", "TERM=dumb",
		"BASH_VERSION=5.2.15(1)-release", "HOSTTYPE=x86_64", "OSTYPE=linux-gnu", "MACHTYPE=x86_64-pc-linux-gnu",
		"COMP_WORDBREAKS= \t\n\"'@><=;|&(:", "PATH=/usr/local/bin:/usr/local/sbin:/usr/bin:/usr/sbin:/bin:/sbin:.",
	} {
		name, value, _ := strings.Cut(pair, "=")
		v := sh.edit(sh.intern(name))
		v.holds, v.text = holdsText, value
	}
	sh.edit(symOptInd).attrs |= attrInteger
	sh.edit(symOldPWD).attrs |= attrExport
	for _, group := range []struct {
		attrs attribute
		names string
	}{
		{0, "_ LINENO EPOCHSECONDS EPOCHREALTIME BASH_SUBSHELL BASH_COMMAND BASH_ARGV0 BASH_EXECUTION_STRING HOSTNAME"},
		{attrInteger, "RANDOM SRANDOM SECONDS BASHPID HISTCMD"},
		{attrInteger | attrReadonly, "UID EUID PPID"},
		{attrReadonly, "SHELLOPTS BASHOPTS"},
		{attrIndexed, "PIPESTATUS FUNCNAME BASH_SOURCE BASH_LINENO BASH_ARGC BASH_ARGV DIRSTACK GROUPS"},
		{attrIndexed | attrReadonly, "BASH_VERSINFO"},
		{attrAssoc, "BASH_ALIASES BASH_CMDS"},
	} {
		for name := range strings.FieldsSeq(group.names) {
			sh.edit(sh.intern(name)).attrs = attrDynamic | group.attrs
		}
	}
	sh.intern("USER")
	sh.intern("TZ")
	return sh
})

// current returns v with its value of the moment.
func (sh *Shell) current(v *variable) *variable {
	if !v.is(attrDynamic) {
		return v
	}
	now := &variable{sym: v.sym, attrs: v.attrs &^ attrDynamic, holds: holdsArray}
	switch {
	case v.is(attrAssoc):
		now.table = &assoc{}
		if v.sym.name == "BASH_ALIASES" {
			for name, text := range sh.aliases.value {
				now.table.set(name, text)
			}
			break
		}
		for name, entry := range sh.hashed.value {
			now.table.set(name, entry.path)
		}
	case v.is(attrIndexed):
		values := sh.dynamicList(v.sym.name)
		now.list = &indexed{dense: values, count: len(values), end: int64(len(values))}
		if len(values) == 0 && v.sym.name == "FUNCNAME" {
			now.holds = holdsNothing
		}
	case v.sym.name == "BASH_EXECUTION_STRING" && !sh.origin.command:
		now.holds = holdsNothing
	default:
		now.holds, now.text = holdsText, sh.dynamicText(v.sym.name)
	}
	return now
}

func (sh *Shell) dynamicText(name string) string {
	sys := sh.p.Sys
	switch name {
	case "_":
		return sh.lastArg
	case "LINENO":
		return strconv.Itoa(sh.line)
	case "RANDOM":
		return strconv.Itoa(sh.nextRandom())
	case "SRANDOM":
		return strconv.FormatUint(uint64(rand.Uint32()), 10)
	case "SECONDS":
		return strconv.FormatInt(int64(sys.Now().Sub(sh.epoch)/time.Second), 10)
	case "EPOCHSECONDS":
		return strconv.FormatInt(sys.Now().Unix(), 10)
	case "EPOCHREALTIME":
		now := sys.Now()
		return fmt.Sprintf("%d.%06d", now.Unix(), now.Nanosecond()/1000)
	case "BASHPID":
		return strconv.Itoa(sh.p.PID)
	case "PPID":
		return strconv.Itoa(max(sh.origin.parent, 1))
	case "UID", "EUID":
		return strconv.Itoa(sys.UID)
	case "HOSTNAME":
		return sys.Hostname
	case "BASH_SUBSHELL":
		return strconv.Itoa(sh.subshells)
	case "BASH_ARGV0":
		return sh.name
	case "BASH_EXECUTION_STRING":
		return sh.script
	case "BASH_COMMAND":
		if sh.stmt != nil {
			return commandText(sh.stmt)
		}
		return ""
	case "SHELLOPTS":
		return sh.opts.enabled(setOptions)
	case "BASHOPTS":
		return sh.opts.enabled(shoptOptions)
	}
	return "0"
}

// commandText is a command as traps see it: only the head of a loop or case.
func commandText(stmt *syntax.Stmt) string {
	text := syntax.PrintStmt(stmt)
	switch stmt.Cmd.(type) {
	case *syntax.For, *syntax.Case:
		text, _, _ = strings.Cut(text, "\n")
		return strings.TrimSuffix(text, ";")
	}
	return text
}

func (sh *Shell) dynamicList(name string) (values []string) {
	switch name {
	case "PIPESTATUS":
		if sh.pipeStatus == nil {
			return []string{strconv.Itoa(sh.lastStatus)}
		}
		for _, status := range sh.pipeStatus {
			values = append(values, strconv.Itoa(status))
		}
	case "DIRSTACK":
		return append([]string{sh.pwd}, sh.dirs...)
	case "GROUPS":
		return []string{strconv.Itoa(sh.p.Sys.GID)}
	case "BASH_VERSINFO":
		return []string{"5", "2", "15", "1", "release", "x86_64-pc-linux-gnu"}
	default:
		return sh.callStack(name)
	}
	return values
}

func (sh *Shell) callStack(name string) (values []string) {
	if name == "FUNCNAME" && sh.localScope() == 0 || strings.HasPrefix(name, "BASH_ARG") && !sh.opts[optExtDebug] {
		return nil
	}
	params := sh.params
	for _, f := range slices.Backward(sh.frames) {
		switch name {
		case "FUNCNAME":
			values = append(values, f.name)
		case "BASH_SOURCE":
			values = append(values, f.source)
		case "BASH_LINENO":
			values = append(values, strconv.Itoa(f.line))
		case "BASH_ARGC":
			values = append(values, strconv.Itoa(len(params)))
		case "BASH_ARGV":
			for _, param := range slices.Backward(params) {
				values = append(values, param)
			}
		}
		if f.ownParams {
			params = f.outerParams
		}
	}
	return values
}

// setDynamic takes an assignment to a computed variable. Most ignore it.
func (sh *Shell) setDynamic(v *variable, at position, value string) {
	n, _ := strconv.ParseInt(value, 10, 64) // the integer attribute made it a number
	switch v.sym.name {
	case "RANDOM":
		sh.random = seeded | uint32(n)&^seeded
	case "SECONDS":
		sh.epoch = sh.p.Sys.Now().Add(-time.Duration(n) * time.Second)
	case "BASH_ARGV0":
		sh.name = value
	case "DIRSTACK":
		if at.index > 0 && at.index <= int64(len(sh.dirs)) {
			sh.heap.Alloc(stringsSize(sh.dirs) + len(value))
			sh.dirs = slices.Clone(sh.dirs)
			sh.dirs[at.index-1] = value
		}
	case "BASH_ALIASES":
		editMap(sh, &sh.aliases)[at.key] = value
	case "BASH_CMDS":
		editMap(sh, &sh.hashed)[at.key] = hashEntry{path: value}
	case "HOSTNAME":
		v.attrs &^= attrDynamic
		v.holds, v.text = holdsText, value
	}
}

// seeded marks Shell.random as in use; a subshell clears it to get its own sequence.
const seeded = 1 << 31

// nextRandom is bash's generator, so that RANDOM=n gives bash's sequence.
func (sh *Shell) nextRandom() int {
	if sh.random == 0 {
		sh.random = rand.Uint32()
	}
	fold := func(x uint64) uint64 { return (x>>16 ^ x) & 0x7fff }
	x := uint64(sh.random &^ seeded)
	if x == 0 {
		x = 123459876
	}
	x = x * 16807 % 0x7fffffff
	sh.random = seeded | uint32(x)
	return int(fold(x))
}

// noteChange reacts to a change of a watched variable.
func (sh *Shell) noteChange(sym *symbol) {
	value, set := sh.peek(sym).scalar()
	switch sym {
	case symOptInd:
		sh.optionChar = 0
	case symPath:
		sh.hashed = cow[map[string]hashEntry]{}
	case symGlobIgnore:
		sh.opts[optDotGlob] = value != "" || set && sh.opts[optDotGlob]
	case symPosixlyTrue:
		sh.opts[optPosix] = set
	}
}

// utf8 reports whether the shell's locale makes characters of UTF-8.
func (sh *Shell) utf8() bool {
	for _, sym := range [...]*symbol{symLocale, symCharType, symLang} {
		if locale, _ := sh.peek(sym).scalar(); locale == "C" || locale == "POSIX" {
			return false
		} else if locale == "C.UTF-8" || locale != "" && proc.IsUTF8Locale(locale) {
			return true
		}
	}
	return false
}
