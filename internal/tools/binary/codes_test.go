package binary_test

import (
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

var codesCases = []shelltest.Case{
	{Name: "base64 wraps", Script: `printf abcdefg | base64 -w4; printf a | base64 -w0; echo; base64 </dev/null; printf abc | base32; printf '\373\377' | basenc --base64url`,
		Stdout: "YWJj\nZGVm\nZw==\nYQ==\nMFRGG===\n-_8=\n"},
	{Name: "base64 round trip over many blocks", Script: `seq 40000 > f; base64 f | base64 -d | cmp - f; base32 -w0 f | base32 -d | cmp - f; basenc --base16 f | basenc -d --base16 | wc -c`,
		Stdout: "228894\n"},
	{Name: "base64 decodes joined texts", Script: `printf 'YQ==\nYmM=' | base64 -d; printf 'Y*Q=\r\n=' | base64 -di`,
		Stdout: "abca"},
	{Name: "base64 keeps what came before a fault", Script: `printf YQ | base64 -d; printf 'YWJj\r\n' | base64 -d; printf '=' | base64 -d`,
		Stdout: "aabc",
		Stderr: "base64: invalid input\nbase64: invalid input\nbase64: invalid input\n",
		Status: 1},
	{Name: "digests", Script: `printf abc > f; md5sum f; sha1sum < f; sha224sum -b f; sha256sum --tag f; sha384sum f | cut -c1-16; sha512sum f | cut -c1-16; b2sum -l 64 --tag f`,
		Stdout: "900150983cd24fb0d6963f7d28e17f72  f\na9993e364706816aba3e25717850c26c9cd0d89d  -\n23097d223405d8228642a477bda255b32aadbce4bda0b3f7e36c9da7 *f\nSHA256 (f) = ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad\ncb00753f45a35e8b\nddaf35a193617aba\nBLAKE2b-64 (f) = d8bb14d833d59559\n"},
	{Name: "odd names are escaped", Script: `printf a > $'a\nb\\'; md5sum a* | tee sums; md5sum -c sums`,
		Stdout: "\\0cc175b9c0f1b6a831c399e269772661  a\\nb\\\\\n\\a\\nb\\\\: OK\n"},
	{Name: "checking", Script: `echo a > a; echo b > b; echo c > c; sha1sum a b c > sums; echo junk >> sums; echo x > b; rm c; sha1sum -c sums; sha1sum -c --quiet --ignore-missing sums; sha1sum -c --status sums`,
		Stdout: "a: OK\nb: FAILED\nc: FAILED open or read\nb: FAILED\n",
		Stderr: "sha1sum: c: No such file or directory\nsha1sum: WARNING: 1 line is improperly formatted\nsha1sum: WARNING: 1 listed file could not be read\nsha1sum: WARNING: 1 computed checksum did NOT match\nsha1sum: WARNING: 1 line is improperly formatted\nsha1sum: WARNING: 1 computed checksum did NOT match\nsha1sum: c: No such file or directory\n",
		Status: 1},
	{Name: "checking lists from other systems", Script: `echo a > a; md5sum a | sed 's/$/\r/' | md5sum -c; md5sum a | sed 's/  / /' | md5sum -c; cksum -a sha256 a | cksum -c; echo junk | md5sum -c`,
		Stdout: "a: OK\na: OK\na: OK\n",
		Stderr: "md5sum: 'standard input': no properly formatted checksum lines found\n",
		Status: 1},
	{Name: "numeric sums", Script: `seq 3000 > f; cksum f; cksum </dev/null; sum f; sum -s f; cksum -a md5 --untagged f; md5sum . nope`,
		Stdout: "682271793 13893 f\n4294967295 0\n29161    14 f\n6552 28 f\nee9762749fc5338b6c9b0948d14219c7  f\n",
		Stderr: "md5sum: .: Is a directory\nmd5sum: nope: No such file or directory\n",
		Status: 1},
	{Name: "file: text", Script: `t() { printf "$1" | file -b -; }; t 'a b\n'; t 'a\r\nb\n'; t 'ab'; t 'h\303\251\n'; t '\357\273\277a\n'; t 'h\351\n'; t '\377\376h\0\n\0'; t '\1\2\3'; t 'a\32b\n'; t '%0400d\n'`,
		Stdout: "ASCII text\nASCII text, with CRLF, LF line terminators\nASCII text, with no line terminators\nUnicode text, UTF-8 text\nUnicode text, UTF-8 (with BOM) text\nISO-8859 text\nUnicode text, UTF-16, little-endian text\ndata\ndata\nASCII text, with very long lines (400)\n"},
	{Name: "file: languages", Script: `t() { printf "$1" | file -b -; }; t '#!/bin/sh\n'; t '#!/usr/bin/env python3\n'; t '{"a":1}\n'; t '{"a":}\n'; t 'a,b\n1,2\n3,4\n'; t '#include <stdio.h>\n'; t '<!DOCTYPE html>\n'`,
		Stdout: "POSIX shell script, ASCII text executable\nPython script, ASCII text executable\nJSON text data\nASCII text\nCSV text\nC source, ASCII text\nHTML document, ASCII text\n"},
	{Name: "file: nodes and media types", Script: `mkdir dir; : > empty; ln -s empty link; echo hi | gzip -n > z; tar cf t empty; file dir empty link z t nope; file -i z; file -bL --mime-type link`,
		Stdout: "dir:   directory\nempty: empty\nlink:  symbolic link to empty\nz:     gzip compressed data, from Unix, original size modulo 2^32 3\nt:     POSIX tar archive (GNU)\nnope:  cannot open `nope' (No such file or directory)\nz: application/gzip; charset=binary\ninode/x-empty\n"},
	{Name: "file: images", Script: `printf '\211PNG\r\n\32\n\0\0\0\rIHDR\0\0\0\2\0\0\0\3\10\6\0\0\0abcd' | file -; printf 'GIF89a\2\0\3\0\0\0\0' | file -`,
		Stdout: "/dev/stdin: PNG image data, 2 x 3, 8-bit/color RGBA, non-interlaced\n/dev/stdin: GIF image data, version 89a, 2 x 3\n"},
	{Name: "shasum tells the algorithm by the length", Script: `echo a > a; shasum a | tee sums; shasum -a 256 a >> sums; shasum -c sums`,
		Stdout: "3f786850e387550fdab836ed7e6dc881de23001b  a\na: OK\na: OK\n"},
}

func TestCodes(t *testing.T) { shelltest.Run(t, codesCases) }

func TestCodesInBash(t *testing.T) { shelltest.Confirm(t, codesCases) }
