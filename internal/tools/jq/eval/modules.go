package eval

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/jq/syntax"
	"github.com/whelk-sh/whelk/internal/tools/jq/value"
)

// installDirectory is what $ORIGIN stands for in a search path.
const installDirectory = "/usr/bin"

// module is the functions that a file defines. They are nil while it loads.
type module struct {
	functions []*scope
	loaded    bool
}

// Load compiles the program, or returns its faults. Relative imports start at
// origin. The entries of the object variables become global variables.
func (m *Machine) Load(source, origin string, variables Value) []error {
	program, faults := syntax.Parse(m.Heap, "<top-level>", source)
	if faults != nil {
		return faults
	}
	if program.Body == nil {
		return []error{errors.New(`Top-level program not given (try ".")`)}
	}
	m.origin, m.constants = origin, append(m.constants, variables)
	c := &compiler{m: m, globals: &scope{}}
	for i, v := range variables.Items() {
		c.globals = c.globals.withConstant(variables.Key(i), v)
	}
	s, err := c.imports(program, origin, 0)
	if err != nil {
		return append(c.faults, err)
	}
	m.main = c.compile(program.Body, s.define(program.Functions), false).run
	c.finish()
	return c.faults
}

func (m *Machine) library() []string {
	if m.Library == nil {
		return []string{"~/.jq", "$ORIGIN/../lib/jq", "$ORIGIN/../lib"}
	}
	return m.Library
}

// imports returns the scope in which a program's own definitions start.
func (c *compiler) imports(program *syntax.Program, origin string, depth int) (*scope, error) {
	m := c.m
	m.Within(budget.SourceDepth, depth)
	s := c.globals.extend("", 0, 0)
	s.program = program
	if personal := m.call.Getenv("HOME") + "/.jq"; depth == 0 && m.isFile(personal) {
		var err error
		if s, err = c.include(s, personal, "", depth); err != nil {
			return nil, err
		}
	}
	for _, directive := range program.Imports {
		metadata, suffix := m.metadata(directive.Metadata), ".jq"
		if directive.Data {
			suffix = ".json"
		}
		file, err := m.findModule(directive.Path, suffix, metadata.Get("search"), origin)
		switch {
		case err != nil && metadata.Get("optional").Kind() == value.KindTrue:
			continue
		case err != nil:
		case directive.Data:
			s, err = c.importData(s, file, directive.Alias, metadata.Get("raw").Truthy())
		case directive.Alias == "":
			s, err = c.include(s, file, "", depth)
		default:
			s, err = c.include(s, file, directive.Alias+"::", depth)
		}
		if err != nil {
			return nil, err
		}
	}
	return s, nil
}

// metadata evaluates a directive's constant object.
func (m *Machine) metadata(n *syntax.Node) Value {
	if n == nil {
		return m.NewObject(0)
	}
	v, _ := (&compiler{m: m}).compile(n, &scope{}, false).run(m, nil, value.Null(), &frame{step: keepLatest})
	return v.Or(m.NewObject(0))
}

func (m *Machine) isFile(name string) bool {
	info, err := m.call.Stat(name)
	return err == nil && !info.IsDir()
}

