package grep

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
)

// patternList is the patterns of a search, and the files that they came from.
type patternList struct {
	texts   []string
	given   bool // by a flag, so that no operand is a pattern
	sources []patternSource
}

type patternSource struct {
	file       string
	start, end int // in texts
}

func (p *patternList) addLines(c *tool.Call, text, file string) {
	p.given = true
	start := len(p.texts)
	p.texts = budget.Grow(&c.Account, p.texts, strings.Count(text, "\n")+1)
	p.texts = slices.AppendSeq(p.texts, strings.SplitSeq(text, "\n"))
	if file != "" {
		p.sources = append(p.sources, patternSource{file, start, len(p.texts)})
	}
}

func (p *patternList) addFile(c *tool.Call, name string) error {
	p.given = true
	data, err := c.ReadFile(name)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if len(data) > 0 {
		p.addLines(c, strings.TrimSuffix(tool.String(data), "\n"), name)
	}
	return nil
}

// origin returns "FILE:LINE: " for a pattern that came from a file.
func (p *patternList) origin(i int) string {
	for _, source := range p.sources {
		if source.start <= i && i < source.end {
			return source.file + ":" + strconv.Itoa(i-source.start+1) + ": "
		}
	}
	return ""
}
