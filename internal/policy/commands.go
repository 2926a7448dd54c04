package policy

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

type commandRules struct {
	allowed, blocked, required, forbidden []phrase
	tokens                                bool
}

// phrase is an entry of a command list: as written, and as lower-case words.
type phrase struct {
	entry string
	words []string
}

func (c *commandRules) compile(r *Rules) error {
	for _, list := range []struct {
		field   string
		entries []string
		into    *[]phrase
	}{
		{"allowed_commands", r.AllowedCommands, &c.allowed},
		{"blocked_commands", r.BlockedCommands, &c.blocked},
		{"allowed_command_patterns", r.AllowedCommandPatterns, &c.required},
		{"blocked_arg_patterns", r.BlockedArgPatterns, &c.forbidden},
	} {
		for _, entry := range list.entries {
			words := strings.Fields(strings.ToLower(entry))
			if len(words) == 0 {
				return fmt.Errorf("%s: an entry is empty", list.field)
			}
			if dir, name := path.Split(words[0]); dir == "/bin/" || dir == "/usr/bin/" {
				words[0] = name
			}
			*list.into = append(*list.into, phrase{entry, words})
		}
	}
	c.tokens = r.CommandPatternMatchMode == "token"
	if !c.tokens && r.CommandPatternMatchMode != "" && r.CommandPatternMatchMode != "substring" {
		return fmt.Errorf("command_pattern_match_mode: %q is neither substring nor token", r.CommandPatternMatchMode)
	}
	return nil
}

// RestrictsCommands reports whether [Policy.CheckCommand] can ever refuse.
func (p *Policy) RestrictsCommands() bool {
	return p != nil && len(p.commands.allowed)+len(p.commands.blocked)+len(p.commands.required)+len(p.commands.forbidden) > 0
}

// CheckCommand decides on a command after expansion. argv[0] is the name of a
// built-in program, or the path of a file. A part of the language, such as cd or
// test, needs no entry in the lists that allow, but can still be blocked.
func (p *Policy) CheckCommand(argv []string, language bool) *Refusal {
	if !p.RestrictsCommands() {
		return nil
	}
	c := &p.commands
	lowered := make([]string, len(argv))
	for i, arg := range argv {
		lowered[i] = strings.ToLower(arg)
	}
	// Patterns see the words inside an argument too.
	var words []string
	var text string
	if len(c.required)+len(c.forbidden) > 0 {
		words = strings.Fields(strings.Join(lowered, " "))
		text = strings.Join(words, " ")
	}
	starts := func(p phrase) bool { return hasPrefix(lowered, p.words) }
	matches := func(p phrase) bool {
		if !c.tokens {
			return strings.Contains(text, strings.Join(p.words, " "))
		}
		for i := range words {
			if hasPrefix(words[i:], p.words) {
				return true
			}
		}
		return false
	}
	refusal := func() *Refusal {
		if !language && len(c.allowed) > 0 && !slices.ContainsFunc(c.allowed, starts) {
			return notListed("command", "", "allowed_commands", argv[0])
		}
		if !language && len(c.required) > 0 && !slices.ContainsFunc(c.required, matches) {
			return notListed("command", "", "allowed_command_patterns", argv[0])
		}
		if i := slices.IndexFunc(c.blocked, starts); i >= 0 {
			return listed("command", "", "blocked_commands", c.blocked[i].entry)
		}
		if i := slices.IndexFunc(c.forbidden, matches); i >= 0 {
			return listed("command", "", "blocked_arg_patterns", c.forbidden[i].entry)
		}
		return nil
	}()
	if refusal != nil {
		refusal.Target = strings.Join(argv, " ")
	}
	return refusal
}

func hasPrefix(words, prefix []string) bool {
	return len(words) >= len(prefix) && slices.Equal(words[:len(prefix)], prefix)
}
