package shell

import (
	"strings"
	"unicode"

	"github.com/whelk-sh/whelk/internal/escape"
	"github.com/whelk-sh/whelk/internal/syntax"
	"github.com/whelk-sh/whelk/internal/tool"
)

// transform compiles ${name@letter}.
func transform(node *syntax.Param) operator {
	letter := node.Arg.Raw
	if len(letter) != 1 || !strings.Contains("QEPAKkaUuL", letter) {
		return func(sh *Shell, _ *parameter, value operand) operand {
			if value.isSet {
				sh.fatalf("%s: bad substitution", node.Raw)
			}
			return value
		}
	}
	return func(sh *Shell, p *parameter, value operand) operand {
		var v *variable
		if p.sym != nil {
			v, _ = sh.lookup(reference{sym: p.sym})
		}
		switch {
		case letter == "A":
			return sh.asAssignment(v, p, value)
		case letter == "a":
			letters := ""
			if v != nil {
				letters = v.attrs.letters()
			}
			if value.isSet = true; value.isList && v != nil && v.holds == holdsNothing {
				return operand{text: letters}
			}
			return sh.each(value, func(string) string { return letters })
		case (letter == "K" || letter == "k") && value.isList && v.is(attrArray):
			return sh.asPairs(v, value, letter == "K")
		}
		return sh.each(value, func(s string) string { return sh.transformText(letter[0], s) })
	}
}

func (sh *Shell) transformText(letter byte, s string) string {
	switch letter {
	case 'U', 'u':
		return sh.mapCase(s, unicode.ToUpper, letter == 'U', nil)
	case 'L':
		return sh.mapCase(s, unicode.ToLower, true, nil)
	case 'P':
		return sh.expandPrompt(s)
	case 'E':
		sh.alloc(2 * len(s))
		decoded, _ := escape.Decode(nil, s, escape.ANSIC, sh.utf8())
		text, _, _ := strings.Cut(tool.String(decoded), "\x00")
		return text
	}
	return sh.quote(escape.Single, s)
}

// quote applies one of the styles of package escape, under the budget.
func (sh *Shell) quote(style func(string, bool) string, s string) string {
	const worstGrowth = 4
	sh.heap.Alloc(worstGrowth * len(s))
	quoted := style(s, sh.utf8())
	sh.allocString(len(quoted))
	return quoted
}

func (sh *Shell) asAssignment(v *variable, p *parameter, value operand) operand {
	switch {
	case value.isList && p.sym == nil && value.isSet:
		quoted := sh.each(value, func(s string) string { return sh.quote(escape.Single, s) })
		return listOperand(append([]string{"set", "--"}, quoted.list...), value.star)
	case v == nil:
		return operand{isList: value.isList}
	case value.isList && v.is(attrArray):
		return listOperand(strings.SplitN(sh.declaration(v), " ", 3), value.star)
	}
	text := v.sym.name
	if value.isSet {
		text += "=" + sh.quote(escape.Single, sh.flatten(value))
	}
	if letters := v.attrs.letters(); letters != "" {
		text = "declare -" + letters + " " + text
	} else if !value.isSet {
		text = ""
	}
	return operand{text: text}
}

func (sh *Shell) asPairs(v *variable, value operand, quoted bool) operand {
	sh.alloc(6 * stringCost * len(value.list))
	var pairs []string
	for i, key := range v.keys() {
		if quoted {
			pairs = append(pairs, sh.quoteKey(key), sh.quote(escape.Double, value.list[i]))
		} else {
			pairs = append(pairs, key, value.list[i])
		}
	}
	if !quoted || len(pairs) == 0 {
		return listOperand(pairs, value.star)
	}
	if v.is(attrAssoc) {
		pairs = append(pairs, "")
	}
	return operand{text: sh.join(pairs, false)}
}
