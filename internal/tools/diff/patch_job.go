package diff

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/linediff"
	"github.com/whelk-sh/whelk/vfs"
)

// job applies one file patch.
type job struct {
	*patcher
	*filePatch
	source, target string
	reverse        bool
	skip           bool // the hunks that are left
	inexact        bool // some hunk needed an offset or fuzz, or failed
	alreadyMoved   bool
	rejects        rejects
}

// before is the version that the file should be now.
func (j *job) before() *version {
	if j.reverse {
		return &j.versions[1]
	}
	return &j.versions[0]
}

// after is the version that the file is to become.
func (j *job) after() *version {
	if j.reverse {
		return &j.versions[0]
	}
	return &j.versions[1]
}

func (j *job) run() error {
	format := j.Value("reject-format", "")
	j.rejects = rejects{account: &j.Account, unified: format == "unified" || format == "" && j.style == unifiedStyle}
	j.chooseFiles()
	saveRejects := !j.skip
	input := &content{}
	if !j.skip {
		var err error
		if input, err = j.load(); err != nil {
			return err
		}
	}
	if j.binary && !j.skip {
		j.say("File %s: git binary diffs are not supported.\n", j.quote(j.target))
		j.skip = true
	}
	if err := j.checkPrerequisite(input.data); err != nil {
		return err
	}
	j.announce()
	if j.err != nil {
		return j.err
	}
	e := &editor{account: &j.Account, input: linediff.Split(&j.Account, input.data), looseBlanks: j.Has("ignore-whitespace"), ifdef: j.Value("ifdef", "")}
	e.output = budget.Grow(&j.Account, e.output, len(input.data)+len(input.data)/16)
	for i := range j.hunks {
		j.applyHunk(e, i)
	}
	if j.skip {
		j.Status = 1
	} else if e.copyTo(max(e.input.Len(), e.copied)); j.output != nil {
		j.output.Put(e.output)
	} else if err := j.store(input, e.output); err != nil {
		return err
	}
	releaseText(j.Call, e.input)
	j.Release(cap(e.output))
	return j.reportRejects(saveRejects)
}

func (j *job) checkPrerequisite(data []byte) error {
	if j.prerequisite == "" || j.skip {
		return nil
	}
	for word := range bytes.FieldsSeq(data) {
		if string(word) == j.prerequisite {
			return nil
		}
	}
	switch {
	case j.force:
		j.remark("Warning: this file doesn't appear to be the %s version -- patching anyway.\n", j.prerequisite)
		return nil
	case j.Has("batch"):
		return fmt.Errorf("This file doesn't appear to be the %s version -- aborting.", j.prerequisite)
	}
	j.say("This file doesn't appear to be the %s version -- patch anyway? [n] \n", j.prerequisite)
	return errors.New("aborted")
}

func (j *job) isLink() bool { return (j.versions[0].mode|j.versions[1].mode)&fs.ModeSymlink != 0 }

func (j *job) announce() {
	if j.skip {
		return
	}
	verb, kind, origin := "patching", "file", ""
	if j.dryRun {
		verb = "checking"
	}
	if j.isLink() {
		kind = "symbolic link"
	}
	switch {
	case j.alreadyMoved:
		origin = " (already renamed from " + j.before().name + ")"
	case j.source == j.target:
	case j.renames:
		origin = " (renamed from " + j.source + ")"
	case j.copies:
		origin = " (copied from " + j.source + ")"
	default:
		origin = " (read from " + j.source + ")"
	}
	if j.remark("%s %s %s%s\n", verb, kind, j.quote(j.target), origin); j.verbose {
		j.say("Using Plan A...\n")
	}
	if j.cutShort {
		j.say("patch unexpectedly ends in middle of line\n")
	}
}

