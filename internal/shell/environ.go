package shell

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/syntax"
)

// environ is the shell's exported variables, read in place by the programs that it waits for.
type environ Shell

// exported returns what a child sees of a name. A local that is not set lets an outer export through.
func (sh *Shell) exported(v *variable) (string, bool) {
	if v != nil && v.sym.name == "_" {
		return sh.program, sh.program != ""
	}
	for ; v != nil; v = v.outer {
		if v.is(attrExport) && v.holds != holdsArray {
			if v.is(attrDynamic) && v.sym.name != "RANDOM" {
				v = sh.current(v)
			}
			if value, ok := v.scalar(); ok && sh.replaced && v.sym == symLevel && v.scope == 0 {
				level, _ := strconv.Atoi(value) // anything else counts as 0
				return strconv.Itoa(max(level-1, 0)), true
			} else if ok {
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

// bucket returns where bash's hash tables put a variable, which orders the environment.
func (v *variable) bucket() int {
	const localBuckets = 4
	switch {
	case v.sym.name == "_":
		return buckets(0)
	case v.scope > 0:
		return int(bashHash(v.sym.name) % localBuckets)
	}
	return int(bashHash(v.sym.name)) & (buckets(0) - 1)
}

const functionPrefix, functionSuffix = "BASH_FUNC_", "%%"

func (e *environ) All() []string {
	sh := (*Shell)(e)
	list := slices.Clone(sh.foreignEnv)
	vars := sh.variables(func(v *variable) bool { return v.is(attrExport) || v.outer != nil || v.sym.name == "_" })
	slices.SortStableFunc(vars, func(a, b *variable) int { return cmp.Or(int(b.scope-a.scope), a.bucket()-b.bucket()) })
	for _, v := range vars {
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
		if name == "_" {
			sh.lastArg = value
		}
		if name == "SHELLOPTS" || name == "BASHOPTS" {
			for option := range strings.SplitSeq(value, ":") {
				if o, ok := findOption(optionGroup{0, numOptions}, option); ok {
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
	def := parseFunction(&sh.p.Account, name, name+" "+value, 0)
	if def != nil {
		sh.define(name, &function{body: &functionBody{def: def}, def: def, source: "environment", attrs: attrExport})
	}
	return def != nil
}

// parseFunction returns the definition of name that text starts with, or nil.
func parseFunction(account *budget.Account, name, text string, line int) *syntax.FuncDef {
	parser := syntax.NewParser(account, text, line)
	parser.Extglob = true
	list, err := parser.Next()
	account.Release(parser.Charged())
	if err != nil || list == nil || len(list.Items) != 1 || len(list.Items[0].Pipelines[0].Stages) != 1 {
		return nil
	}
	if def, ok := list.Items[0].Pipelines[0].Stages[0].Cmd.(*syntax.FuncDef); ok && def.Name.Raw == name {
		return def
	}
	return nil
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
	if old, ok := sh.get(symOldPWD); ok {
		if info, err := sh.p.Stat(old); err != nil || !info.IsDir() {
			sh.edit(symOldPWD).holds = holdsNothing
		}
	}
	level, _ := strconv.Atoi(sh.value(symLevel)) // anything else counts as 0
	if level = max(level+1, 0); level >= 1000 {
		level = 1
	}
	sh.importEnv([]string{"PWD=" + sh.pwd, "SHLVL=" + strconv.Itoa(level)}, 0)
}
