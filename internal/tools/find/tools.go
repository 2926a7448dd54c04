// Package find holds find and xargs.
package find

import "github.com/whelk-sh/whelk/internal/tool"

// Tools is this package's part of the registry.
var Tools = []*tool.Spec{&findSpec, &xargsSpec}

const findutils = "GNU findutils 4.9.0"

// commandSize is how many bytes of arguments go to one command, as on Linux.
const commandSize = 128 << 10
