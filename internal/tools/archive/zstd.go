package archive

import (
	"cmp"

	"github.com/whelk-sh/whelk/internal/compress"
	"github.com/whelk-sh/whelk/internal/tool"
)

const (
	zstdVersion = "Zstandard 1.5.4"
	zstdDiffers = "The compressed bytes are not zstd's: there are four levels, and a frame for each 4 MiB. Reports sizes only with -v. No dictionaries."
	zstdFlags   = filterFlags + `--fast[=N]  compress as quickly as possible
-z, --compress  compress
-l, --list  check compressed files and print their sizes
-o FILE  write to FILE
-r, --recursive  do the files in directories
--rm  remove the input files
--ultra, --adapt, --rsyncable  no effect
--long[=N]  no effect
--no-progress, --progress  no effect
-T, --threads=N  no effect: all cores are used
--single-thread  no effect
-M, --memory=SIZE  no effect: the sandbox's limit holds
`
)

var zstdDialect = dialect{
	format:   compress.Zstd,
	stdin:    `/*stdin*\`,
	suffixes: [][2]string{{".zst", ""}, {".tzst", ".tar"}, {".gz", ""}, {".tgz", ".tar"}, {".xz", ""}, {".txz", ".tar"}},
	says: [numFaults]complaint{
		cannotOpen:    {1, false, "zstd: can't stat {file} : {why} -- ignored "},
		cannotUse:     {1, false, "zstd: {file}: {why} "},
		isDirectory:   {1, false, "zstd: {file} is a directory -- ignored "},
		isSymlink:     {1, false, "Warning : {file} is a symbolic link, ignoring "},
		unknownSuffix: {1, false, "zstd: {file}: unknown suffix; name the output with -o or use -c "},
		outputExists:  {1, false, "zstd: {file} already exists; not overwritten  "},
		toTerminal:    {1, false, "stdout is a console, aborting"},
		notCompressed: {1, false, "zstd: {file}: unsupported format "},
		truncated:     {1, false, "{file} : Read error (39) : premature end "},
		corrupt:       {1, false, "{file} : Decoding error (36) : Data corruption detected "},
		badChecksum:   {1, false, "{file} : Decoding error (36) : Restored data doesn't match checksum "},
		trailingData:  {1, false, "zstd: {file}: unsupported format "},
	},
}

func zstd(c *tool.Call) error {
	f := newFilter(c, &zstdDialect)
	if c.Has("list") {
		return f.list(zstdList)
	}
	f.keep, f.readsAny = c.Last("rm", "keep") != "rm", true
	f.force = f.force || c.Spec.Name == "zstdcat"
	if output := c.Value("o", ""); output == "-" {
		f.toStdout = true
	} else if c.Last("o", "stdout") == "o" && !f.test {
		f.output = output
	}
	if f.output != "" && (len(c.Args) > 1 || f.recursive) {
		return c.Unsupported("-o with several files")
	}
	f.report = func(o outcome) {
		switch {
		case !f.verbose:
		case f.decompress:
			c.Stderrf("%-20s: %d bytes \n", o.from, o.plain)
		default:
			c.Stderrf("%-20s :%6.2f%%   (%6d B => %6d B, %s) \n",
				o.from, 100*float64(o.packed)/float64(max(o.plain, 1)), o.plain, o.packed, cmp.Or(o.to, `/*stdout*\`))
		}
	}
	return f.run()
}
