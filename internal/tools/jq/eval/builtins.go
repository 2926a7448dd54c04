package eval

import (
	"slices"
	"strconv"

	"github.com/whelk-sh/whelk/internal/tools/jq/syntax"
)

// native is a builtin with one output for each choice of its arguments' values.
type native func(m *Machine, in Value, args []Value) (Value, error)

// builtin is a row of the table. It has one of function and filter. A name
// that starts with an underscore is not listed.
type builtin struct {
	name        string
	least, most int // arguments
	function    native
	filter      func(args []expr) expr
	direct      bool // the function allocates nothing
}

var natives = [...]builtin{
	{name: "length", function: length, direct: true},
	{name: "type", function: typeOf, direct: true},
	{name: "not", function: not, direct: true},
	{name: "keys", function: keysSorted},
	{name: "keys_unsorted", function: keysUnsorted},
	{name: "has", least: 1, most: 1, function: has, direct: true},
	{name: "contains", least: 1, most: 1, function: contains, direct: true},
	{name: "add", most: 1, filter: sum},
	{name: "reverse", function: reverse},
	{name: "flatten", most: 1, function: flatten},
	{name: "to_entries", function: toEntries},
	{name: "from_entries", function: fromEntries},
	{name: "indices", least: 1, most: 1, function: indices},
	{name: "map_values", least: 1, most: 1, filter: mapValues},
	{name: "_negate", function: negate},

	{name: "empty", filter: func([]expr) expr { return expr{run: empty} }},
	{name: "recurse", filter: func([]expr) expr { return expr{run: everything} }},
	{name: "error", function: raise},
	{name: "first", least: 1, most: 1, filter: firstOutput},
	{name: "last", least: 1, most: 1, filter: lastOutput},
	{name: "limit", least: 2, most: 2, filter: limit},
	{name: "skip", least: 2, most: 2, filter: skip},
	{name: "range", least: 1, most: 3, filter: rangeOf},

	{name: "path", least: 1, most: 1, filter: pathOf},
	{name: "getpath", least: 1, most: 1, function: getpath},
	{name: "setpath", least: 2, most: 2, function: setpath},
	{name: "delpaths", least: 1, most: 1, function: delpaths},

	{name: "sort", function: sortValues},
	{name: "unique", function: unique},
	{name: "min", function: minimum},
	{name: "max", function: maximum},
	{name: "sort_by", least: 1, most: 1, filter: sortBy},
	{name: "group_by", least: 1, most: 1, filter: groupBy},
	{name: "unique_by", least: 1, most: 1, filter: uniqueBy},
	{name: "min_by", least: 1, most: 1, filter: minBy},
	{name: "max_by", least: 1, most: 1, filter: maxBy},
	{name: "bsearch", least: 1, most: 1, function: bsearch},

	{name: "tostring", function: toString},
	{name: "_text", function: toString},
	{name: "tojson", function: toJSON},
	{name: "fromjson", function: fromJSON},
	{name: "tonumber", function: toNumber},
	{name: "toboolean", function: toBoolean},
	{name: "utf8bytelength", function: byteLength},
	{name: "startswith", least: 1, most: 1, function: startsWith, direct: true},
	{name: "endswith", least: 1, most: 1, function: endsWith, direct: true},
	{name: "ltrimstr", least: 1, most: 1, function: trimPrefix},
	{name: "rtrimstr", least: 1, most: 1, function: trimSuffix},
	{name: "trim", function: trimBoth},
	{name: "ltrim", function: trimLeft},
	{name: "rtrim", function: trimRight},
	{name: "ascii_downcase", function: downcase},
	{name: "ascii_upcase", function: upcase},
	{name: "explode", function: explode},
	{name: "implode", function: implode},
	{name: "split", least: 1, most: 1, function: split},
	{name: "join", least: 1, most: 1, function: join},
	{name: "format", least: 1, most: 1, function: format},
	{name: "_format", least: 1, most: 1, function: format},

	{name: "test", least: 1, most: 2, function: test, direct: true},
	{name: "match", least: 1, most: 2, filter: match},
	{name: "capture", least: 1, most: 2, filter: capture},
	{name: "scan", least: 1, most: 2, filter: scan},
	{name: "split", least: 2, most: 2, function: splitByRegex},
	{name: "sub", least: 2, most: 3, filter: sub},
	{name: "gsub", least: 2, most: 3, filter: gsub},

	{name: "infinite", function: infinite},
	{name: "nan", function: notANumber},
	{name: "isinfinite", function: isInfinite},
	{name: "isnan", function: isNaN},
	{name: "isnormal", function: isNormal},
	{name: "fma", least: 3, most: 3, function: fusedMultiplyAdd},

	{name: "now", function: now},
	{name: "gmtime", function: gmtime},
	{name: "localtime", function: localtime},
	{name: "mktime", function: mktime},
	{name: "strftime", least: 1, most: 1, function: strftime},
	{name: "strflocaltime", least: 1, most: 1, function: strflocaltime},
	{name: "strptime", least: 1, most: 1, function: strptime},

	{name: "env", function: environ},
	{name: "input", function: input},
	{name: "inputs", filter: inputs},
	{name: "input_filename", function: inputFilename},
	{name: "input_line_number", function: inputLineNumber},
	{name: "debug", function: debug},
	{name: "stderr", function: stderr},
	{name: "halt", function: halt},
	{name: "halt_error", least: 1, most: 1, function: haltError},
	{name: "get_search_list", function: searchList},
	{name: "get_prog_origin", function: programOrigin},
	{name: "get_jq_origin", function: jqOrigin},
}

