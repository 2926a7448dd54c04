package archive_test

import (
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

var zipCases = []shelltest.Case{
	{Name: "round trip", Script: `mkdir d; head -c 9000 /dev/zero >d/z; echo a >f; chmod 700 f; touch -d @999999999 f; ln -s f l; zip -ry z d f l | cut -d'(' -f1; unzip -q z -d o; stat -c '%a %Y' o/f; readlink o/l; cmp d/z o/d/z`,
		Stdout: "  adding: d/ \n  adding: d/z \n  adding: f \n  adding: l \n700 999999999\nf\n"},
	{Name: "large files", Script: `seq 200000 >f; zip -q a f; zip -q0 b f; : >g; zip -q a g; unzip -p a | cmp - f; unzip -p b | cmp - f; unzip -tq a`,
		Stdout: "No errors detected in compressed data of a.zip.\n"},
	{Name: "listing", Script: `echo a >f; touch -d '2020-01-02 03:04' f; zip -q z f; unzip -qq -v z; unzip -qq -l z`,
		Stdout: "       2  Stored        2   0% 2020-01-02 03:04 ddeaa107  f\n        2  2020-01-02 03:04   f\n"},
	{Name: "patterns", Script: tree + `zip -qrD z p -x '*.h' 'p/b/*'; unzip -Z1 z; zip -qr y p -i '*.c'; unzip -p y -x '*3*'; unzip -qj y '*/3.c'; cat 3.c`,
		Stdout: "p/a/1.c\n1\n3\n"},
	{Name: "update and delete", Script: `echo a >a; echo b >b; touch -d 2020-01-01 a b; zip -q z a b; echo c >a; zip -u z a b; zip -d z b; unzip -p z`,
		Stdout: "updating: a (stored 0%)\ndeleting: b\nc\n"},
	{Name: "move", Script: `echo a >a; zip -qm z a; echo *`, Stdout: "z.zip\n"},
	{Name: "nothing to do", Script: `zip z f`, Stdout: "\tzip warning: name not matched: f\n\nzip error: Nothing to do! (z.zip)\n", Status: 12},
	{Name: "another kind of file is not overwritten", Script: `echo a >z.zip; : >f; zip z f >/dev/null; echo $?; cat z.zip; unzip -q z`, Stdout: "3\na\n", Status: 9, AnyStderr: true},
	{Name: "existing files", Script: `echo a >f; zip -q z f; echo b >f; unzip -q z; echo $?; unzip -qn z; cat f; unzip -qo z; cat f`, Stdout: "1\nb\na\n", AnyStderr: true},
	{Name: "bad checksum", Script: `echo content >f; zip -q0 z f; LC_ALL=C sed -i s/content/changed/ z.zip; unzip -tq z >/dev/null`, Status: 2},
	{Name: "entries with .. stay inside", Script: `mkdir d; echo a >f; cd d; zip -q z ../f; rm ../f; unzip z >/dev/null; echo $? * ../*`, Stdout: "1 f z.zip ../d\n"},
	{Name: "nothing is written through a link", Stdout: "out/*\n", AnyStderr: true,
		Script: `mkdir -p d/out; cd d; ln -s ../out l; zip -qy z l; rm l; mkdir l; echo a >l/f; zip -q z l/f; unzip -q z -d o; echo out/*`},
	{Name: "zipinfo", Script: `mkdir d; echo hi >d/f; touch -d '2020-03-04 05:06' d/f d; zip -qr0X a d; zipinfo a; unzip -Zl a d/f; unzip -Z -mT a -x d/f; zipinfo -t a; zipinfo -2h a; zipinfo -1 a no`,
		Stdout: "Archive:  a.zip\nZip file size: 187 bytes, number of entries: 2\ndrwxr-xr-x  3.0 unx        0 b- stor 20-Mar-04 05:06 d/\n-rw-r--r--  3.0 unx        3 b- stor 20-Mar-04 05:06 d/f\n2 files, 3 bytes uncompressed, 3 bytes compressed:  0.0%\n-rw-r--r--  3.0 unx        3 b-        3 stor 20-Mar-04 05:06 d/f\ndrwxr-xr-x  3.0 unx        0 b-  0% stor 20200304.050600 d/\n2 files, 3 bytes uncompressed, 3 bytes compressed:  0.0%\nArchive:  a.zip\nZip file size: 187 bytes, number of entries: 2\nd/\nd/f\n", Stderr: "caution: filename not matched:  no\n", Status: 11},
}

func TestZip(t *testing.T)       { shelltest.Run(t, zipCases) }
func TestZipInBash(t *testing.T) { shelltest.Confirm(t, zipCases) }
