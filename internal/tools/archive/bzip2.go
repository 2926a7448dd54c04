package archive

import (
	"github.com/whelk-sh/whelk/internal/compress"
	"github.com/whelk-sh/whelk/internal/tool"
)

const (
	bzip2Version = "bzip2 1.0.8"
	bzip2Differs = "The compressed bytes are not bzip2's: each block is a stream of its own. Messages about damage are one line."
	bzip2Flags   = filterFlags + `--fast  use the smallest blocks
-z, --compress  compress
-s, --small  no effect
`
)

var bzip2Dialect = dialect{
	format:   compress.Bzip2,
	stdin:    "(stdin)",
	suffixes: [][2]string{{".bz2", ""}, {".bz", ""}, {".tbz2", ".tar"}, {".tbz", ".tar"}},
	says: [numFaults]complaint{
		cannotOpen:    {1, false, "{me}: Can't open input file {file}: {why}."},
		cannotUse:     {1, false, "{me}: {file}: {why}."},
		isDirectory:   {1, false, "{me}: Input file {file} is a directory."},
		isSymlink:     {1, false, "{me}: Input file {file} is not a normal file."},
		notRegular:    {1, false, "{me}: Input file {file} is not a normal file."},
		hasLinks:      {1, false, "{me}: Input file {file} has {why}."},
		hasSuffix:     {1, false, "{me}: Input file {file} already has {why} suffix."},
		unknownSuffix: {0, true, "{me}: Can't guess original name for {file} -- using {file}.out"},
		outputExists:  {1, false, "{me}: Output file {file} already exists."},
		toTerminal:    {1, false, "{me}: I won't write compressed data to a terminal."},
		notCompressed: {2, false, "{me}: {file} is not a bzip2 file."},
		truncated:     {2, false, "{me}: {file}: file ends unexpectedly"},
		corrupt:       {2, false, "{me}: {file}: data integrity (CRC) error in data"},
		badChecksum:   {2, false, "{me}: {file}: data integrity (CRC) error in data"},
		trailingData:  {0, true, "\n{me}: {file}: trailing garbage after EOF ignored"},
	},
}

func bzip2(c *tool.Call) error {
	f := newFilter(c, &bzip2Dialect)
	width := len(f.stdin)
	for _, name := range c.Args {
		width = max(width, len(name))
	}
	f.report = func(o outcome) {
		if !f.verbose {
			return
		}
		c.Stderrf("  %-*s ", width+1, o.from+":")
		switch plain, packed := float64(o.plain), float64(o.packed); {
		case f.test:
			c.Stderrf("ok\n")
		case f.decompress:
			c.Stderrf("done\n")
		case plain == 0:
			c.Stderrf(" no data compressed.\n")
		default:
			c.Stderrf("%6.3f:1, %6.3f bits/byte, %5.2f%% saved, %d in, %d out.\n", plain/packed, 8*packed/plain, 100*(1-packed/plain), o.plain, o.packed)
		}
	}
	return f.run()
}
