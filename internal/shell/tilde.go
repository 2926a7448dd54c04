package shell

import (
	"strconv"
	"strings"
)

// tildes says where a word's tildes are expanded.
type tildes uint8

const (
	noTilde           tildes = iota
	tildeAtStart             // ~/x
	tildeInValue             // ~/x:~/y
	tildeInAssignment        // name=~/x:~/y
)

// appendTildes splits literal text at the tilde prefixes in it.
func appendTildes(out []part, text string, where tildes, first, last bool) []part {
	ends := "/:"
	start, equals := 0, -1
	if where == tildeInAssignment && first {
		equals = strings.IndexByte(text, '=')
	}
	for i := 0; i < len(text); i++ {
		begins := i == 0 && first && where != tildeInAssignment ||
			i > 0 && where != tildeAtStart && (text[i-1] == ':' || i-1 == equals)
		if text[i] != '~' || !begins {
			continue
		}
		end := strings.IndexAny(text[i:], ends)
		if end < 0 && !last {
			break
		} else if end < 0 {
			end = len(text) - i
		}
		if i > start {
			out = append(out, part{literal: text[start:i]})
		}
		prefix := text[i : i+end]
		out = append(out, part{quoted: true, text: func(sh *Shell) string { return sh.tilde(prefix) }})
		start = i + end
		i = start - 1
	}
	if start < len(text) {
		out = append(out, part{literal: text[start:]})
	}
	return out
}

func (sh *Shell) tilde(prefix string) string {
	value, ok := "", false
	switch user := prefix[1:]; user {
	case "":
		if value, ok = sh.get(symHome); !ok {
			return sh.rt.Home
		}
	case "+":
		value, ok = sh.get(symPWD)
	case "-":
		value, ok = sh.get(symOldPWD)
	case sh.p.Sys.User:
		return sh.rt.Home
	default:
		if _, err := strconv.Atoi(user); err == nil {
			if i, found := sh.stackIndex(user); found {
				return sh.dynamicList("DIRSTACK")[i]
			}
		}
		value, ok = sh.homeOf(user)
	}
	if !ok {
		return prefix
	}
	return value
}

// homeOf looks a user up in the sandbox's /etc/passwd.
func (sh *Shell) homeOf(user string) (string, bool) {
	const homeField = 5
	users, _ := sh.readScript("/etc/passwd") // without it there are no other users
	for line := range strings.Lines(users) {
		if fields := strings.SplitN(line, ":", homeField+2); len(fields) > homeField && fields[0] == user {
			return strings.Clone(fields[homeField]), true
		}
	}
	return "", false
}
