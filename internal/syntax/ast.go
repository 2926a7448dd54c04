package syntax

// List is commands that run one after another.
type List struct {
	Items []*AndOr
}

// AndOr is pipelines joined by && and ||.
type AndOr struct {
	Pipelines  []*Pipeline
	Background bool // ends in &

	endsLine bool // bash keeps such breaks when it prints a substitution
}

// Pipeline is commands joined by |. The parser turns |& into a last 2>&1.
type Pipeline struct {
	Or        bool // follows ||; any other but the first follows &&
	Negated   bool
	Timed     bool
	PosixTime bool
	Stages    []*Stmt // empty after a bare ! or time
}

// Stmt is one command with its redirections.
type Stmt struct {
	Line   int // what $LINENO gives in bash
	Cmd    Command
	Redirs []*Redirect
}

// Command is one of the pointer types below.
type Command interface{ command() }

type (
	// Simple is assignments followed by a command's words.
	Simple struct {
		Assigns []*Assign
		Words   []*Word
	}
	// Group is { Body; }.
	Group struct{ Body *List }
	// Subshell is ( Body ).
	Subshell struct{ Body *List }
	// If is a chain of if and elif branches. Else may be nil.
	If struct {
		Branches []Branch
		Else     *List
	}
	// While is a while or until loop.
	While struct {
		Until      bool
		Cond, Body *List
	}
	// For is a for or select loop. Without "in", it runs over "$@".
	For struct {
		Select bool
		Name   string // not yet checked to be an identifier
		In     bool
		Words  []*Word
		Body   *List
	}
	// ArithFor is for ((Init; Cond; Step)). A blank expression is nil.
	ArithFor struct {
		Init, Cond, Step *Word
		Body             *List
	}
	// Case is case Word in Items esac.
	Case struct {
		Word  *Word
		Items []CaseItem
	}
	// ArithCommand is (( Expr )).
	ArithCommand struct{ Expr *Word }
	// CondCommand is [[ Expr ]].
	CondCommand struct{ Expr *Cond }
	// FuncDef defines a function. Its redirections belong to Body.
	FuncDef struct {
		Name *Word
		Body *Stmt
		Size int // bytes of source
	}
	// Coproc is coproc [Name] Body. Name defaults to COPROC.
	Coproc struct {
		Name string
		Body *Stmt
	}
)

// Branch is one condition of an [If] and what it guards.
type Branch struct{ Cond, Body *List }

// CaseItem is one arm of a [Case]. End is ";;", ";&" or ";;&".
type CaseItem struct {
	Patterns []*Word
	Body     *List // never nil
	End      string
}

// Cond is a node of a [[ ]] expression. Op is "&&" or "||" over Terms (a
// chain is one node), "!" or "(" over Terms[0], a unary test such as "-f" of
// Left, or a binary test of Left and Right. A lone word is a "-n" test.
type Cond struct {
	Op          string
	Terms       []*Cond
	Left, Right *Word
}

// Assign is Name[Index]=Value or Name=(Elements), also with +=.
type Assign struct {
	Name     string
	Index    *Word // nil without a subscript
	Append   bool
	Value    *Word // nil for an array
	Elements []Element
	Raw      string

	word *Word
}

// Element is one item of an array literal: Word, or [Key]=Value.
type Element struct {
	Word   *Word // the whole item, also when it has a key
	Key    *Word
	Append bool
	Value  *Word
}

// Redirect is one redirection. Op is one of
// < > >> >| <> <& >& &> &>> << <<- <<<.
type Redirect struct {
	Op   string
	FD   int    // -1 if not given
	Var  string // the name in {name}>file
	Word *Word  // the target, or the delimiter of a here-document
	Body *Word  // of a here-document: parts as inside double quotes, tabs stripped
}

// Word is text to expand. Raw is its source, less line continuations.
type Word struct {
	Parts []Part
	Raw   string
	// Assign is set on a command's word that has the form of an assignment.
	// Array literals are accepted after declare and its kin, and after eval,
	// let and alias; Parts then spells the whole text.
	Assign *Assign

	rewrites *rewrite
}

// Part is one of the pointer types below.
type Part interface{ part() }

type (
	// Lit is unquoted text, in which globs, extended globs and tildes count.
	// Neighbouring text is always one Lit.
	Lit struct{ Text string }
	// Quoted is text that stands for itself: '…', \c, a decoded $'…', and all
	// plain text inside double quotes, here-documents and arithmetic.
	Quoted struct{ Text string }
	// DoubleQuoted is "…" or $"…".
	DoubleQuoted struct{ Parts []Part }
	// CmdSubst is $(…) or `…`. Bash parses backquotes, and any substitution in
	// a here-document, only when it runs them, so their error waits in Err.
	CmdSubst struct {
		Body *List
		Err  *Error
		// Source, which starts on Line, is what bash parses anew for each run.
		// Aliases are expanded only then.
		Source string
		Line   int
	}
	// ProcSubst is <(…), or >(…) if Output.
	ProcSubst struct {
		Output bool
		Body   *List
	}
	// Arith is $((…)) or $[…]. Like every arithmetic word, Expr has parts as
	// inside double quotes, and is parsed as arithmetic after expansion.
	Arith struct{ Expr *Word }
	// BadSubst is a ${…} that is an error only when expanded.
	BadSubst struct{ Raw string }
	// Param is $name or ${…}.
	Param struct {
		Name     string // an identifier, digits, or one of @*#?-$!
		Index    *Word  // the subscript, parsed as a word that may hold blanks
		Length   bool   // ${#name}
		Indirect bool   // ${!name}, which with a subscript of @ or * and no Op lists keys
		Prefix   byte   // '@' or '*' in ${!name@} and ${!name*}
		// Op is "" or one of - :- = := ? :? + :+ # ## % %% / // /# /% ^ ^^ , ,,
		// ~ ~~ : @.
		Op string
		// Arg is the operand (never nil with an Op): a word, pattern, offset or the
		// letter after @. Inside double quotes the word of - = ? + has parts as in
		// double quotes, while patterns and replacements parse as if unquoted.
		Arg *Word
		// Arg2 is the replacement or the length, and nil if absent.
		Arg2 *Word
		Raw  string
	}
)

func (*Simple) command()       {}
func (*Group) command()        {}
func (*Subshell) command()     {}
func (*If) command()           {}
func (*While) command()        {}
func (*For) command()          {}
func (*ArithFor) command()     {}
func (*Case) command()         {}
func (*ArithCommand) command() {}
func (*CondCommand) command()  {}
func (*FuncDef) command()      {}
func (*Coproc) command()       {}

func (*Lit) part()          {}
func (*Quoted) part()       {}
func (*DoubleQuoted) part() {}
func (*CmdSubst) part()     {}
func (*ProcSubst) part()    {}
func (*Arith) part()        {}
func (*BadSubst) part()     {}
func (*Param) part()        {}

// Error is a syntax error.
type Error struct {
	Line, Col  int
	Message    string // bash's wording
	Source     string // the line that bash quotes after the message, or ""
	Incomplete bool   // the input ended too soon, so a prompt asks for more
	InArray    bool   // in an array literal: bash drops the line, sets status 1 and goes on
	InCond     bool   // in [[ ]]: bash 5.2 ends the script, but with the status that it already had
}

func (e *Error) Error() string { return e.Message }
