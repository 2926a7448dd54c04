package vfs

import (
	"cmp"
	"slices"
	"strings"
)

// gitControls are the entries of a git directory that make git run commands,
// or look for its settings elsewhere.
var gitControls = [...]string{"config", "hooks", "commondir", "config.worktree"}

// guardGit refuses a change to a path that controls git. An empty directory
// called .git controls nothing, so plainDir lets one be made or removed.
func (m *mount) guardGit(origin string, plainDir bool) error {
	if m.AllowGitConfig {
		return nil
	}
	dirName, nested := "", false
	// enter goes down one name, and reports whether that one controls git.
	enter := func(name string, inRepository func() bool) bool {
		controls := slices.Contains(gitControls[:], name) && (nested || dirName == ".git" || inRepository())
		nested, dirName = nested || holdsGitDirs(dirName, name), name
		return controls
	}
	for name := range strings.SplitSeq(m.secrets.hostDir, "/") { // the mount may itself lie in a .git
		if enter(name, func() bool { return false }) {
			return m.refuse(origin, ruleGit)
		}
	}
	dir := "."
	for name := range strings.SplitSeq(origin, "/") {
		if enter(fold(name), func() bool { return m.hasHead(dir) }) {
			return m.refuse(origin, ruleGit)
		}
		dir = joinOrigin(dir, name)
	}
	if dirName == ".git" && !plainDir {
		return m.refuse(origin, ruleGit)
	}
	return nil
}

// holdsGitDirs reports whether git keeps the directories of submodules or worktrees in parent/name.
func holdsGitDirs(parent, name string) bool {
	return parent == ".git" && (name == "modules" || name == "worktrees")
}

// hasHead reports whether git could take a directory, whatever its name, for a repository.
func (m *mount) hasHead(dir string) bool {
	a, err := m.source.lstat(joinOrigin(dir, "HEAD"))
	return err == nil && !a.mode.IsDir()
}

// guardGitName is guardGit for a name that appears or disappears. Beside
// hooks or settings, a HEAD turns a directory into a repository.
func (m *mount) guardGitName(origin string, plainDir bool) error {
	if dir, name, _ := cutLast(origin); !m.AllowGitConfig && !plainDir && fold(name) == "head" {
		for _, control := range gitControls {
			if m.has(joinOrigin(cmp.Or(dir, "."), control)) {
				return m.refuse(origin, ruleGit)
			}
		}
	}
	return m.guardGit(origin, plainDir)
}