// suspectReversal says why the patch looks reversed, and turns it round or skips it as the flags say.
func (j *job) suspectReversal(reason string) {
	if j.Has("forward") || !j.force || !j.quiet {
		j.say("%s", reason)
	}
	action := "Assum"
	if j.reverse {
		action = "Ignor"
	}
	switch {
	case j.Has("forward"):
		j.say("  Skipping patch.\n")
		j.skip = true
	case j.force:
		j.remark("  Applying it anyway.\n")
	case j.Has("batch"):
		j.say("  %sing -R.\n", action)
		j.reverse = !j.reverse
	default:
		j.say("  %se -R? [n] \nApply anyway? [n] \n", action)
		j.remark("Skipping patch.\n")
		j.skip = true
	}
}

// place finds where hunk i fits, with the least fuzz. The first hunk also tells whether the patch is reversed.
func (j *job) place(e *editor, h *hunk, i int) (at, fuzz int, found bool) {
	leading, trailing := h.context()
	for ; !j.skip && fuzz <= min(j.fuzz, max(leading, trailing)); fuzz++ {
		if at, found = e.locate(h, fuzz); found {
			break
		}
		j.inexact = true
		if i > 0 || j.force || j.reverse != j.Has("reverse") {
			continue
		}
		opposite := h.reversed()
		if at, found = e.locate(&opposite, fuzz); found {
			if j.reverse {
				j.suspectReversal("Unreversed patch detected!")
			} else {
				j.suspectReversal("Reversed (or previously applied) patch detected!")
			}
			if found = !j.skip; found {
				*h = opposite
			}
			break
		}
	}
	return at, fuzz, found
}

func (j *job) applyHunk(e *editor, i int) {
	h := j.hunks[i]
	if j.reverse {
		h = h.reversed()
	}
	at, fuzz, found := j.place(e, &h, i)
	if !found {
		at = h.starts[0]
	}
	line, growth := at+e.growth+1, e.growth
	found = found && (at != 0 || j.before().presence != isAbsent || e.input.Len() == 0)
	if found && !e.apply(&h, at) {
		j.say("misordered hunks! output would be garbled\n")
		found = false
	}
	j.inexact = j.inexact || !found || e.offset != 0
	switch {
	case j.skip && j.verbose:
		j.say("Hunk #%d ignored at %d.\n", i+1, line)
	case j.skip:
	case !found && e.lineEndsDiffer(&h, line-1):
		j.remark("Hunk #%d FAILED at %d (different line endings).\n", i+1, line)
	case !found:
		j.remark("Hunk #%d FAILED at %d.\n", i+1, line)
	case j.verbose || fuzz > 0 || e.offset != 0:
		if j.remark("Hunk #%d succeeded at %d", i+1, line); fuzz > 0 {
			j.remark(" with fuzz %d", fuzz)
		}
		if e.offset != 0 {
			j.remark(" (offset %d line%s)", e.offset, plural(e.offset))
		}
		j.remark(".\n")
	}
	if !found {
		j.rejects.add(j, &h, growth)
	}
}

func (j *job) reportRejects(save bool) error {
	if j.rejects.count == 0 {
		return nil
	}
	defer j.Release(cap(j.rejects.text))
	j.Status = 1
	outcome := "FAILED"
	if j.skip {
		outcome = "ignored"
	}
	j.say("%d out of %d hunk%s %s", j.rejects.count, len(j.hunks), plural(len(j.hunks)), outcome)
	name := j.Value("reject-file", j.target+".rej")
	if !save || j.dryRun || name == "-" || name == "-.rej" {
		j.say("\n")
		return nil
	}
	j.say(" -- saving rejects to file %s\n", j.quote(name))
	flags := vfs.Create | vfs.Truncate
	if j.marked[name] {
		flags = vfs.Create | vfs.Append
	} else if j.marked[name] = true; !j.Has("reject-file") {
		_ = j.Unlink(name) // so as not to write through a link; writing reports what matters
	}
	w, err := j.OpenWriter(name, flags, 0o666)
	if err != nil {
		return j.failure("create file", name, err)
	}
	w.Put(j.rejects.text)
	return w.Close()
}
