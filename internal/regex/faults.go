package regex

import (
	"cmp"
	"strings"
	"unicode/utf8"
)

// fault is a mistake in a pattern of the Perl family.
type fault uint8

const (
	unclosedGroup fault = iota
	unopenedGroup
	unclosedClass
	nothingToRepeat
	missingCount
	unclosedCount
	hugeCount
	reversedCount
	reversedRange
	classInRange
	unknownClass
	classOutsideBrackets
	unknownProperty
	unknownEscape
	trailingBackslash
	badCodePoint
	badFlag
	badName
	duplicateName
	noSuchGroup
	badCondition
	variableLookBehind
	noLookAround
	noBackReference
)

// faultMessages has each library's wording; PCRE's stands in for a missing one.
var faultMessages = [...]struct{ pcre, rust, oniguruma string }{
	unclosedGroup:        {"missing closing parenthesis", "unclosed group", "end pattern with unmatched parenthesis"},
	unopenedGroup:        {"unmatched closing parenthesis", "unopened group", "unmatched close parenthesis"},
	unclosedClass:        {"missing terminating ] for character class", "unclosed character class", "premature end of char-class"},
	nothingToRepeat:      {"quantifier does not follow a repeatable item", "repetition operator missing expression", "target of repeat operator is not specified"},
	missingCount:         {rust: "repetition quantifier expects a valid decimal"},
	unclosedCount:        {rust: "unclosed counted repetition"},
	hugeCount:            {"number too big in {} quantifier", "", "too big number for repeat range"},
	reversedCount:        {"numbers out of order in {} quantifier", "invalid repetition count range, the start must be <= the end", ""},
	reversedRange:        {"range out of order in character class", "invalid character class range, the start must be <= the end", "empty range in char class"},
	classInRange:         {"invalid range in character class", "invalid range boundary, must be a literal", "char-class value at end of range"},
	unknownClass:         {"unknown POSIX class name", "", "invalid POSIX bracket type"},
	classOutsideBrackets: {pcre: "POSIX named classes are supported only within a class"},
	unknownProperty:      {`unknown property after \P or \p`, "Unicode property not found", "invalid character property name"},
	unknownEscape:        {`unrecognized character follows \`, "unrecognized escape sequence", ""},
	trailingBackslash:    {`\ at end of pattern`, "incomplete escape sequence, reached end of pattern prematurely", "end pattern at escape"},
	badCodePoint:         {`character code point value in \x{} or \o{} is too large`, "invalid hexadecimal digit", "invalid code point value"},
	badFlag:              {"unrecognized character after (? or (?-", "unrecognized flag", "undefined group option"},
	badName:              {"subpattern name expected", "invalid capture group character", "invalid group name"},
	duplicateName:        {"two named subpatterns have the same name (PCRE2_DUPNAMES not set)", "duplicate capture group name", ""},
	noSuchGroup:          {"reference to non-existent subpattern", "", "invalid backref number/name"},
	badCondition:         {pcre: "conditional subpattern contains more than two branches"},
	variableLookBehind:   {pcre: "lookbehind assertion is not fixed length"},
	noLookAround:         {rust: "look-around, including look-ahead and look-behind, is not supported"},
	noBackReference:      {rust: "backreferences are not supported"},
}

// fail rejects the pattern for a fault in source[start:end].
func (p *parser) fail(f fault, start, end int) {
	messages := faultMessages[f]
	switch p.Syntax {
	case Rust:
		indent := strings.Repeat(" ", utf8.RuneCountInString(p.source[:start]))
		marks := strings.Repeat("^", max(utf8.RuneCountInString(p.source[start:min(end, len(p.source))]), 1))
		reject("regex parse error:\n    " + p.source + "\n    " + indent + marks + "\nerror: " + cmp.Or(messages.rust, messages.pcre))
	case Oniguruma:
		reject(cmp.Or(messages.oniguruma, messages.pcre))
	}
	reject(messages.pcre)
}
