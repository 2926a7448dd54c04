package archive

import "github.com/whelk-sh/whelk/internal/tool"

// Tools is this package's part of the registry.
var Tools = []*tool.Spec{}
