//go:build !unix

package vfs

import (
	"io/fs"
	"os"
	"time"
)

const openNonblocking = 0

func addHostFacts(*attributes, fs.FileInfo) {}

func setLinkTimes(*os.Root, string, time.Time, time.Time) error { return ENOTSUP }
