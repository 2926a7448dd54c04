// Package yq is the command line of mikefarah's yq, version 4.
package yq

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/jq/yq/codec"
	"github.com/whelk-sh/whelk/internal/tools/jq/yq/tree"
)

// Spec describes yq.
var Spec = tool.Spec{
	Name:    "yq",
	Usage:   "[eval|eval-all] [OPTION]... [EXPRESSION] [FILE]...",
	Summary: "Query and edit YAML, JSON, TOML, XML, CSV, TSV and properties.",
	Flags: `eval runs the expression on each document in turn; eval-all, once on them all.
A flag without a value can be switched off, as in -r=false.
-n, --null-input  read no input
-i, --inplace  write the result to the first file
-p, --input-format=FORMAT  yaml, json, toml, xml, csv, tsv, props, base64 or uri; by default the file's extension
-o, --output-format=FORMAT  one of those, or shell
-I, --indent=N  indent by N spaces
-P, --prettyPrint  drop quotes and brackets where YAML allows
-r, --unwrapScalar  write scalars without quotes; the default for YAML
-N, --no-doc  write no --- between documents
-0, --nul-output  end each result with NUL
-e, --exit-status  fail unless some result is neither null nor false
-f, --front-matter=MODE  extract or process the YAML at the top of a text
-s, --split-exp=EXPRESSION  write each result to the file that this names
--split-exp-file=FILE  read that expression from a file
--expression=EXPRESSION  the expression, even if a file has that name
--from-file=FILE  read the expression from a file
-M, --no-colors  use no colour, which is the default
-C, --colors  not supported
-c, --yaml-compact-seq-indent  count "- " as part of the indentation
--yaml-fix-merge-anchor-to-spec  let a mapping's own keys win over merged ones
--header-preprocess  keep the comments that start a file as they are; on by default
--string-interpolation  evaluate \(...) in strings; on by default
--csv-separator=CHAR  what separates cells
--csv-auto-parse  read cells as YAML; on by default
--tsv-auto-parse  the same for TSV
--properties-separator=TEXT  what separates keys from values
--properties-array-brackets  write indices as [0]
--shell-key-separator=TEXT  what joins the parts of a variable's name
--xml-attribute-prefix=TEXT  what marks an attribute
--xml-content-name=TEXT  the key for an element's text
--xml-directive-name=TEXT  the key for a directive
--xml-proc-inst-prefix=TEXT  what marks a processing instruction
--xml-keep-namespace  keep the prefixes of names; on by default
--xml-skip-directives  leave out directives
--xml-skip-proc-inst  leave out processing instructions
--xml-strict-mode  refuse XML that is not well formed
--security-disable-env-ops  refuse env, strenv and envsubst
--security-disable-file-ops  refuse load
-V, --version  show the version
`,
	Syntax:  tool.Raw,
	Version: "mikefarah/yq " + version,
	Banner:  "yq (https://github.com/mikefarah/yq/) version " + version,
	Differs: "Colour, the system operator, and the formats hcl, ini, kyaml and lua are missing. " +
		"A syntax error may be worded differently. No blank line is added after a folded (>) string. Comments in XML and TOML are kept, but may be placed differently. " +
		"Where yq would lose data (long integers in JSON, keys after a table in TOML, a CSV cell that starts with #), whelk keeps it. " +
		"Functions such as keys and length look through an alias.",
	Run: run,
}

const version = "v4.53.2"

// parse reads the flags. Those that are given as NAME=BOOL are taken out first,
// since getopt has no such form.
func (j *job) parse(args []string) error {
	var rest []string
	for i, arg := range args {
		if arg == "--" {
			rest = append(rest, args[i:]...)
			break
		}
		name, text, _ := strings.Cut(arg, "=")
		on, err := strconv.ParseBool(text)
		switch short := len(name) == 2 && name[0] == '-'; {
		case arg == "-V" || arg == "--version":
			j.Stdout.WriteString("yq (https://github.com/mikefarah/yq/) version " + version + "\n")
			return tool.Exit(0)
		case arg == "-h":
			arg = "--help"
		case err == nil && j.isSwitch(name) && on:
			arg = name
		case err == nil && j.isSwitch(name):
			j.off = append(j.off, name)
			continue
		case short && name != arg:
			arg = name + text
		}
		rest = append(rest, arg)
	}
	return j.Parse(rest)
}

// isSwitch reports whether the flag table has that spelling without a value.
func (j *job) isSwitch(spelling string) bool {
	for line := range strings.Lines(j.Spec.Flags) {
		spellings, _, _ := strings.Cut(line, "  ")
		if line[0] == '-' && !strings.Contains(spellings, "=") && strings.Contains(" "+spellings+",", " "+spelling+",") {
			return true
		}
	}
	return false
}

// enabled reports whether a flag that is on by default has been left so.
func (j *job) enabled(spellings ...string) bool {
	for _, off := range j.off {
		for _, spelling := range spellings {
			if off == spelling {
				return false
			}
		}
	}
	return true
}

func (j *job) formatOptions() codec.Options {
	indent, err := strconv.ParseUint(j.Value("indent", "2"), 10, 16)
	if err != nil {
		tree.Failf(`invalid argument %q for "-I, --indent" flag`, j.Value("indent", ""))
	}
	text := strings.Replace(j.Value("csv-separator", ","), `\t`, "\t", 1)
	separator, size := utf8.DecodeRuneInString(text)
	if size != len(text) || size == 0 {
		tree.Failf(`invalid argument %q for "--csv-separator" flag: must be length 1`, text)
	}
	return codec.Options{
		Indent: int(indent), CompactSeq: j.Has("yaml-compact-seq-indent"), NoSeparators: j.Has("no-doc"),
		KeepLeading:  j.enabled("--header-preprocess"),
		CSVSeparator: separator, CSVParse: j.enabled("--csv-auto-parse"), TSVParse: j.enabled("--tsv-auto-parse"),
		PropsSeparator: j.Value("properties-separator", " = "), PropsBrackets: j.Has("properties-array-brackets"),
		ShellSeparator: j.Value("shell-key-separator", "_"),
		XMLAttribute:   j.Value("xml-attribute-prefix", "+@"), XMLContent: j.Value("xml-content-name", "+content"),
		XMLDirective: j.Value("xml-directive-name", "+directive"), XMLInstruction: j.Value("xml-proc-inst-prefix", "+p_"),
		XMLStrict: j.Has("xml-strict-mode"), XMLDropNamespace: !j.enabled("--xml-keep-namespace"),
		XMLSkipDirectives: j.Has("xml-skip-directives"), XMLSkipInstructions: j.Has("xml-skip-proc-inst"),
	}
}
