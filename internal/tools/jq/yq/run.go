package yq

import (
	"cmp"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/jq/yq/codec"
	"github.com/whelk-sh/whelk/internal/tools/jq/yq/query"
	"github.com/whelk-sh/whelk/internal/tools/jq/yq/tree"
)

// job is one run of yq.
type job struct {
	*tool.Call
	off []string // the flags that were set to false

	arena      *tree.Arena
	codec      *codec.Codec
	query      *query.Query
	expression *query.Expr
	together   bool // eval-all
	files      []string
	input      codec.Format
	printer    printer
	reading    string // the file in which a fault would be
	appendix   string // what follows the front matter
}

func run(c *tool.Call) error {
	j := &job{Call: c}
	if err := j.parse(c.Args); err != nil {
		return err
	}
	err := c.Guard(j.run)
	if _, reported := errors.AsType[tool.Exit](err); err == nil || reported || c.Stopped() {
		return err
	}
	if j.reading != "" {
		c.Stderrf("Error: bad file '%s': %v\n", j.reading, err)
	} else {
		c.Stderrf("Error: %v\n", err)
	}
	return tool.Exit(1)
}

func (j *job) run() error {
	if j.Has("colors") && !j.Has("no-colors") {
		return j.Unsupported("--colors")
	}
	j.arena = tree.NewArena(&j.Account)
	j.arena.MergeToSpec = j.Has("yaml-fix-merge-anchor-to-spec")
	j.codec = codec.New(j.arena, j.formatOptions())
	j.query = query.New(j.Call, j.arena, j.codec.Options)
	j.query.Interpolation = j.enabled("--string-interpolation")
	j.query.NoEnvironment, j.query.NoFiles = j.Has("security-disable-env-ops"), j.Has("security-disable-file-ops")
	source := j.operands()
	j.chooseFormats()
	j.expression = j.query.Parse(source)
	j.startPrinting()
	j.evaluate()
	return j.finishPrinting()
}

// operands finds the command and the files, and returns the expression. As in
// yq, a first operand that names a file is no expression.
func (j *job) operands() (expression string) {
	args := j.Args
	if len(args) > 0 {
		switch args[0] {
		case "ea", "eval-all":
			args, j.together = args[1:], true
		case "e", "eval":
			args = args[1:]
		}
	}
	expression, given := j.Lookup("expression")
	if name, ok := j.Lookup("from-file"); ok {
		expression, given = j.readFile(name), true
	}
	if !given && len(args) > 0 && args[0] != "-" {
		if info, err := j.Stat(args[0]); err != nil || info.IsDir() {
			expression, args = args[0], args[1:]
		} else if strings.HasSuffix(args[0], ".yq") {
			expression, args = j.readFile(args[0]), args[1:]
		}
	}
	switch j.files = args; {
	case j.Has("inplace") && (len(args) == 0 || args[0] == "-"):
		tree.Failf("write in place flag only applicable when giving an expression and at least one file")
	case j.Has("null-input") && len(args) > 0:
		tree.Failf("cannot pass files in when using null-input flag")
	case len(args) == 0 && !j.Has("null-input") && !j.FD(0).IsTerminal():
		j.files = []string{"-"}
	}
	return expression
}

func (j *job) checkOpen(name string, err error) {
	if err != nil {
		tree.Failf("open %s: %s", name, strings.ToLower(err.Error()))
	}
}

func (j *job) readFile(name string) string {
	data, err := j.ReadFile(name)
	j.checkOpen(name, err)
	return tool.String(data)
}

// format returns the format that a flag names, or else the fallback.
func (j *job) format(flag string, fallback codec.Format) codec.Format {
	name := j.Value(flag, "auto")
	if name == "auto" || name == "a" {
		name = string(fallback)
	}
	format, ok := codec.Named(name)
	if format == "" {
		tree.Failf("unknown format '%s' please use [yaml|y|json|j|props|p|csv|c|tsv|t|xml|x|base64|uri|toml|shell|s]", name)
	} else if !ok {
		tree.Must(j.Unsupported("the format " + name))
	}
	return format
}

func (j *job) chooseFormats() {
	usual := codec.YAML
	if len(j.files) > 0 {
		named, _ := codec.Named(strings.ToLower(strings.TrimPrefix(path.Ext(j.files[0]), ".")))
		usual = cmp.Or(named, usual)
	}
	j.input = j.format("input-format", usual)
	if chosen := j.Value("input-format", "auto"); chosen != "auto" && chosen != "a" {
		usual = codec.YAML
	}
	j.printer.format = j.format("output-format", usual)
	bare := j.printer.format == codec.YAML || j.printer.format == codec.Properties
	j.codec.Unwrap = (bare || j.Has("unwrapScalar")) && j.enabled("-r", "--unwrapScalar")
}

func (j *job) evaluate() {
	var documents []*tree.Node
	count := 0
	for i, name := range j.files {
		in, err := j.Open(name)
		j.checkOpen(name, err)
		source, mark := tree.Source{Name: name, File: i, Together: j.together}, j.arena.Held()
		j.codec.KeepLeading = j.codec.KeepLeading && !(j.together && i > 0)
		j.reading = name
		for document := range j.codec.Decode(j.input, j.content(in, i)) {
			own := source
			own.Leading, document.Source = document.Leading(), &own
			if source.Document, count = source.Document+1, count+1; j.together {
				documents = append(documents, document)
				continue
			}
			j.reading = ""
			j.print(j.query.Run(j.expression, []*tree.Node{document}, -1))
			j.arena.Forget(mark)
			j.reading = name
		}
		j.reading = ""
		in.Close()
	}
	if count == 0 {
		documents = append(documents, j.arena.Scalar(tree.Null, ""))
	}
	if len(documents) > 0 {
		j.print(j.query.Run(j.expression, documents, -1))
	}
}

// content returns what is to be decoded of a file: all of it, or the front matter of the first.
func (j *job) content(in *tool.Input, file int) io.Reader {
	mode, ok := j.Lookup("front-matter")
	if !ok || file > 0 {
		return in
	}
	data, err := in.ReadAll()
	tree.Must(err)
	text := tool.String(data)
	end := len(text)
	if i := strings.Index(text, "\n---"); i >= 0 {
		end = i + 1
	}
	if mode == "process" {
		j.appendix = text[end:]
	}
	return strings.NewReader(text[:end])
}
