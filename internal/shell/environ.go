package shell

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/syntax"
)

// environ is the shell's exported variables, read in place by the programs that it waits for.
type environ Shell

// exported returns what a child sees of a name. A local that is not set lets an outer export through.
func (sh *Shell) exported(v *variable) (string, bool) {
	for ; v != nil; v = v.outer {
		if v.is(attrExport) && v.holds != holdsArray {
			if v.is(attrDynamic) && v.sym.name != "RANDOM" {
				v = sh.current(v)
			}
			if value, ok := v.scalar(); ok {
				return value, true
			}
		}
	}
	return "", false
}

func (e *environ) Lookup(name string) (string, bool) {
	sh := (*Shell)(e)
	if sym := sh.symbols.find(name); sym != nil {
		return sh.exported(sh.peek(sym))
	}
	return proc.EnvList(sh.foreignEnv).Lookup(name)
}

const functionPrefix, functionSuffix = "BASH_FUNC_", "%%"

func (e *environ) All() []string {
	sh := (*Shell)(e)
	list := slices.Clone(sh.foreignEnv)
	for _, v := range sh.variables(func(v *variable) bool { return v.is(attrExport) || v.outer != nil }) {
		if value, ok := sh.exported(v); ok {
			list = append(list, v.sym.name+"="+value)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(sh.functions.value)) {
		if f := sh.functions.value[name]; f.attrs&attrExport != 0 {
			text := strings.TrimPrefix(syntax.PrintFunction(name, f.def.Body), name+" ")
			text = strings.Replace(text, "() \n{ \n    ", "() {  ", 1) // real bash imports only this form
			list = append(list, functionPrefix+name+functionSuffix+"="+text)
		}
	}
	return list
}

// importEnv makes exported variables and functions of NAME=VALUE strings, in the given scope.
func (sh *Shell) importEnv(env []string, scope int) {
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		if !syntax.IsName(name) {
			if !sh.importFunction(name, value) {
				sh.alloc(len(pair))
				sh.foreignEnv = append(slices.Clip(sh.foreignEnv), pair)
			}
			continue
		}
		sym := sh.intern(name)
		if name == "SHELLOPTS" {
			for option := range strings.SplitSeq(value, ":") {
				if o, ok := findOption(setOptions, option); ok {
					sh.setOption(o, true)
				}
			}
			sh.edit(sym).attrs |= attrExport
		}
		if old := sh.peek(sym); old.is(attrDynamic|attrReadonly) && name != "HOSTNAME" || sym == symIFS || sym == symOptInd {
			continue
		}
		v := sh.bind(sym, scope)
		sh.heap.Alloc(len(value))
		v.attrs = v.attrs&attrWatched | attrExport
		if v.holds, v.text = holdsText, value; v.is(attrWatched) {
			sh.noteChange(sym)
		}
	}
}

// importFunction defines an exported function, if the value is a definition and nothing more.
func (sh *Shell) importFunction(entry, value string) bool {
	name, ok := strings.CutPrefix(entry, functionPrefix)
	name, suffixed := strings.CutSuffix(name, functionSuffix)
	if !ok || !suffixed || !strings.HasPrefix(value, "() ") {
		return false
	}
	parser := syntax.NewParser(&sh.p.Account, name+" "+value, 0)
	parser.Extglob = true
	list, err := parser.Next()
	sh.p.Release(parser.Charged())
	if err != nil || len(list.Items) != 1 || len(list.Items[0].Pipelines[0].Stages) != 1 {
		return false
	}
	def, ok := list.Items[0].Pipelines[0].Stages[0].Cmd.(*syntax.FuncDef)
	if ok && def.Name.Raw == name {
		sh.define(name, &function{body: &functionBody{def: def}, def: def, source: "environment", attrs: attrExport})
	}
	return ok
}

// startUp gives a new shell its environment and directory.
func (sh *Shell) startUp(env []string) {
	sh.importEnv(env, 0)
	sh.epoch, sh.pwd = sh.p.Sys.Now(), sh.p.Dir
	if pwd := sh.value(symPWD); pwd != sh.pwd && strings.HasPrefix(pwd, "/") {
		if real, _ := sh.p.Realpath(pwd); real == sh.p.Dir {
			sh.pwd = pwd
		}
	}
	level, _ := strconv.Atoi(sh.value(symLevel)) // anything else counts as 0
	sh.importEnv([]string{"PWD=" + sh.pwd, "SHLVL=" + strconv.Itoa(level+1)}, 0)
}
