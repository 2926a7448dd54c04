package regex

// Syntax names a dialect.
type Syntax uint8

// The dialects. Those before Perl prefer the longest match at the leftmost
// position; the others prefer the first alternative that matches.
const (
	Basic     Syntax = iota // POSIX basic, with GNU's \+ \? \| \w \b \< \` and the like
	Extended                // POSIX extended, with the same extensions and back-references
	Awk                     // gawk's: C escapes, also in brackets, and \y for a word boundary
	Emacs                   // the default of find -regex
	Fixed                   // a plain string
	Perl                    // PCRE2
	Rust                    // the regex crate, as in ripgrep
	Oniguruma               // as jq sets it up
)

// Options selects how a pattern is read and matched. It is comparable.
//
// Basic and Extended read \n and \t as glibc does, as plain letters: sed
// replaces such escapes before it compiles.
type Options struct {
	Syntax     Syntax
	IgnoreCase bool
	// SmartCase is IgnoreCase for patterns whose literals are all lower case.
	SmartCase bool
	// Bytes makes each byte a character, as under LC_ALL=C. Otherwise text is
	// UTF-8, and only a literal matches a byte that is not valid there.
	Bytes bool
	// Unicode takes Perl's \w, \d, \s and \b beyond ASCII, as in the other dialects.
	Unicode bool
	// Multiline makes ^ and $ match at each line. In Basic and Extended it
	// also keeps . and [^a] from matching a newline, like sed's M.
	Multiline bool
	// DotAll lets . match a newline in Perl, Rust and Oniguruma.
	DotAll bool
	// FreeSpacing is the x flag of Perl, Rust and Oniguruma.
	FreeSpacing bool
	// Longest prefers the longest match in Perl, Rust and Oniguruma.
	Longest bool
	// NotEmpty passes over empty matches, like jq's n.
	NotEmpty bool
	// Whole accepts only a match of the entire text, or line under Lines.
	Whole bool
	// Word accepts only a match with no word character on either side.
	Word bool
	// Lines treats the text as a block of lines that are each a subject of
	// their own: no match holds a terminator, and every anchor sees one line.
	// Leave the last terminator off, or an empty line follows it.
	Lines bool
	// CRLF lets $ take a carriage return before the end of a line, and keeps
	// classes from matching one under Lines.
	CRLF bool
	// Nul makes NUL the terminator for Lines and Multiline.
	Nul bool
	// Sed adds GNU sed's checks: [:space:] outside brackets, an unmatched )
	// and a repeated repetition in Basic are errors.
	Sed bool
	// Grep reads operators as GNU grep does: a leading * or a malformed
	// interval is no error in Extended, and [:space:] outside brackets is one.
	Grep bool
	// GrepExtents drops a leading repetition operator, even a lone {. GNU grep
	// reads a pattern that way to find what to print for -o and --color.
	GrepExtents bool
}

func (o *Options) longest() bool { return o.Syntax < Perl || o.Longest }

func (o *Options) terminator() byte {
	if o.Nul {
		return 0
	}
	return '\n'
}
