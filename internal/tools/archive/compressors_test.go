package archive_test

import (
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

var compressorCases = []shelltest.Case{
	{Name: "files are replaced, with their attributes",
		Script: `for z in gzip bzip2 xz; do seq 3 >f; chmod 640 f; touch -d @86400 f; $z f; stat -c '%n %a %Y' f*; $z -d f.*; echo f* $(cat f); done`,
		Stdout: "f.gz 640 86400\nf 1 2 3\nf.bz2 640 86400\nf 1 2 3\nf.xz 640 86400\nf 1 2 3\n"},
	{Name: "zstd keeps its input", Script: `echo a >f; zstd -q19 f; unzstd -q f.zst -o g; zstd -q --rm g; echo *; zstdcat g.zst f`,
		Stdout: "f f.zst g.zst\na\na\n"},
	{Name: "streams in a row", Script: `for z in gzip bzip2 xz zstd; do { echo a | $z -9c; $z </dev/null; echo b | $z -1; } | $z -dc | xargs; done`,
		Stdout: "a b\na b\na b\na b\n"},
	{Name: "gzip header", Script: `echo a >f; touch -d @258 f; gzip -c f | head -c 12 | od -An -tx1; gzip -nc f | head -c 10 | od -An -tx1`,
		Stdout: " 1f 8b 08 08 02 01 00 00 00 03 66 00\n 1f 8b 08 00 00 00 00 00 00 03\n"},
	{Name: "stored name", Script: `echo a >é; gzip é; mv é.gz x.gz; gunzip -N x; echo *`, Stdout: "é\n"},
	{Name: "suffixes", Script: `echo a | gzip >a.tgz; gunzip a.tgz; gzip -S .x a.tar; echo *`, Stdout: "a.tar.x\n"},
	{Name: "recursion", Script: `mkdir -p d/e; echo a >d/e/f; gzip -r d; gzip -r d; echo d/e/*; zcat -r d`, Stdout: "d/e/f.gz\na\n"},
	{Name: "list", Script: `seq 100 >f; gzip f; gzip -l f.gz | awk '{print $2, $4}'`, Stdout: "uncompressed uncompressed_name\n292 f\n"},
	{Name: "plain data passes with -f", Script: `echo a | zcat -f; echo a | zcat`, Stdout: "a\n", Stderr: "\ngzip: stdin: not in gzip format\n", Status: 1},
	{Name: "warnings", Script: `mkdir d; echo a >f; gzip -k f; gzip d f f.gz; echo $?; gunzip -q f; echo $?`, Stdout: "2\n0\n",
		Stderr: "gzip: d is a directory -- ignored\ngzip: f.gz already exists;\tnot overwritten\ngzip: f.gz already has .gz suffix -- unchanged\n"},
	{Name: "a cut file is kept and leaves no output", AnyStderr: true,
		Script: `for z in gzip:gz bzip2:bz2 xz:xz zstd:zst; do seq 9000 | ${z%:*} | head -c 300 >f.${z#*:}; ${z%:*} -d f.${z#*:}; echo $?; done; echo *`,
		Stdout: "1\n2\n1\n1\nf.bz2 f.gz f.xz f.zst\n"},
	{Name: "trailing data", Script: `{ echo a | gzip; echo rest; } | gunzip`, Stdout: "a\n", Status: 2,
		Stderr: "\ngzip: stdin: decompression OK, trailing garbage ignored\n"},
	{Name: "xz looks at the content before the suffix", Script: `echo a >f; unxz f`, Stderr: "unxz: f: File format not recognized\n", Status: 1},
	{Name: "the reader may stop early", Script: `yes | gzip | gunzip | head -n1`, Stdout: "y\n"},
	{Name: "xz and zstd list their files", Script: `seq 9000 >n; xz -k n; cat n.xz n.xz >m.xz; xz -l n.xz m.xz | cut -c1-13,28-39,48-; zstd -q n; cp n.zst m.zst; zstd -l n.zst m.zst | awk '{print $1, $2, $5, $6, $8, $9}'; xz -l n; xz -l <n.xz`,
		Stdout: "Strms  BlocksUncompressed Check   Filename\n    1       1    42.9 KiB CRC64   n.xz\n    2       2    85.7 KiB CRC64   m.xz\n---------------------------------------------------------\n    3       3   128.6 KiB CRC64   2 files\nFrames Skips Ratio Check  \n1 0 42.9 KiB XXH64 n.zst\n1 0 42.9 KiB XXH64 m.zst\n-----------------------------------------------------------------     \n2 0 85.7 KiB XXH64 2\n", Stderr: "xz: n: File format not recognized\nxz: --list does not support reading from standard input\n", Status: 1},
}

func TestCompressors(t *testing.T)       { shelltest.Run(t, compressorCases) }
func TestCompressorsInBash(t *testing.T) { shelltest.Confirm(t, compressorCases) }
