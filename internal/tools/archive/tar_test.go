package archive_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

const (
	tree     = `mkdir -p p/a p/b/a o; echo 1 >p/a/1.c; echo 2 >p/a/2.h; echo 3 >p/b/a/3.c; `
	fixed    = `--sort=name --mtime=@86400 --owner=0 --group=0`
	tarFails = "tar: Exiting with failure status due to previous errors\n"
	tarStops = "tar: Error is not recoverable: exiting now\n"
)

var tarCases = []shelltest.Case{
	{Name: "old style", Script: tree + `tar czfC t.tgz p a; tar xf t.tgz -C o; cat o/a/*`, Stdout: "1\n2\n"},
	{Name: "every compression is detected", Script: `echo a >f; for e in gz bz2 xz zst; do tar caf t.$e f; tar xOf t.$e; head -c1 t.$e | od -An -tx1; done`,
		Stdout: "a\n 1f\na\n 42\na\n fd\na\n 28\n"},
	{Name: "names that overlap", Script: tree + `tar ` + fixed + ` -cf t p; tar tf t p/b/a/3.c p/a/ p/a/1.c p/a/1 --wildcards '*.h'`, Status: 2,
		Stdout: "p/a/\np/a/1.c\np/a/2.h\np/b/a/3.c\n", Stderr: "tar: p/a/1.c: Not found in archive\ntar: p/a/1: Not found in archive\ntar: *.h: Not found in archive\n" + tarFails},
	{Name: "every member named", Script: `seq 3000 >l; xargs touch <l; tar cf t -T l; tac l | tar tf t -T - | cmp - l`},
	{Name: "but not in a pipe", Script: `echo a >f; tar czf t f; cat t | tar t`, Status: 2, Stderr: "tar: Archive is compressed. Use -z option\n" + tarStops},
	{Name: "a name that looks like bzip2", Script: `: >BZh9; tar cf t BZh9; tar tf t`, Stdout: "BZh9\n"},
	{Name: "compression by a command", Script: `echo a >f; tar -I 'gzip -9' -cf t f; tar -I gzip -xOf t`, Stdout: "a\n"},
	{Name: "long listing", Script: `mkdir d; echo a >d/a; ln d/a d/b; ln -s a $'d/c\n'; tar ` + fixed + ` -cf t d; tar tvf t`,
		Stdout: "drwxr-xr-x root/root         0 1970-01-02 00:00 d/\n-rw-r--r-- root/root         2 1970-01-02 00:00 d/a\n" +
			"hrw-r--r-- root/root         0 1970-01-02 00:00 d/b link to d/a\nlrwxrwxrwx root/root         0 1970-01-02 00:00 d/c\\n -> a\n"},
	{Name: "modes and times", Script: `mkdir d o; echo a >d/f; chmod 777 d/f; touch -d @5 d/f d; tar cf t d; tar xf t -C o; stat -c '%a %Y' o/d o/d/f; tar xpf t -C o; stat -c %a o/d/f`,
		Stdout: "755 5\n755 5\n777\n"},
	{Name: "strip and transform", Script: tree + `tar cf t --transform 's/\.c$/.txt/' p; tar xf t -C o --strip-components=2 p/a; echo o/*`, Stdout: "o/1.txt o/2.h\n"},
	{Name: "old files", Script: `echo a >f; tar cf t f; echo b >f; tar xf t --skip-old-files; tar xkf t; cat f; tar xf t; cat f`,
		Stdout: "b\na\n", Stderr: "tar: f: Cannot open: File exists\n" + tarFails},
	{Name: "change in place", Script: `touch -d @9 a b c; tar cf t a; tar rf t b c; echo new >a; tar uf t a b; tar --delete -f t b; tar cf u b; tar Af t u; tar tf t | xargs; tar xOf t`,
		Stdout: "a c a b\nnew\n"},
	{Name: "compare", Script: `echo a >f; touch -d @9 f; tar cf t f; tar df t && echo b >f; touch -d @9 f; tar df t`, Stdout: "f: Contents differ\n", Status: 1},
	{Name: "missing names", Script: `: >f; tar cf t f g; tar xf t h`, Status: 2,
		Stderr: "tar: g: Cannot stat: No such file or directory\n" + tarFails + "tar: h: Not found in archive\n" + tarFails},
	{Name: "a damaged header is skipped", Script: `touch a b c; tar cf t a b c; printf X | dd of=t bs=1 seek=512 conv=notrunc status=none; tar tf t`,
		Stdout: "a\nc\n", Stderr: "tar: Skipping to next header\n" + tarFails, Status: 2},
	{Name: "a cut archive", Script: `seq 9000 >f; tar czf t f; head -c -4 t >u; tar tzf u`, Stdout: "f\n", Status: 2,
		Stderr: "\ngzip: stdin: unexpected end of file\ntar: Child returned status 1\n" + tarStops},
	{Name: "entries with .. stay out", Script: `mkdir o; echo a >f; tar cPf t --transform 's,^,../x,' f; tar xf t -C o; echo *`, Stdout: "f o t\n",
		Stderr: "tar: Removing leading `../' from member names\ntar: ../xf: Member name contains '..'\n" + tarFails},
	{Name: "absolute entries stay inside", Script: `mkdir o; echo a >f; tar cPf t --transform 's,^,/,' f; tar xf t -C o; echo o/*`, Stdout: "o/f\n",
		Stderr: "tar: Removing leading `/' from member names\n"},
	{Name: "nothing is written through a link that leads out", Stdout: "../out\nout/*\n", AnyStderr: true,
		Script: `mkdir w; cd w; mkdir o out d; ln -s ../out l; echo a >d/f; tar cf t --transform 's,^d,l,' l d/f; tar xf t -C o; readlink o/l; echo out/*`},
	{Name: "a hard link cannot reach out", Stdout: "1\n", AnyStderr: true,
		Script: `mkdir o; echo a >a; ln a b; tar cPf t --transform 's,^a,../a,Rh' a b; rm b; tar xf t -C o; stat -c %h a`},
	{Name: "tags and ignore files", Script: `mkdir -p d/e; touch d/{a.o,b} d/e/{T,c.o}; echo '*.o' >d/.gitignore; for f in vcs-ignores ignore=.gitignore tag=T tag-under=T tag-all=T; do tar c --sort=name --exclude-$f d | tar t | xargs; done`,
		Stdout: "d/ d/.gitignore d/b d/e/ d/e/T\nd/ d/.gitignore d/b d/e/ d/e/T\nd/ d/.gitignore d/a.o d/b d/e/ d/e/T\nd/ d/.gitignore d/a.o d/b d/e/\nd/ d/.gitignore d/a.o d/b\n"},
	{Name: "to a command", Script: `mkdir d; seq 3 >d/a; seq 99999 >d/b; tar c --xattrs --sort=name d | tar x --to-command='echo $TAR_FILENAME $TAR_SIZE; head -1'; tar c d | tar x --to-command=false 2>/dev/null; echo $?`,
		Stdout: "d/a 6\n1\nd/b 588888\n1\n2\n"},
	{Name: "faulty command lines", Script: `tar -cf; tar c -N 2020-01-01 --newer-mtime=2021-01-01 .`,
		Stdout: "", Stderr: "tar: option requires an argument -- 'f'\nTry 'tar --help' or 'tar --usage' for more information.\ntar: More than one threshold date\nTry 'tar --help' or 'tar --usage' for more information.\n", Status: 2},
}

