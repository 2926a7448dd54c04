package shell

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/whelk-sh/whelk/internal/syntax"
	"github.com/whelk-sh/whelk/internal/tool"
)

// operator compiles the part of a ${…} that edits the value, if there is one.
func (c *compiler) operator(node *syntax.Param) operator {
	if node.Op == "" {
		return nil
	}
	switch node.Op[0] {
	case '#', '%':
		return c.trim(node)
	case '/':
		return c.replace(node)
	case ':':
		return c.slice(node)
	case '@':
		return transform(node)
	}
	return c.changeCase(node)
}

// each edits a scalar, or every element of a list.
func (sh *Shell) each(value operand, edit func(string) string) operand {
	if !value.isList {
		if value.isSet {
			value.text = edit(value.text)
		}
		return value
	}
	sh.alloc(stringCost * len(value.list))
	edited := make([]string, len(value.list))
	for i, element := range value.list {
		sh.p.Check()
		edited[i] = edit(element)
	}
	value.list = edited
	return value
}

func (c *compiler) trim(node *syntax.Param) operator {
	word, longest, front := c.pattern(node.Arg), len(node.Op) == 2, node.Op[0] == '#'
	return func(sh *Shell, _ *parameter, value operand) operand {
		pattern := word.compile(sh, sh.patternFlags())
		return sh.each(value, func(s string) string {
			if front {
				return trimmed(s[max(pattern.Prefix(&sh.p.Account, s, longest), 0):], s)
			}
			if start := pattern.Suffix(&sh.p.Account, s, longest); start >= 0 {
				return trimmed(s[:start], s)
			}
			return s
		})
	}
}

func (c *compiler) replace(node *syntax.Param) operator {
	word, replacement := c.pattern(node.Arg), newWord(nil)
	if node.Arg2 != nil {
		replacement = c.word(node.Arg2, tildeAtStart)
	}
	plain := replacement.isConstant && !strings.ContainsAny(replacement.constant, `&\`)
	// An anchor also counts if it comes from an expansion.
	mayAnchor := node.Op == "/" && len(word.word.parts) > 0 && !word.word.parts[0].quoted && !word.isConstant
	return func(sh *Shell, _ *parameter, value operand) operand {
		r := replacer{sh: sh, op: node.Op, pattern: word.compile(sh, sh.matchFlags())}
		if p := r.pattern; mayAnchor && p.text != "" && (p.text[0] == '#' || p.text[0] == '%') {
			r.op, r.pattern = "/"+p.text[:1], &compiledPattern{sh.compilePattern(p.text[1:], p.flags), p.text[1:], p.flags}
		}
		if misreadsLength(r.pattern.text) {
			return value
		}
		if plain || !sh.opts[optPatsubReplacement] {
			r.with = replacement.text(sh)
		} else {
			r.with = replacement.escaped(sh, quoteReplacement)
			r.expands = strings.ContainsAny(r.with, `&\`)
		}
		return sh.each(value, r.apply)
	}
}

// misreadsLength reports whether bash 5.2 finds no match for a pattern because
// it counts [^]…] as two characters, and tries only text of that length.
func misreadsLength(glob string) bool {
	return len(glob) > 3 && (strings.Contains(glob, "[^]") || strings.Contains(glob, "[!]")) && !strings.ContainsAny(glob, `*(\`)
}

func quoteReplacement(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, `\`, `\\`), "&", `\&`)
}

type replacer struct {
	sh      *Shell
	op      string
	pattern *compiledPattern
	with    string
	expands bool // with holds & or backslashes
}

func (r *replacer) find(s string) (start, end int) {
	account := &r.sh.p.Account
	switch {
	case r.op == "/#":
		end = r.pattern.Prefix(account, s, true)
		return min(end, 0), end
	case r.op == "/%":
		return r.pattern.Suffix(account, s, true), len(s)
	case r.pattern.text == "":
		return -1, -1
	}
	return r.pattern.Find(account, s)
}

func (r *replacer) apply(s string) string {
	sh := r.sh
	start, end := r.find(s)
	if start < 0 {
		return s
	}
	out := sh.grow(sh.takeScratch(), len(s))
	for start >= 0 {
		out = r.appendReplacement(sh.appendString(out, s[:start]), s[start:end])
		if s = s[end:]; s == "" || r.op != "//" {
			break
		}
		if start == end {
			size := sh.offset(s, 1)
			if out, s = sh.appendString(out, s[:size]), s[size:]; s == "" {
				break
			}
		}
		sh.p.Check()
		start, end = r.find(s)
	}
	return sh.finishString(sh.appendString(out, s))
}

// finishString turns a buffer from takeScratch into a string.
func (sh *Shell) finishString(b []byte) string {
	if cap(b) > maxScratch && cap(b) <= 2*len(b) {
		return tool.String(b)
	}
	sh.alloc(len(b))
	sh.keepScratch(b)
	return string(b)
}

func (r *replacer) appendReplacement(out []byte, match string) []byte {
	if !r.expands {
		return r.sh.appendString(out, r.with)
	}
	for i := 0; i < len(r.with); i++ {
		piece := r.with[i : i+1]
		if piece == "&" {
			piece = match
		} else if rest := r.with[i:]; strings.HasPrefix(rest, `\&`) || strings.HasPrefix(rest, `\\`) {
			i++
			piece = rest[1:2]
		}
		out = r.sh.appendString(out, piece)
	}
	return out
}

func (c *compiler) changeCase(node *syntax.Param) operator {
	change, all := unicode.ToUpper, len(node.Op) == 2
	switch node.Op[0] {
	case ',':
		change = unicode.ToLower
	case '~':
		change = swapCase
	}
	word := c.pattern(node.Arg)
	return func(sh *Shell, _ *parameter, value operand) operand {
		only := word.compile(sh, sh.patternFlags())
		if only.text == "" && !strings.ContainsAny(node.Arg.Raw, `"'`) {
			only = nil
		}
		return sh.each(value, func(s string) string { return sh.mapCase(s, change, all, only) })
	}
}

