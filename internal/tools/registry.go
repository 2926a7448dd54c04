// Package tools is the registry of the programs in a sandbox's /usr/bin.
package tools

import (
	"slices"

	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/archive"
	"github.com/whelk-sh/whelk/internal/tools/awk"
	"github.com/whelk-sh/whelk/internal/tools/bc"
	"github.com/whelk-sh/whelk/internal/tools/binary"
	"github.com/whelk-sh/whelk/internal/tools/diff"
	"github.com/whelk-sh/whelk/internal/tools/files"
	"github.com/whelk-sh/whelk/internal/tools/find"
	"github.com/whelk-sh/whelk/internal/tools/grep"
	"github.com/whelk-sh/whelk/internal/tools/jq"
	"github.com/whelk-sh/whelk/internal/tools/sed"
	"github.com/whelk-sh/whelk/internal/tools/system"
	"github.com/whelk-sh/whelk/internal/tools/text"
	"github.com/whelk-sh/whelk/internal/tools/web"
)

// All returns every tool, family by family.
func All() []*tool.Spec {
	return slices.Concat(
		archive.Tools,
		awk.Tools,
		bc.Tools,
		binary.Tools,
		diff.Tools,
		files.Tools,
		find.Tools,
		grep.Tools,
		jq.Tools,
		sed.Tools,
		system.Tools,
		text.Tools,
		web.Tools,
	)
}
