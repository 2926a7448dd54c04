// Package text is the tools that count, select, reorder and lay out lines.
package text

import (
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/text/recode"
	"github.com/whelk-sh/whelk/internal/tools/text/sorting"
)

// Tools is this package's part of the registry.
var Tools = []*tool.Spec{
	&catSpec, &columnSpec, &commSpec, &csplitSpec, &cutSpec, &envsubstSpec, &expandSpec, &fmtSpec, &foldSpec, &headSpec, &joinSpec,
	&nlSpec, &numfmtSpec, &pasteSpec, &prSpec, &revSpec, &seqSpec, &shufSpec, &sorting.Spec, &splitSpec, &tacSpec, &tailSpec,
	&teeSpec, &trSpec, &tsortSpec, &unexpandSpec, &uniqSpec, &wcSpec, &yesSpec,
	&recode.DOSToUnix, &recode.Iconv, &recode.UnixToDOS,
}
