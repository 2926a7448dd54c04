package binary_test

import (
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

var dumpsCases = []shelltest.Case{
	{Name: "od by default", Script: `printf 'hello' | od; od </dev/null`,
		Stdout: "0000000 062550 066154 000157\n0000005\n0000000\n"},
	{Name: "od lines types up", Script: `printf 'hi\n\0\377 abc' | od -Ad -w8 -tx1z -td2 -c -a`,
		Stdout: "0000000  68  69  0a  00  ff  20  61  62  >hi... ab<\n          26984      10    8447   25185\n          h   i  \\n  \\0 377       a   b\n          h   i  nl nul del  sp   a   b\n0000008  63                              >c<\n             99\n          c\n          c\n0000009\n"},
	{Name: "od squeezes repeats", Script: `head -c 50 /dev/zero | od -Ax -tx8; head -c 4 /dev/zero | od -An -v -w2 -b`,
		Stdout: "000000 0000000000000000 0000000000000000\n*\n000030 0000000000000000\n000032\n 000 000\n 000 000\n"},
	{Name: "od joins files", Script: `printf abc > a; printf def > b; od -An -c -j2 -N3 a nope b; od -c a +1; od -j9 a`,
		Stdout: "   c   d   e\n0000001   b   c\n0000003\n",
		Stderr: "od: nope: No such file or directory\nod: cannot skip past end of combined input\n",
		Status: 1},
	{Name: "od reads no more than asked", Script: `printf abcdef > f; { od -An -N2 -c; cat; } < f`,
		Stdout: "   a   b\ncdef"},
	{Name: "od floats and byte order", Script: `printf '\0\0\200\77\315\314\314\75' | od -An -tf4 -tf8; printf '\1\2\3' | od -An -tu2 --endian=big`,
		Stdout: "               1             0.1\n          5.2386907257919585e-11\n   258   768\n"},
	{Name: "od strings", Script: `printf 'ab\0\1hello\0end' | od -S3`,
		Stdout: "0000004 hello\n"},
	{Name: "od errors", Script: `od -tq; od -td3; od -Aq; od -jx`,
		Stderr: "od: invalid character 'q' in type string ‘q’\nod: invalid type string ‘d3’;\nthis system doesn't provide a 3-byte integral type\nod: invalid output address radix 'q'; it must be one character from [doxn]\nod: invalid -j argument 'x'\n",
		Status: 1},
	{Name: "hexdump layouts", Script: `printf 'hello, world\n\0\1\200\377' > f; hexdump f; hd f; hexdump -n3 -c -d f; hexdump -C </dev/null`,
		Stdout: "0000000 6568 6c6c 2c6f 7720 726f 646c 000a 8001\n0000010 00ff                                   \n0000011\n00000000  68 65 6c 6c 6f 2c 20 77  6f 72 6c 64 0a 00 01 80  |hello, world....|\n00000010  ff                                                |.|\n00000011\n0000000   h   e   l                                                    \n0000000   25960   00108                                                \n0000003\n"},
	{Name: "hexdump formats", Script: `printf 'ab\n\200c' > f; hexdump -ve '1/1 "%02x"' f; echo; hexdump -e '"%_ad: " 4/1 "%_u " "\n"' f; hexdump -s1 -e '/2 "%u|"' f`,
		Stdout: "61620a8063\n0: a b lf 80\n4: c   \n2658|25472|"},
	{Name: "hexdump errors", Script: `hexdump -e x; hexdump -e '"%y"'; hexdump -e '/3 "%d"'; hexdump nope`,
		Stderr: "hexdump: bad format {x}\nhexdump: bad conversion character %y\nhexdump: bad byte count for conversion character d\nhexdump: nope: No such file or directory\nhexdump: all input file arguments failed\n",
		Status: 1},
	{Name: "xxd layouts", Script: `printf 'hello, world\n\0\377' > f; xxd f; xxd -g3 -c10 -u -o5 -s2 f; xxd -e f; xxd -b -l2 f; xxd -s -2 -plain f; xxd -i -c8 f`,
		Stdout: "00000000: 6865 6c6c 6f2c 2077 6f72 6c64 0a00 ff    hello, world...\n00000007: 6C6C6F 2C2077 6F726C 64  llo, world\n00000011: 0A00FF                   ...\n00000000: 6c6c6568 77202c6f 646c726f   ff000a  hello, world...\n00000000: 01101000 01100101                                      he\n00ff\nunsigned char f[] = {\n  0x68, 0x65, 0x6c, 0x6c, 0x6f, 0x2c, 0x20, 0x77,\n  0x6f, 0x72, 0x6c, 0x64, 0x0a, 0x00, 0xff\n};\nunsigned int f_len = 15;\n"},
	{Name: "xxd skips zeros", Script: `for n in 8 12 16; do head -c $n /dev/zero | xxd -a -c4; done`,
		Stdout: "00000000: 0000 0000  ....\n00000004: 0000 0000  ....\n00000000: 0000 0000  ....\n00000004: 0000 0000  ....\n00000008: 0000 0000  ....\n00000000: 0000 0000  ....\n*\n0000000c: 0000 0000  ....\n"},
	{Name: "xxd reverts", Script: `seq 300 > f; xxd f | xxd -r | cmp - f; xxd -p f | xxd -r -p | cmp - f; echo '68 69 0x21' | xxd -r -p; echo '2: 4142  CD' | xxd -r | od -An -c`,
		Stdout: "hi!  \\0  \\0   A   B\n"},
	{Name: "xxd patches a file", Script: `printf abcdef > f; echo '2: 58' | xxd -r - f; cat f`,
		Stdout: "abXdef"},
	{Name: "strings", Script: `printf 'ab\0hello\1wor\tld\nxy' > f; strings f; strings -n2 -tx -f f; printf 'h\0e\0l\0p\0' | strings -el; strings nope`,
		Stdout: "hello\nwor\tld\nf:       0 ab\nf:       3 hello\nf:       9 wor\tld\nf:      10 xy\nhelp\n",
		Stderr: "strings: 'nope': No such file\n",
		Status: 1},
}

func TestDumps(t *testing.T) { shelltest.Run(t, dumpsCases) }

func TestDumpsInBash(t *testing.T) { shelltest.Confirm(t, dumpsCases) }