func TestTar(t *testing.T)       { shelltest.Run(t, tarCases) }
func TestTarInBash(t *testing.T) { shelltest.Confirm(t, tarCases) }

func TestTarWritesGNUsBytes(t *testing.T) {
	long := strings.Repeat("n", 120)
	shelltest.Compare(t,
		tree+`ln p/a/1.c p/h; touch p/`+long+`; ln -s `+long+` p/l; tar `+fixed+` -cf - p | cksum; tar `+fixed+` --numeric-owner -cf - -C p . | cksum`,
		tree+`tar `+fixed+` -H ustar -b 1 -cf - p | cksum`)
}

func TestTarSelectsAsGNUDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	script := tree + `tar --sort=name -cf t p; `
	for range 60 {
		flags := pick("", "", "--anchored", "--no-anchored", "--wildcards", "--no-wildcards", "--ignore-case", "--wildcards --no-wildcards-match-slash")
		glob := pick("a", "a/", "p/a", "P/B", "*.c", "p/*.c", "a/*", "p/?", "b/a", "3.c", "*/a")
		script += fmt.Sprintf("\necho %q; tar --sort=name -cf - %[2]s --exclude=%[3]q p | tar t | xargs; tar tf t %[2]s %[3]q | xargs", flags+" "+glob, flags, glob)
	}
	shelltest.Compare(t, script)
}
