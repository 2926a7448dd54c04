package syntax

import (
	"fmt"
	"strings"
)

// Error is a fault at a place in a program.
type Error struct {
	Program *Program
	Span
	Message string
}

// Error shows the line with the fault underlined, as jq does.
func (e *Error) Error() string {
	source := e.Program.Source
	start := strings.LastIndexByte(source[:e.Start], '\n') + 1
	line, _, _ := strings.Cut(source[start:], "\n")
	column := e.Start - start
	return fmt.Sprintf("%s at %s, line %d, column %d:\n    %s\n    %s%s",
		e.Message, e.Program.File, e.Program.line(e.Start), column+1, line,
		strings.Repeat(" ", column), strings.Repeat("^", max(min(e.End-e.Start, len(line)-column), 1)))
}

func (p *Program) line(offset int) int { return 1 + strings.Count(p.Source[:offset], "\n") }
