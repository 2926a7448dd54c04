// Package text is the tools that count, select, reorder and lay out lines.
package text

import (
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/text/sorting"
)

// Tools is this package's part of the registry.
var Tools = []*tool.Spec{
	&catSpec, &cutSpec, &headSpec, &pasteSpec, &seqSpec, &sorting.Spec, &tacSpec, &tailSpec, &teeSpec, &trSpec, &uniqSpec, &wcSpec, &yesSpec,
}
