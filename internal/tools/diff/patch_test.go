package diff_test

import (
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

const (
	onePatch = `seq 9 >f; printf '%s\n' '--- a/f' '+++ b/f' '@@ -4,3 +4,3 @@' ' 4' -5 +five ' 6' >p; `
	creation = `printf '%s\n' '--- /dev/null' "+++ $n" '@@ -0,0 +1 @@' +new >p; `
)

var patchCases = []shelltest.Case{
	{Name: "keeps the mode", Script: onePatch + `chmod 750 f; patch -p1 <p; sed -n 5p f; stat -c %a f; ls`,
		Stdout: "patching file f\nfive\n750\nf\np\n"},
	{Name: "dry run", Script: onePatch + `patch --dry-run -p1 -i p; sed -n 5p f`, Stdout: "checking file f\n5\n"},
	{Name: "offset and fuzz", Script: onePatch + `sed -i '1d; s/6/six/' f; patch <p; ls`,
		Stdout: "patching file f\nHunk #1 succeeded at 3 with fuzz 1 (offset -1 lines).\nf\nf.orig\np\n"},
	{Name: "reject", Script: onePatch + `sed -i s/5/V/ f; patch -p1 <p; echo $?; cat f.rej`,
		Stdout: "patching file f\nHunk #1 FAILED at 4.\n1 out of 1 hunk FAILED -- saving rejects to file f.rej\n1\n" +
			"--- f\n+++ f\n@@ -4,3 +4,3 @@\n 4\n-5\n+five\n 6\n"},
	{Name: "applied twice", Script: onePatch + `patch -s f p; patch -N -r- f p`, Status: 1,
		Stdout: "patching file f\nReversed (or previously applied) patch detected!  Skipping patch.\n1 out of 1 hunk ignored\n"},
	{Name: "CRLF patch", Script: onePatch + `sed 's/$/\r/' p | patch f; sed -n 5p f`,
		Stdout: "(Stripping trailing CRs from patch; use --binary to disable.)\npatching file f\nfive\n"},
	{Name: "CRLF file", Script: onePatch + `sed -i 's/$/\r/' f; patch --dry-run f p`, Status: 1,
		Stdout: "checking file f\nHunk #1 FAILED at 4 (different line endings).\n1 out of 1 hunk FAILED\n"},
	{Name: "wrong count changes nothing", Script: onePatch + `echo '@@ -8,2 +8 @@' >>p; printf ' 8\n+x\n' >>p; patch f p; sed -n 5p f`,
		Stdout: "patching file f\n5\n", Stderr: "patch: **** malformed patch at line 10: +x\n\n"},
	{Name: "garbage", Script: `echo hello | patch`, Stderr: "patch: **** Only garbage was found in the patch input.\n", Status: 2},
	{Name: "cut off in the first header", Script: onePatch + `head -c 22 p | patch -s f >/dev/null`, Status: 2, AnyStderr: true},
	{Name: "deletion that leaves lines", Script: `seq 2 >f; printf '%s\n' '--- f' '+++ /dev/null' '@@ -1 +0,0 @@' -1 | patch; ls`,
		Stdout: "patching file f\nNot deleting file f as content differs from patch\nf\n"},
	{Name: "create and delete", Script: `n=d/e/f; ` + creation + `patch -p0 <p; cat $n; patch -Rsp0 <p; ls`,
		Stdout: "patching file d/e/f\nnew\np\n"},
	{Name: "parent directory", Script: `n=../f; ` + creation + `mkdir d; patch -d d -fp0 <p | head -1; ls`,
		Stdout: "Ignoring potentially dangerous file name ../f\nd\np\n"},
	{Name: "link out of the tree", Script: `n=l/f; ` + creation + `mkdir d out; ln -s ../out d/l; patch -d d -p0 <p; ls out`,
		Stdout: "Invalid file name l/f -- skipping patch\n"},
	{Name: "link as the file", Script: onePatch + `mv f g; ln -s g f; patch -p1 <p | head -1; sed -n 5p g`,
		Stdout: "File f is not a regular file -- refusing to patch\n5\n"},
	{Name: "whole trees", Script: twoTrees + `echo 5 >'e/a b'; diff -ruN d e | patch -d d -p1; diff -r d e`,
		Stdout: "patching file 'a b'\npatching file f\npatching file new/g\npatching file only\n"},
	{Name: "git headers", Script: `echo 1 >f; echo 2 >g; patch -p1 <<'E'; cat f h; stat -c %a m; readlink l; ls
diff --git a/f b/f
--- a/f
+++ b/f
@@ -1 +1 @@
-1
+one
diff --git a/f b/h
copy from f
copy to h
diff --git a/g b/m
old mode 100644
new mode 100755
rename from g
rename to m
diff --git a/l b/l
new file mode 120000
--- /dev/null
+++ b/l
@@ -0,0 +1 @@
+f
\ No newline at end of file
E`, Stdout: "patching file f\npatching file h (copied from f)\npatching file m (renamed from g)\npatching symbolic link l\none\n1\n755\nf\nf\nh\nl\nm\n"},
	{Name: "backups", Script: onePatch + `patch -sb f p; patch -Rsb -V numbered f p; patch -sb -z .old f p; ls`,
		Stdout: "f\nf.old\nf.orig\nf.~1~\np\n"},
	{Name: "ifdef", Script: onePatch + `patch -s -DX -o - f p | sed -n 5,9p`, Stdout: "#ifndef X\n5\n#else\nfive\n#endif\n"},
	{Name: "merge", Script: onePatch + `patch --merge f p`, Status: 2, Differs: "not supported",
		Stderr: "patch: --merge is not supported in this sandbox\n"},
}

func TestPatch(t *testing.T)       { shelltest.Run(t, patchCases) }
func TestPatchInBash(t *testing.T) { shelltest.Confirm(t, patchCases) }
