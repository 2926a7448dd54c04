package diff

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/whelk-sh/whelk/internal/datetime"
	"github.com/whelk-sh/whelk/internal/quoting"
	"github.com/whelk-sh/whelk/internal/tool"
)

const patchFlags = `-p, --strip=NUM  drop NUM leading components from file names (else all but the last)
-i, --input=FILE  read the patch from FILE
-d, --directory=DIR  work in DIR
-R, --reverse  undo the patch
-N, --forward  pass over a patch that seems to be applied already
-t, --batch  undo a patch that seems to be applied already
-f, --force  never suspect that a patch is applied already
-F, --fuzz=NUM  overlook up to NUM lines of context (2)
-l, --ignore-whitespace  let any run of blanks match any other
--binary  keep the carriage returns of a patch with CRLF line ends
-u, --unified  accept only unified diffs
-c, --context  accept only context diffs
-n, --normal  accept only normal diffs
--dry-run  report, but change nothing
-o, --output=FILE  write the result to FILE
-r, --reject-file=FILE  save failed hunks in FILE, or nowhere for -
--reject-format=FORMAT  save them as context or unified
-D, --ifdef=NAME  keep old and new lines, under #ifdef NAME
-E, --remove-empty-files  delete files that end up empty
-Z, --set-utc  date files as the patch does, reading its times as UTC
-T, --set-time  the same in local time
--read-only=ACTION  for a read-only file: ignore, warn or fail
--follow-symlinks  patch the content that a link leads to
-b, --backup  keep each original
--backup-if-mismatch  keep it if the patch did not fit exactly (the default)
--no-backup-if-mismatch  do not
-V, --version-control=STYLE  name backups simple, numbered or existing
-z, --suffix=SUFFIX  end their names so (.orig)
-B, --prefix=PREFIX  start their paths so
-Y, --basename-prefix=PREFIX  start their last component so
-s, --quiet, --silent  report only failures
--verbose  report every step
--quoting-style=STYLE  for names: literal, shell, shell-always, c or escape
-g, --get=NUM  only 0 is supported
-e, --ed  not supported
--merge[=STYLE]  not supported
--posix  not supported
-v, --version  show the version
`

// patcher is one run of patch.
type patcher struct {
	*tool.Call
	messages        *tool.Writer
	output          *tool.Writer // for -o
	strip, fuzz     int
	quiet, verbose  bool
	dryRun, force   bool
	touched, marked map[string]bool // files that need no more backups, and reject files begun
	// originals holds what the sources of copies and renames held before this commit changed them.
	originals map[string]*content
}

func patch(c *tool.Call) error {
	p := &patcher{Call: c, messages: c.Stdout, touched: map[string]bool{}, marked: map[string]bool{}}
	err := p.run()
	if _, reported := errors.AsType[tool.Exit](err); err == nil || reported || c.Stopped() {
		return err
	}
	return c.Fatalf(2, "**** %v", err)
}

func (p *patcher) run() error {
	if err := p.readOptions(); err != nil {
		return err
	}
	files, size, err := p.readPatch()
	if err != nil {
		return err
	}
	if len(files) == 0 && size > 0 {
		return errors.New("Only garbage was found in the patch input.")
	}
	if err := p.openOutput(); err != nil {
		return err
	}
	for i, f := range files {
		if i == 0 || f.followsText {
			p.noteSources(files[i:])
		}
		p.describe(f, i == 0)
		j := job{patcher: p, filePatch: f, reverse: p.Has("reverse")}
		if err := j.run(); err != nil {
			return err
		}
	}
	if p.verbose {
		p.say("done\n")
	}
	if p.output != nil {
		return p.output.Close()
	}
	return nil
}

func (p *patcher) readOptions() (err error) {
	for _, flag := range [...]string{"ed", "merge", "posix", "get"} {
		if value, ok := p.Lookup(flag); ok && value != "0" {
			return p.Unsupported("--" + flag)
		}
	}
	if len(p.Args) > 2 {
		return usagef(p.Call, "%s: extra operand", tool.QuoteIfNeeded(p.Args[2]))
	}
	for _, flag := range [...][]string{
		{"reject-format", "context", "unified"},
		{"read-only", "ignore", "warn", "fail"},
		{"quoting-style", "literal", "shell", "shell-always", "c", "escape"},
		{"version-control", "simple", "never", "numbered", "t", "existing", "nil", "none", "off"},
	} {
		if value, ok := p.Lookup(flag[0]); ok && !slices.Contains(flag[1:], value) {
			return usagef(p.Call, "invalid argument '%s' for '--%s'", value, flag[0])
		}
	}
	if p.strip, err = p.count("strip", "strip count", -1); err != nil {
		return err
	}
	if p.fuzz, err = p.count("fuzz", "fuzz factor", 2); err != nil {
		return err
	}
	loudness := p.Last("quiet", "verbose")
	p.quiet, p.verbose, p.dryRun, p.force = loudness == "quiet", loudness == "verbose", p.Has("dry-run"), p.Has("force")
	for _, dir := range p.Values("directory") {
		if err := p.Chdir(dir); err != nil {
			return p.failure("change to directory", dir, err)
		}
	}
	return nil
}