func nullary(f native) expr {
	return expr{run: func(m *Machine, _ *env, in Value, _ *frame) (Value, error) { return f(m, in, nil) }}
}

func applied(f native, args []expr, direct bool) expr {
	fixed := constants(args)
	if fixed != nil {
		return expr{run: func(m *Machine, _ *env, in Value, _ *frame) (Value, error) { return f(m, in, fixed) }, direct: direct}
	}
	return combineBackward(args, func(m *Machine, in Value, args []Value, _ *frame) (Value, error) { return f(m, in, args) })
}

// builtin compiles a call of a builtin, if there is one of that name and arity.
func (c *compiler) builtin(n *syntax.Node, s *scope, tail bool) (_ expr, ok bool) {
	arity, dot := len(n.Args), expr{run: identity, direct: true}
	// These are not in the table, since they compile or read it.
	switch {
	case n.Name == "select" && arity == 1:
		return branch(c.compile(n.Args[0], s, false), dot, expr{run: empty}), true
	case n.Name == "map" && arity == 1:
		return collection(pipe(iterate(dot, false), c.compile(n.Args[0], s, false))), true
	case n.Name == "builtins" && arity == 0:
		return nullary(listBuiltins), true
	case n.Name == "modulemeta" && arity == 0:
		return nullary(moduleMetadata), true
	}
	for i := range natives {
		switch b := &natives[i]; {
		case b.name != n.Name || arity < b.least || arity > b.most:
		case b.filter != nil:
			return b.filter(c.all(n.Args, s, false)), true
		default:
			return applied(b.function, c.all(n.Args, s, false), b.direct), true
		}
	}
	if f := mathFunction(n.Name, arity); f != nil {
		return applied(f, c.all(n.Args, s, false), false), true
	}
	if f := c.fromPrelude(n.Name, arity); f != nil {
		return c.callFunction(f, n.Args, s, tail), true
	}
	return expr{}, false
}

func (m *Machine) signature(name string, arity int) Value {
	return m.Copy(name + "/" + strconv.Itoa(arity))
}

func listBuiltins(m *Machine, _ Value, _ []Value) (Value, error) {
	list := m.newArray(0)
	note := func(name string, arity int) {
		if name[0] != '_' {
			m.Push(list, m.signature(name, arity))
		}
	}
	for _, b := range slices.Concat(natives[:], []builtin{{name: "select", least: 1, most: 1}, {name: "map", least: 1, most: 1}, {name: "builtins"}, {name: "modulemeta"}}) {
		for arity := b.least; arity <= b.most; arity++ {
			note(b.name, arity)
		}
	}
	for _, f := range unaryMath {
		note(f.name, 0)
	}
	for _, f := range binaryMath {
		note(f.name, 2)
	}
	for _, d := range preludeIndex() {
		note(d.name, d.arity)
	}
	return list, nil
}