func swapCase(r rune) rune {
	if unicode.IsUpper(r) {
		return unicode.ToLower(r)
	}
	return unicode.ToUpper(r)
}

// mapCase changes the first character of s, or all, if they match only.
func (sh *Shell) mapCase(s string, change func(rune) rune, all bool, only *compiledPattern) string {
	out, wide := sh.grow(sh.takeScratch(), len(s)+len(s)/2), sh.utf8()
	for more := true; s != "" && more; more = all {
		r, size := rune(s[0]), 1
		if r >= utf8.RuneSelf && wide {
			r, size = utf8.DecodeRuneInString(s)
		}
		if (size > 1 || r < utf8.RuneSelf) && (only == nil || only.Match(&sh.p.Account, s[:size])) {
			out = utf8.AppendRune(out, change(r))
		} else {
			out = append(out, s[:size]...)
		}
		s = s[size:]
	}
	return sh.finishString(append(out, s...))
}

func (c *compiler) slice(node *syntax.Param) operator {
	offset := c.arithmetic(node.Arg)
	var length *arithmetic
	if node.Arg2 != nil {
		length = c.arithmetic(node.Arg2)
	}
	return func(sh *Shell, p *parameter, value operand) operand {
		var v *variable
		if p.sub.isAll() {
			if v, _ = sh.lookup(reference{sym: p.sym}); !v.is(attrArray) && v.count() > 0 {
				value = operand{}
				value.text, value.isSet = v.scalar()
			}
		}
		if !value.isSet && !value.isList {
			return value
		}
		start, count := offset.eval(sh), int64(math.MaxInt64)
		if length != nil {
			count = length.eval(sh)
		}
		ok := count >= 0
		switch {
		case !value.isList:
			value.text, ok = sh.substring(value.text, start, count)
		case p.sym == nil:
			value.list = sh.sliceParams(start, max(count, 0))
			ok = ok || start > int64(len(sh.params))+1 || start < -int64(len(sh.params))-1
		case ok:
			value.list = sh.sliceArray(v, start, count)
		default:
			ok = len(sh.sliceArray(v, start, 1)) == 0
		}
		if !ok {
			sh.abortf("%s: substring expression < 0", node.Arg2.Raw)
		}
		return value
	}
}

func (sh *Shell) substring(s string, start, count int64) (string, bool) {
	if start < 0 {
		if start += int64(sh.length(s)); start < 0 {
			return "", true
		}
	}
	rest := s[sh.offset(s, start):]
	if count < 0 {
		if rest == "" && start > int64(sh.length(s)) {
			return "", true
		}
		if count += int64(sh.length(rest)); count < 0 {
			return "", false
		}
	}
	return trimmed(rest[:sh.offset(rest, count)], s), true
}

func sliceList(list []string, start, count int64) []string {
	if start < 0 || start > int64(len(list)) {
		return nil
	}
	list = list[start:]
	return list[:min(count, int64(len(list)))]
}

func (sh *Shell) sliceParams(start, count int64) []string {
	if start < 0 {
		start += int64(len(sh.params)) + 1
	}
	if start != 0 {
		return sliceList(sh.params, start-1, count)
	}
	sh.alloc(stringCost * len(sh.params))
	return sliceList(append([]string{sh.name}, sh.params...), 0, count)
}

func (sh *Shell) sliceArray(v *variable, start, count int64) (list []string) {
	if v.count() == 0 {
		return nil
	}
	if v.list == nil { // bash counts the elements of an associative array from 1, and also from 0
		if start < 0 {
			start += int64(v.count()) + 1
		}
		sh.alloc(4 * stringCost * v.count())
		return sliceList(v.values(), start-min(max(start, 0), 1), count)
	}
	if start < 0 {
		if start += v.list.end; start < 0 {
			return nil
		}
	}
	sh.alloc(2 * stringCost * int(min(count, int64(v.count()))))
	list = make([]string, 0, min(count, int64(v.count())))
	for _, element := range v.list.from(start) {
		if int64(len(list)) == count {
			break
		}
		list = append(list, element)
	}
	return list
}
