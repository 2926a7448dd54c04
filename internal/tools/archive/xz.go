package archive

import (
	"github.com/whelk-sh/whelk/internal/compress"
	"github.com/whelk-sh/whelk/internal/tool"
)

const (
	xzVersion = "XZ Utils 5.4.1"
	xzDiffers = "Compresses less than xz does, in blocks of at most 2 MiB. No .lzma files, or branch and delta filters."
	xzFlags   = filterFlags + `--fast  compress as quickly as possible
-z, --compress  compress
-l, --list  check compressed files and print their sizes
-S, --suffix=SUFFIX  use SUFFIX in place of .xz
-F, --format=FORMAT  xz or auto
-C, --check=CHECK  crc64
-Q, --no-warn  let warnings leave the status at 0
-e, --extreme  no effect
-T, --threads=N  no effect: all cores are used
-M, --memlimit=SIZE, --memory=SIZE  no effect: the sandbox's limit holds
`
)

var xzDialect = dialect{
	format:   compress.XZ,
	stdin:    "(stdin)",
	suffixes: [][2]string{{".xz", ""}, {".txz", ".tar"}},
	says: [numFaults]complaint{
		cannotOpen:    {1, false, "{me}: {file}: {why}"},
		cannotUse:     {1, false, "{me}: {file}: {why}"},
		isDirectory:   {2, true, "{me}: {file}: Is a directory, skipping"},
		isSymlink:     {2, true, "{me}: {file}: Is a symbolic link, skipping"},
		notRegular:    {2, true, "{me}: {file}: Not a regular file, skipping"},
		hasLinks:      {2, true, "{me}: {file}: Input file has more than one hard link, skipping"},
		hasSuffix:     {2, true, "{me}: {file}: File already has `{why}' suffix, skipping"},
		unknownSuffix: {2, true, "{me}: {file}: Filename has an unknown suffix, skipping"},
		outputExists:  {1, false, "{me}: {file}: File exists"},
		toTerminal:    {1, false, "{me}: Compressed data cannot be written to a terminal"},
		notCompressed: {1, false, "{me}: {file}: File format not recognized"},
		truncated:     {1, false, "{me}: {file}: Unexpected end of input"},
		corrupt:       {1, false, "{me}: {file}: Compressed data is corrupt"},
		badChecksum:   {1, false, "{me}: {file}: Compressed data is corrupt"},
		trailingData:  {1, false, "{me}: {file}: Compressed data is corrupt"},
	},
}

func xz(c *tool.Call) error {
	if format := c.Value("format", "xz"); format != "xz" && format != "auto" {
		return c.Unsupported("--format=" + format)
	}
	if check := c.Value("check", "crc64"); check != "crc64" {
		return c.Unsupported("--check=" + check)
	}
	f := newFilter(c, &xzDialect)
	if c.Has("list") {
		return f.list(xzList)
	}
	f.report = func(o outcome) {
		if f.verbose {
			c.Stderrf("%s: %d B / %d B = %.3f\n", o.from, o.packed, o.plain, float64(o.packed)/float64(max(o.plain, 1)))
		}
	}
	err := f.run()
	if c.Has("no-warn") {
		c.Status = f.status
	}
	return err
}
