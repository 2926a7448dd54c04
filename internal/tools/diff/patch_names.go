package diff

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/vfs"
)

// chooseFiles decides which file to read and which to write, or that the patch is skipped.
func (j *job) chooseFiles() {
	if len(j.Args) > 0 {
		j.source = j.Args[0]
		j.checkPresence(j.source)
	} else {
		j.source = j.guessSource()
	}
	if j.source == "" && !j.skip {
		j.reportMissing()
		return
	}
	if j.verbose {
		j.showLeadingText()
	}
	j.target = j.source
	if (j.renames || j.copies) && len(j.Args) == 0 {
		j.target = j.after().name
	}
	for _, name := range [...]string{j.source, j.target} {
		if len(j.Args) == 0 && !j.skip && !j.staysInside(name) {
			j.say("Invalid file name %s -- skipping patch\n", j.quote(name))
			j.skip, j.hunks = true, nil
		}
	}
	j.target = j.Value("output", j.target)
}

func (j *job) stat(name string) (vfs.Info, error) {
	if j.Has("follow-symlinks") {
		return j.Stat(name)
	}
	return j.Lstat(name)
}

func (j *job) exists(name string) bool {
	_, err := j.stat(name)
	return err == nil
}

// guessSource picks among the names in the patch, or returns "".
func (j *job) guessSource() string {
	candidates := []string{j.versions[0].name, j.versions[1].name}
	if candidates[0] == "" && candidates[1] == "" {
		candidates = []string{j.index}
	}
	candidates = slices.DeleteFunc(slices.Compact(candidates), func(name string) bool {
		dangerous := j.Dir != "/" && (strings.HasPrefix(name, "/") || strings.Contains("/"+name+"/", "/../"))
		if dangerous {
			j.say("Ignoring potentially dangerous file name %s\n", j.quote(name))
		}
		return dangerous || name == ""
	})
	if len(candidates) == 0 {
		return ""
	}
	if j.renames || j.copies {
		return j.moveSource(candidates)
	}
	last := candidates[len(candidates)-1]
	slices.SortStableFunc(candidates, func(x, y string) int {
		return cmp.Or(strings.Count(x, "/")-strings.Count(y, "/"), len(path.Base(x))-len(path.Base(y)), len(x)-len(y))
	})
	if i := slices.IndexFunc(candidates, j.exists); i >= 0 {
		j.checkPresence(candidates[i])
		return candidates[i]
	}
	if j.checkPresence(last); j.before().presence != hasContent {
		return candidates[0]
	}
	return ""
}

// moveSource returns the file to read for a rename or copy, both of whose names must be usable.
func (j *job) moveSource(usable []string) string {
	from, to := j.before().name, j.after().name
	switch {
	case !slices.Contains(usable, from) || !slices.Contains(usable, to):
	case j.exists(from) || j.originals[from] != nil:
		return from
	case j.renames && j.exists(to):
		j.alreadyMoved = true
		return to
	}
	return ""
}

// checkPresence suspects a patch that would create a file that exists, or delete one that does not.
func (j *job) checkPresence(name string) {
	info, err := j.stat(name)
	before, after := j.before().presence, j.after().presence
	var action, state string
	switch {
	case err != nil && after != hasContent && before != isAbsent:
		action, state = "delete", "does not exist"
	case err == nil && info.Size == 0 && after != hasContent && before != isEmpty:
		action, state = "empty out", "is already empty"
	case err == nil && info.Size > 0 && before == isAbsent:
		action, state = "create", "already exists"
	default:
		return
	}
	aside := ""
	if j.reverse {
		aside = ", when reversed,"
	}
	j.suspectReversal(fmt.Sprintf("The next patch%s would %s the file %s,\nwhich %s!", aside, action, j.quote(name), state))
}

// staysInside reports whether no link among the directories of name leads out of the working directory.
func (j *job) staysInside(name string) bool {
	for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
		j.Check()
		if _, err := j.Lstat(dir); err == nil {
			resolved, err := j.Realpath(dir)
			return err == nil && strings.HasPrefix(resolved+"/", joinPath(j.Dir, ""))
		}
	}
	return true
}

func (j *job) showLeadingText() {
	if j.leading == "" {
		return
	}
	const rule = "--------------------------\n"
	j.say("The text leading up to this was:\n" + rule)
	for line := range strings.Lines(j.leading) {
		j.say("|%s", line)
	}
	j.say(rule)
}

func (j *job) reportMissing() {
	j.skip = true
	j.remark("can't find file to patch at input line %d\n", j.line)
	if j.strip < 0 && j.style != normalStyle {
		j.remark("Perhaps you should have used the -p or --strip option?\n")
	} else if j.style != normalStyle {
		j.remark("Perhaps you used the wrong -p or --strip option?\n")
	}
	if j.showLeadingText(); j.force || j.Has("batch") {
		j.say("No file to patch.  Skipping patch.\n")
		return
	}
	j.say("File to patch: \nSkip this patch? [y] \n")
	j.remark("Skipping patch.\n")
}
