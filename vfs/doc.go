// Package vfs is the filesystem that scripts see.
//
// Start with [NewMemory]; add host directories with [FS.MountHost] and any
// [io/fs.FS] with [FS.MountFS]. [FS.As] gives the view of one user, and
// [FS.Fork] an independent copy in constant time.
//
// Calls behave as Linux's do, on every platform, except that reading does not
// update access times. Paths resolve component by component inside the virtual
// root, and so do the host's symbolic links, so none leads out of it. Under a
// mount, files that look like secrets are listed but cannot be read or changed.
//
// Errors are [io/fs.PathError] values that wrap an [Errno], a [Refusal] or the
// error of the [Quota]. None names a host path. An FS is safe for concurrent
// use, and readers do not wait for each other.
package vfs
