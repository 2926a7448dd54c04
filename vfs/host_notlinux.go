//go:build !linux

package vfs

import "os"

func hostSource(root *os.Root) source { return rootSource{root} }
