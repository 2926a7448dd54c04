package archive

import (
	"path"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/walk"
)

// This file is what a directory's own files leave out of an archive: tags, and lists of patterns.

// dirRules is what holds inside one directory.
type dirRules struct {
	tagged  bool   // the entries are left out,
	except  string // but for this one
	ignored []namePattern
}

// leftOut applies the rules of the directories above a file, outermost first.
func (p *packer) leftOut(above []dirRules, name string) bool {
	for i, dir := range above {
		if i == len(above)-1 && dir.tagged && path.Base(name) != dir.except {
			return true
		}
		for _, rule := range dir.ignored {
			for _, form := range [...]string{name, strings.TrimPrefix(name, "./"), path.Base(name)} {
				if rule.matches(&p.Account, form) {
					return true
				}
			}
		}
	}
	return false
}

// rulesOf reads the rules of a directory, and reports whether the directory itself is wanted.
func (p *packer) rulesOf(n *walk.Node) (rules dirRules, wanted bool, err error) {
	for _, option := range p.Options {
		switch option.Name {
		case "exclude-caches", "exclude-caches-under", "exclude-caches-all", "exclude-tag", "exclude-tag-under", "exclude-tag-all":
			tag, found := p.findTag(n.Abs, option)
			if found && strings.HasSuffix(option.Name, "-all") {
				return rules, false, nil
			}
			if rules.tagged = rules.tagged || found; found && !strings.HasSuffix(option.Name, "-under") {
				rules.except = tag
			}
		case "exclude-ignore":
			err = p.readIgnored(&rules, n.Abs+"/"+option.Value)
		case "exclude-vcs-ignores":
			for _, list := range [...]string{".cvsignore", ".bzrignore", ".hgignore"} {
				if p.exists(n.Abs + "/" + list) {
					return rules, false, p.Unsupported("--exclude-vcs-ignores with " + list)
				}
			}
			err = p.readIgnored(&rules, n.Abs+"/.gitignore")
		}
		if err != nil {
			return rules, false, err
		}
	}
	return rules, true, nil
}

func (p *packer) exists(name string) bool {
	_, err := p.Stat(name)
	return err == nil
}

func (p *packer) findTag(dir string, option tool.Option) (tag string, found bool) {
	if option.HasValue {
		return option.Value, p.exists(dir + "/" + option.Value)
	}
	const cacheTag, signature = "CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55"
	in, err := p.Open(dir + "/" + cacheTag)
	if err != nil {
		return "", false
	}
	defer in.Close()
	return cacheTag, strings.HasPrefix(string(in.Peek(len(signature))), signature)
}

// readIgnored takes each line as a plain pattern. As in GNU tar, git's ! and final / mean nothing.
func (p *packer) readIgnored(rules *dirRules, list string) error {
	if !p.exists(list) {
		return nil
	}
	return p.eachLine(list, '\n', func(line string) error {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			rule := p.compile(line, true)
			rule.anywhere = false
			rules.ignored = budget.Append(&p.Account, rules.ignored, rule)
		}
		return nil
	})
}
