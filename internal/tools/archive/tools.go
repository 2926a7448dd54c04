// Package archive holds tar, zip and unzip, and the compressors.
package archive

import (
	"io"

	"github.com/whelk-sh/whelk/internal/tool"
)

// Tools is this package's part of the registry.
var Tools = []*tool.Spec{
	&tarSpec, &zipSpec, &unzipSpec, &zipinfoSpec,
	{Name: "gzip", Summary: "Compress files.", Usage: filterUsage, Flags: gzipFlags, Version: gzipVersion, Rewrite: levelFlags, Run: gzip, Differs: gzipDiffers},
	{Name: "gunzip", Summary: "Decompress gzip files.", Usage: filterUsage, Flags: gzipFlags, Version: gzipVersion, Rewrite: levelFlags, Run: gzip},
	{Name: "zcat", Summary: "Print the content of gzip files.", Usage: filterUsage, Flags: gzipFlags, Version: gzipVersion, Rewrite: levelFlags, Run: gzip},
	{Name: "bzip2", Summary: "Compress files.", Usage: filterUsage, Flags: bzip2Flags, Version: bzip2Version, Rewrite: levelFlags, Run: bzip2, Differs: bzip2Differs},
	{Name: "bunzip2", Summary: "Decompress bzip2 files.", Usage: filterUsage, Flags: bzip2Flags, Version: bzip2Version, Rewrite: levelFlags, Run: bzip2},
	{Name: "bzcat", Summary: "Print the content of bzip2 files.", Usage: filterUsage, Flags: bzip2Flags, Version: bzip2Version, Rewrite: levelFlags, Run: bzip2},
	{Name: "xz", Summary: "Compress files.", Usage: filterUsage, Flags: xzFlags, Version: xzVersion, Rewrite: levelFlags, Run: xz, Differs: xzDiffers},
	{Name: "unxz", Summary: "Decompress xz files.", Usage: filterUsage, Flags: xzFlags, Version: xzVersion, Rewrite: levelFlags, Run: xz},
	{Name: "xzcat", Summary: "Print the content of xz files.", Usage: filterUsage, Flags: xzFlags, Version: xzVersion, Rewrite: levelFlags, Run: xz},
	{Name: "zstd", Summary: "Compress files.", Usage: filterUsage, Flags: zstdFlags, Version: zstdVersion, Rewrite: levelFlags, Run: zstd, Differs: zstdDiffers},
	{Name: "unzstd", Summary: "Decompress zstd files.", Usage: filterUsage, Flags: zstdFlags, Version: zstdVersion, Rewrite: levelFlags, Run: zstd},
	{Name: "zstdcat", Summary: "Print the content of zstd files.", Usage: filterUsage, Flags: zstdFlags, Version: zstdVersion, Rewrite: levelFlags, Run: zstd},
}

// pump copies r to w and tells which side failed. Unlike [io.Copy] it heeds a
// stopped process, which matters where much comes of little input.
func pump(c *tool.Call, w io.Writer, r io.Reader) (n int64, readErr, writeErr error) {
	in := c.WrapInput(r)
	defer in.Close()
	in.Detached = true
	for chunk := in.Chunk(); len(chunk) > 0; chunk = in.Chunk() {
		if _, err := w.Write(chunk); err != nil {
			c.Check()
			return n, nil, err
		}
		n += int64(len(chunk))
	}
	c.Check()
	return n, in.Err(), nil
}

// counter counts what is written through it.
type counter struct {
	w io.Writer
	n int64
}

func (c *counter) Write(p []byte) (int, error) {
	n, err := c.w.Write(p)
	c.n += int64(n)
	return n, err
}

// count returns how often a flag was given.
func count(c *tool.Call, flag string) int { return len(c.Values(flag)) }
