// Package files holds the tools that list, make, copy and remove files.
package files

import "github.com/whelk-sh/whelk/internal/tool"

// Tools is this package's part of the registry.
var Tools = []*tool.Spec{
	&basenameSpec, &chgrpSpec, &chmodSpec, &chownSpec, &cpSpec, &ddSpec, &dfSpec, &dirnameSpec, &duSpec,
	&installSpec, &linkSpec, &lnSpec, &lsSpec, &mkdirSpec, &mkfifoSpec, &mktempSpec, &mvSpec, &readlinkSpec,
	&realpathSpec, &rmSpec, &rmdirSpec, &statSpec, &syncSpec, &touchSpec, &treeSpec, &truncateSpec, &unlinkSpec,
}