func (p *patcher) count(flag, what string, fallback int) (int, error) {
	text, ok := p.Lookup(flag)
	if !ok {
		return fallback, nil
	}
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		return 0, fmt.Errorf("%s %s is not a number", what, text)
	} else if n < 0 {
		return 0, fmt.Errorf("%s %s is negative", what, text)
	}
	return int(n), nil
}

// readPatch returns the file patches, up to the first that is malformed, and the size of the input.
func (p *patcher) readPatch() (files []*filePatch, size int, err error) {
	name := p.Value("input", "-")
	if len(p.Args) == 2 {
		name = p.Args[1]
	}
	data, err := p.ReadFile(name)
	if err != nil {
		return nil, 0, p.failure("open patch file", name, err)
	}
	r := patchReader{
		account: &p.Account, text: tool.String(data), strip: p.strip, needHeader: len(p.Args) == 0,
		keepCR: p.Has("binary"), only: styleOf(p.Last("unified", "context", "normal")), now: p.Sys.Now().UTC(),
	}
	if !p.Has("set-utc") {
		r.now = r.now.In(datetime.Zone(p.Getenv("TZ")))
	}
	for f := r.next(); f != nil; f = r.next() {
		if f.style == edStyle {
			return nil, 0, p.Unsupported("--ed")
		}
		if files = append(files, f); f.err != nil {
			break
		}
	}
	return files, len(data), nil
}

func (p *patcher) openOutput() (err error) {
	switch name, ok := p.Lookup("output"); {
	case name == "-":
		p.output, p.messages = p.Stdout, p.NewWriter(p.FD(2).Dup())
	case ok && !p.dryRun:
		if p.output, err = p.Create(name); err != nil {
			return p.failure("create file", name, err)
		}
	}
	return nil
}

// noteSources prepares to keep the sources of the commit that files start with.
func (p *patcher) noteSources(files []*filePatch) {
	for _, kept := range p.originals {
		if kept != nil {
			p.Release(cap(kept.data))
		}
	}
	p.originals = map[string]*content{}
	for i, f := range files {
		if i > 0 && f.followsText {
			break
		}
		if f.copies || f.renames {
			p.originals[f.versions[0].name], p.originals[f.versions[1].name] = nil, nil
		}
	}
}

func (p *patcher) say(format string, args ...any) {
	if p.messages.Printf(format, args...); p.messages != p.Stdout {
		_ = p.messages.Flush() // nowhere left to complain
	}
}

// remark says what --quiet leaves unsaid.
func (p *patcher) remark(format string, args ...any) {
	if !p.quiet {
		p.say(format, args...)
	}
}

func (p *patcher) quote(name string) string {
	return quoting.Style{Name: p.Value("quoting-style", "shell"), UTF8: p.UTF8()}.Quote(name)
}

func (p *patcher) failure(action, name string, err error) error {
	return fmt.Errorf("Can't %s %s : %w", action, p.quote(name), err)
}

func plural(n int) string {
	if n == 1 {
		return ""
	}
	return "s"
}

// describe says how a file patch was read.
func (p *patcher) describe(f *filePatch, first bool) {
	if p.verbose {
		opening, kind := "The next patch looks", "unified"
		if first {
			opening = "Looks"
		}
		switch f.style {
		case contextStyle:
			kind = "new-style context"
		case normalStyle:
			kind = "normal"
		}
		p.say("Hmm...  %s like a %s diff to me...\n", opening, kind)
	}
	if f.indent > 0 {
		p.remark("(Patch is indented %d space%s.)\n", f.indent, plural(f.indent))
	}
	if f.stripCR {
		p.remark("(Stripping trailing CRs from patch; use --binary to disable.)\n")
	}
}