func (m *Machine) findModule(name, suffix string, search Value, origin string) (string, error) {
	parts := strings.Split(name, "/")
	switch {
	case strings.Contains(name, `\`):
		return "", fmt.Errorf("Modules must be named by relative paths using '/', not '\\' (%s)\n", name)
	case slices.Contains(parts, ".."):
		return "", fmt.Errorf("Relative paths to modules may not traverse to parent directories (%s)\n", name)
	case len(slices.Compact(parts)) != len(parts):
		return "", fmt.Errorf("module names must not have equal consecutive components: %s\n", name)
	}
	var directories []string
	switch {
	case !search.Present():
		directories = append([]string{"."}, m.library()...)
	case !search.IsArray():
		search = m.Array(search)
		fallthrough
	default:
		for _, item := range search.Items() {
			if !item.IsString() {
				continue
			}
			if directory := item.Text(); directory != "" && !strings.ContainsAny(directory[:1], "/~$") {
				directories = append(directories, origin+"/"+directory)
			} else {
				directories = append(directories, directory)
			}
		}
	}
	for _, directory := range directories {
		if rest, ok := strings.CutPrefix(directory, "~/"); ok {
			directory = m.call.Getenv("HOME") + "/" + rest
		} else if rest, ok := strings.CutPrefix(directory, "$ORIGIN/"); ok {
			directory = installDirectory + "/" + rest
		}
		for _, stem := range [...]string{name, name + "/jq/main", name + "/" + path.Base(name)} {
			if file, err := m.call.Realpath(directory + "/" + stem + suffix); err == nil && directory != "" && m.isFile(file) {
				return file, nil
			}
		}
	}
	return "", fmt.Errorf("module not found: %s\n", name)
}

func (m *Machine) parseFile(file string) (*syntax.Program, []error) {
	source, err := m.call.ReadFile(file)
	if err != nil {
		return nil, []error{fmt.Errorf("Could not open %s: %w", file, err)}
	}
	program, faults := syntax.Parse(m.Heap, file, tool.String(source))
	if faults == nil && program.Body != nil {
		return nil, []error{errors.New("library should only have function definitions, not a main expression")}
	}
	return program, faults
}

// include adds a module's functions to a scope, with the prefix on their names.
func (c *compiler) include(s *scope, file, prefix string, depth int) (*scope, error) {
	if c.modules == nil {
		c.modules = map[string]*module{}
	}
	library := c.modules[file]
	if library == nil {
		library = &module{}
		c.modules[file] = library
		if err := c.loadModule(library, file, depth); err != nil {
			return nil, err
		}
	}
	if !library.loaded {
		return nil, fmt.Errorf("circular import of %s\n", file)
	}
	for _, exported := range slices.Backward(library.functions) {
		c.m.Must(nodeCost + len(prefix) + len(exported.name))
		s = s.extend(prefix+exported.name, exported.arity, 0)
		s.function = exported.function
	}
	return s, nil
}

func (c *compiler) loadModule(library *module, file string, depth int) error {
	program, faults := c.m.parseFile(file)
	if faults != nil {
		c.faults = append(c.faults, faults[:len(faults)-1]...)
		return faults[len(faults)-1]
	}
	start, err := c.imports(program, path.Dir(file), depth+1)
	if err != nil {
		return err
	}
	for s := start.define(program.Functions); s != start; s = s.parent {
		library.functions = append(library.functions, s)
	}
	library.loaded = true
	return nil
}

func (c *compiler) importData(s *scope, file, alias string, raw bool) (*scope, error) {
	v, err := c.m.ReadData(file, raw)
	if err != nil {
		return nil, fmt.Errorf("error loading data file %s: %w\n", file, err)
	}
	c.m.constants = append(c.m.constants, v)
	return s.withConstant(alias, v).withConstant(alias+"::"+alias, v), nil
}

// ReadData returns a file as a string, or else as an array of its JSON texts.
func (m *Machine) ReadData(file string, raw bool) (Value, error) {
	data, err := m.call.ReadFile(m.call.Abs(file))
	defer m.Release(cap(data))
	switch {
	case err != nil:
		return none, fmt.Errorf("Could not open %s: %w", file, err)
	case raw:
		return m.String(tool.String(data)), nil
	}
	return m.ParseAll(tool.String(data))
}

func moduleMetadata(m *Machine, in Value, _ []Value) (Value, error) {
	if !in.IsString() {
		return m.fail("modulemeta input module name must be a string")
	}
	file, err := m.findModule(in.Text(), ".jq", none, m.origin)
	if err != nil {
		return m.fail(strings.TrimSuffix(err.Error(), "\n"))
	}
	program, faults := m.parseFile(file)
	if faults != nil {
		return m.fail(faults[0].Error())
	}
	deps, defs := m.NewArray(0), m.NewArray(0)
	for _, directive := range program.Imports {
		dep := m.metadata(directive.Metadata)
		if directive.Alias != "" {
			dep = m.Set(dep, "as", value.String(directive.Alias))
		}
		m.Push(deps, m.Set(m.Set(dep, "is_data", value.Bool(directive.Data)), "relpath", value.String(directive.Path)))
	}
	for _, f := range program.Functions {
		m.Push(defs, m.signature(f.Name, len(f.Params)))
	}
	return m.Set(m.Set(m.metadata(program.Metadata), "deps", deps), "defs", defs), nil
}
