package sed

import (
	"math"

	"github.com/whelk-sh/whelk/internal/tools/text/scan"
)

// skipIdleLines copies in one piece the lines ahead on which no command would act.
func (e *editor) skipIdleLines() {
	if e.file == nil || e.unbuffered || e.sharesStdin || len(e.appended) > 0 {
		return
	}
	// Leaving a byte behind keeps the last line, which $ selects, out of it.
	ahead := e.file.Buffered()
	ahead, last := e.idlePart(ahead[:max(len(ahead)-1, 0)])
	lines, count := e.sieve.Pass(ahead, e.delimiter)
	if count == 0 {
		return
	}
	if e.file.Take(len(lines)); !e.quiet {
		e.write(e.out, lines[:len(lines)-1], true)
	}
	if e.line += count; last != nil {
		e.lastPattern = last
	}
}

// idlePart cuts the text ahead short before the first line that a command may
// act on. It also returns the last pattern that the lines before it would try.
func (e *editor) idlePart(ahead []byte) (idle []byte, last *pattern) {
	count := math.MaxInt
	for next := 0; next < len(e.commands) && len(ahead) > 0; {
		cmd := &e.commands[next]
		if next++; cmd.name == '{' {
			next = cmd.target
		}
		switch from := cmd.from; {
		case cmd.negated || cmd.to != nil && cmd.state == rangeActive:
			return nil, nil
		case from == nil && cmd.name == 's' && cmd.subst.pattern != nil:
			last = cmd.subst.pattern
			ahead = e.sieve.Narrow(ahead, last.Regexp)
		case from == nil:
			return nil, nil
		case from.kind == atPattern && from.pattern != nil:
			last = from.pattern
			ahead = e.sieve.Narrow(ahead, last.Regexp)
		case from.kind == atLine:
			if from.line > e.line || cmd.to != nil && cmd.state == rangeWaiting {
				count = min(count, max(from.line-e.line-1, 0))
			}
		case from.kind != atLast:
			return nil, nil
		}
	}
	if count == 0 {
		return nil, nil
	}
	if count < len(ahead) {
		if end := scan.IndexNth(ahead, e.delimiter, count); end >= 0 {
			ahead = ahead[:end+1]
		}
	}
	return ahead, last
}
