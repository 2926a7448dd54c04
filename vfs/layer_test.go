package vfs

import (
	"io/fs"
	"testing"
	"time"
)

// Stored sessions hold fingerprints, so other values would make every change in them a conflict.
func TestFingerprintsOfVersion1(t *testing.T) {
	for mode, want := range map[fs.FileMode]uint64{0o644: 0x250efa314bdcaa3c, fs.ModeDir | 0o755: 0x3d7f628ca64afcf1} {
		n := &node{mode: mode, content: content{size: 12}, mtime: time.Unix(1000, 5), ctime: time.Unix(2000, 6)}
		if got := fingerprint(n); got != want {
			t.Errorf("%v: got %#x", mode, got)
		}
	}
}
