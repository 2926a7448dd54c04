package whelk_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/vfs"
)

// hostTree makes a directory of files. A content that starts with "-> " makes a link, and one that starts with "#!" a program.
func hostTree(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := must(filepath.EvalSymlinks(t.TempDir()))
	for name, content := range files {
		path, mode := filepath.Join(dir, name), os.FileMode(0o644)
		if strings.HasPrefix(content, "#!") {
			mode = 0o755
		}
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if target, ok := strings.CutPrefix(content, "-> "); ok {
			err = errors.Join(err, os.Symlink(target, path))
		} else {
			err = errors.Join(err, os.WriteFile(path, []byte(content), mode))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func onProject(dir string) whelk.Option {
	return whelk.WithMount(dir, whelk.ProjectDir, vfs.MountOptions{})
}

func outputOf(t testing.TB, sh *whelk.Sandbox, script string) string {
	t.Helper()
	res, err := sh.Run(t.Context(), script)
	if err != nil || res.Stderr != "" {
		t.Fatalf("%s\nstderr %q, error %v", script, res.Stderr, err)
	}
	return res.Stdout
}

func archiveOf(t testing.TB, sh *whelk.Sandbox) []byte {
	t.Helper()
	var stored bytes.Buffer
	if n, err := must(sh.Snapshot()).WriteTo(&stored); err != nil || n != int64(stored.Len()) {
		t.Fatalf("wrote %d of %d bytes: %v", n, stored.Len(), err)
	}
	return stored.Bytes()
}

func reopened(t testing.TB, stored []byte, options ...whelk.Option) *whelk.Sandbox {
	t.Helper()
	sh := sandbox(t, options...)
	if _, err := sh.ReadFrom(bytes.NewReader(stored)); err != nil {
		t.Fatal(err)
	}
	return sh
}

// objectStore is the least that Save and Load need.
type objectStore map[[sha256.Size]byte][]byte

func (s objectStore) put(hash [sha256.Size]byte, object []byte) { s[hash] = object }

func (s objectStore) read(hashes [][sha256.Size]byte) (objects [][]byte, _ error) {
	for _, hash := range hashes {
		objects = append(objects, s[hash])
	}
	return objects, nil
}

const listFiles = `find /tmp /home/user/project -mindepth 1 -printf '%p %y %m %n %s %b %T@ %l\n' | sort
find /tmp /home/user/project -type f -size -9M ! -name .env -exec cksum {} + | sort
`

func TestSnapshotsMakeATree(t *testing.T) {
	sh := sandbox(t)
	outputOf(t, sh, `x=0; echo 0 >f`)
	root := must(sh.Snapshot())
	branches := map[string]*whelk.Snapshot{}
	for _, name := range []string{"left", "right"} {
		if err := sh.Restore(root); err != nil {
			t.Fatal(err)
		}
		outputOf(t, sh, `x+=`+name+`; echo $x >>f; mkdir $x; cd $x; `+name+`=1; g() { echo $left,$right; }`)
		branches[name] = must(sh.Snapshot())
	}
	stranger := sandbox(t, whelk.WithEnv("A", "b"))
	for _, into := range []*whelk.Sandbox{sh, stranger} {
		for name, want := range map[string]string{"left": "1,\n", "right": ",1\n"} {
			if err := into.Restore(branches[name]); err != nil {
				t.Fatal(err)
			}
			expect(t, into, `g; cat ../f; ls ..; rm ../f; x=spoilt`, want+"0\n0"+name+"\n0"+name+"\nf\n")
		}
	}
}

func TestWhatSurvivesStorage(t *testing.T) {
	host := hostTree(t, map[string]string{"a": "a\n", "d/x": "x\n", "d/sub/y": "y\n", "d/link": "-> x", "gone": "g\n", "h1": "h\n"})
	if err := os.Link(filepath.Join(host, "h1"), filepath.Join(host, "h2")); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ name, change, look string }{
		{"nothing", ``, `pwd; env | sort; declare -p IFS OPTIND; shopt`},
		{"hard links", `echo 1 >/tmp/p; ln /tmp/p /tmp/q; ln a a2; ln /usr/bin/ls /tmp/ls`, `echo 2 >>/tmp/p; echo 3 >>a2; cat /tmp/q a; /tmp/ls`},
		{"the host's hard links", `echo more >>h1; rm h1`, `cat h2`},
		{"links and FIFOs", `ln -s $'no\xff where' l; mkfifo -m 640 /tmp/fifo; mv d/link moved`, `echo hi >/tmp/fifo & cat /tmp/fifo`},
		{"modes and times", `touch -d '1931-02-03 04:05:06.789' a; mkdir -m 3751 /tmp/d; : >/tmp/s; chmod 4711 /tmp/s`, `stat -c '%x %y %z' a`},
		{"holes", `truncate -s 1T /tmp/big; for at in 5 9000 70000 999999999; do echo hi | dd of=/tmp/big bs=1 seek=$at conv=notrunc status=none; done; head -c 40000 /dev/zero >/tmp/z`,
			`head -c 80000 /tmp/big | cksum`},
		{"host directories", `mv d e; rm gone e/sub/y; echo z >>e/x; mkdir d; : >d/new`, `cat e/link; cd -P e/sub/..; pwd`},
		{"the image", `rmdir /dev/shm 2>&-; mkdir /opt; mv ~/project/a ~; : >/var/tmp/x`, `ls / /var/tmp ~; cat ~/a </dev/stdin`},
		{"bytes", `printf '\0\xff\xfe' >$'\xff\n-'; v=$'\xff\x01\n'; declare -A m=([$'\xfe']=$v)`, `declare -p v m`},
		{"arrays", `a=(1 '' 3); a[9223372036854775807]=far; unset 'a[0]'; e=(); declare -a u; declare -A w`, `declare -p a e u w; u+=(1); w[k]=1; declare -p u w`},
		{"the order of keys", `declare -A m; for i in {1..2100}; do m[k$i]=$i; done; for i in {1..900}; do unset "m[k$i]"; done; m[new]=1`, `m[last]=2; echo "${!m[@]}" | cksum`},
		{"attributes", `declare -i n=4; declare -r r=1; declare -l l; declare -ux up=a; declare -n ref=n; export RANDOM; unset HOME SECONDS TERM; IFS=:`,
			`n+=2; l=AB; declare -p n r l up ref IFS; echo $ref ${HOME-no} ${SECONDS-no} ${TERM-no}; env | cut -d= -f1 | sort`},
		{"functions", "shopt -s extglob\nf() { cat <<E\n$1\nE\ncase $1 in +(a)) echo many;; esac; } 2>&1\nfunction if-not { ( echo `echo sub` ); }; export -f f; readonly -f if-not; shopt -u extglob",
			`f aa; if-not; bash -O extglob -c 'f b'; declare -f; declare -F`},
		{"a long elif", `s='f() { if false; then :;'; for i in {1..1500}; do s+=' elif false; then :;'; done; eval "$s else echo end; fi; }"`, `f`},
		{"a mode for one run", `set -o posix`, `echo ${POSIXLY_CORRECT-no}`},
		{"settings", `shopt -s nullglob expand_aliases; shopt -u sourcepath; alias ll='echo alias'; umask 027; pushd d >/dev/null; enable -n test; ulimit -n 77; complete -W 'a b' c`,
			"shopt\nll; umask; dirs; enable -n; ulimit -n; complete -p; cd -"},
	} {
		t.Run(c.name, func(t *testing.T) {
			options := []whelk.Option{onProject(host)}
			sh := sandbox(t, options...)
			outputOf(t, sh, c.change)
			stored := archiveOf(t, sh)
			again := reopened(t, stored, options...)
			if !bytes.Equal(archiveOf(t, again), stored) {
				t.Error("storing it again gives other bytes")
			}
			// Another command shifts every number in the image.
			shifted := reopened(t, stored, append(options, whelk.WithCommand("extra", "", nil))...)
			want := outputOf(t, sh, listFiles+c.look)
			expect(t, again, listFiles+c.look, want)
			expect(t, reopened(t, archiveOf(t, shifted), options...), listFiles+c.look, want)
		})
	}
}

func TestADeepFunctionDoesNotCostTheState(t *testing.T) {
	deep := whelk.WithLimit("nesting-depth", 4000)
	sh := sandbox(t, deep)
	outputOf(t, sh, "x=1; f() "+strings.Repeat("{ ", 1200)+"echo $1"+strings.Repeat("; }", 1200))
	expect(t, reopened(t, archiveOf(t, sh)), `echo $x`, "1\n")
	expect(t, reopened(t, archiveOf(t, sh), deep), `f deep`, "deep\n")
}

func TestTheHostAddsHardLinks(t *testing.T) {
	host := hostTree(t, map[string]string{"a": "1\n"})
	link := func(name string) { must(0, os.Link(filepath.Join(host, "a"), filepath.Join(host, name))) }
	sh := sandbox(t, onProject(host))
	link("b")
	outputOf(t, sh, `echo 2 >>a; mv b y`)
	link("c")
	outputOf(t, sh, `mv c z`)
	expect(t, reopened(t, archiveOf(t, sh), onProject(host)), `rm a y; cat z`, "1\n2\n")
}

func TestLazyFilesAreStored(t *testing.T) {
	sh := sandbox(t, whelk.WithLazyFile("/tmp/lazy", func() ([]byte, error) { return []byte("late\n"), nil }))
	expect(t, reopened(t, archiveOf(t, sh)), `cat /tmp/lazy`, "late\n")

	broken := sandbox(t, whelk.WithLazyFile("/tmp/lazy", func() ([]byte, error) { return nil, io.ErrNoProgress }))
	if _, err := must(broken.Snapshot()).WriteTo(io.Discard); !errors.Is(err, io.ErrNoProgress) {
		t.Errorf("got %v", err)
	}
}

// randomEdit returns a command that changes a few names in the current directory, or fails.
func randomEdit(r *rand.Rand) string {
	name := func() string {
		parts := make([]string, 1+r.IntN(5)/2)
		for i := range parts {
			parts[i] = string(rune('a' + r.IntN(4)))
		}
		return strings.Join(parts, "/")
	}
	a, b, n := name(), name(), r.IntN(12000)
	edits := []string{
		fmt.Sprint("seq ", n, " >", a), fmt.Sprint("echo ", n, " >>", a), fmt.Sprint("truncate -s ", 5*n, " ", a),
		"mkdir -p " + a, "mkdir -p " + a, "rm -r " + a, "mv -T " + a + " " + b, "mv -T " + a + " " + b, "cp -rT " + a + " " + b,
		"ln -sT no-such " + a, "chmod u+x " + a, fmt.Sprint("v", n%5, "=", n), fmt.Sprint("unset v", n%5),
	}
	return "{ " + edits[r.IntN(len(edits))] + "; } 2>/dev/null\n"
}

func randomHost(t *testing.T) string {
	return hostTree(t, map[string]string{"a/a/a": "1\n", "a/b": "2\n", "a/c": "-> no-such", "b/a": "3\n", "b/b/c": "4\n", "c": "5\n"})
}

func TestSavingChangesEqualsSavingAll(t *testing.T) {
	for seed := range uint64(12) {
		r, host, objects := rand.New(rand.NewPCG(seed, 1)), randomHost(t), objectStore{}
		sh := sandbox(t, onProject(host))
		var saved []*whelk.Snapshot
		var since *whelk.Snapshot
		for step := range 25 {
			outputOf(t, sh, randomEdit(r)+randomEdit(r)+"ln a/b hard 2>/dev/null; cd /tmp\n"+randomEdit(r)+"cd - >/dev/null")
			now := must(sh.Snapshot())
			root := must(now.Save(since, objects.put))
			if whole := must(now.Save(nil, objectStore{}.put)); whole != root {
				t.Fatalf("seed %d, step %d: the roots differ", seed, step)
			}
			switch saved, since = append(saved, now), now; r.IntN(5) {
			case 0:
				want := outputOf(t, sh, listFiles+`echo $v{0..4}`)
				sh, saved = sandbox(t, onProject(host)), nil
				since = must(sh.Load(root, objects.read))
				expect(t, sh, listFiles+`echo $v{0..4}`, want)
			case 1:
				if err := sh.Restore(saved[r.IntN(len(saved))]); err != nil {
					t.Fatal(err)
				}
			}
		}
	}
}

func TestASmallChangeSavesLittle(t *testing.T) {
	sh := sandbox(t)
	outputOf(t, sh, `for i in {1..5000}; do echo $i >f$i; done; seq 500000 >big; cp big copy; cat big >again; list=({1..50000})`)
	size := 0
	objects, first := objectStore{}, must(sh.Snapshot())
	must(first.Save(nil, objects.put))
	for _, object := range objects {
		size += len(object)
	}
	if once := len(must(sh.ReadFile("big"))); size > 3*once/2 {
		t.Errorf("three copies of %d bytes take %d", once, size)
	}
	outputOf(t, sh, `echo more >>f77; echo more >>big; : >new; x=1`)
	size = 0
	must(must(sh.Snapshot()).Save(first, func(_ [sha256.Size]byte, object []byte) { size += len(object) }))
	if size > 48<<10 {
		t.Errorf("the change takes %d bytes", size)
	}
}

func TestSnapshotsHoldNothingOfTheHost(t *testing.T) {
	host := hostTree(t, map[string]string{"d/plain": "unchanged-text", "d/.env": "secret-text"})
	sh := sandbox(t, onProject(host), whelk.WithEnv("TOKEN", "passed-text"), whelk.WithURLs("https://example.test"),
		whelk.WithCredential("https://example.test", "Authorization", "credential-text"))
	outputOf(t, sh, `chmod +x d/plain; mv d e; echo $TOKEN >/dev/null; own=own-text`)
	stored := archiveOf(t, sh)
	for text, want := range map[string]bool{"unchanged-text": false, "secret-text": false, "passed-text": false, "credential-text": false, "own-text": true} {
		if bytes.Contains(stored, []byte(text)) != want {
			t.Errorf("holds %s: %v", text, !want)
		}
	}
	expect(t, reopened(t, stored, onProject(host), whelk.WithEnv("TOKEN", "newer")), `cat e/plain e/.env; echo $TOKEN`, "unchanged-textnewer\n")
}

func TestLoadingGrantsNothing(t *testing.T) {
	host := hostTree(t, map[string]string{".env": "secret", "private/x": "private"})
	revealed := whelk.WithMount(host, whelk.ProjectDir, vfs.MountOptions{Reveal: []string{".env"}})
	for _, c := range []struct {
		change string
		later  []whelk.Option
		want   string
	}{
		{`mv .env plain`, []whelk.Option{onProject(host)}, "--reveal"},
		{`mv private public`, []whelk.Option{onProject(host), whelk.WithPolicy(whelk.Policy{BlockedPaths: []string{"private/x"}})}, "blocked_paths"},
		{`mv private public`, []whelk.Option{onProject(host), whelk.WithMount(t.TempDir(), "private", vfs.MountOptions{})}, "now covers"},
		{`: >new`, nil, "mounted there copy-on-write"},
		{`: >new`, []whelk.Option{onProject(t.TempDir())}, "mounted there copy-on-write"},
		{`: >new`, []whelk.Option{whelk.WithMount(host, whelk.ProjectDir, vfs.MountOptions{Mode: vfs.WriteThrough})}, "mounted there copy-on-write"},
		{`mkdir -p /data/x`, []whelk.Option{onProject(host), whelk.WithMount(host, "/data", vfs.MountOptions{})}, "would hide"},
		{`head -c 9M /dev/zero >/tmp/f`, []whelk.Option{onProject(host), whelk.WithMemory(2 << 20)}, "--memory"},
		{`head -c 3M /dev/zero >/tmp/f`, []whelk.Option{onProject(host), whelk.WithMemory(2 << 20)}, "--memory"},
	} {
		sh, later := sandbox(t, revealed), sandbox(t, c.later...)
		outputOf(t, sh, c.change)
		outputOf(t, later, `kept=1; echo 2 >/tmp/kept`)
		if _, err := later.ReadFrom(bytes.NewReader(archiveOf(t, sh))); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", c.change, err, c.want)
		}
		expect(t, later, `echo $kept; cat /tmp/kept`, "1\n2\n")
	}
}

func TestMountsComeFromTheOptions(t *testing.T) {
	outer, inner := hostTree(t, map[string]string{"d/o": ""}), hostTree(t, map[string]string{"i": ""})
	through := whelk.WithMount(outer, whelk.ProjectDir, vfs.MountOptions{Mode: vfs.WriteThrough})
	nested := whelk.WithMount(inner, "d/in", vfs.MountOptions{})
	sh := sandbox(t, through, nested, whelk.WithMount(inner, "/data", vfs.MountOptions{}))
	outputOf(t, sh, `: >d/in/new`)
	for _, project := range []whelk.Option{through, onProject(outer)} {
		expect(t, reopened(t, archiveOf(t, sh), whelk.WithMount(inner, "/other", vfs.MountOptions{}), project, nested),
			`echo d/* d/in/* /data/* /other/*`, "d/in d/o d/in/i d/in/new /data/* /other/i\n")
	}
}

func TestBadArchivesAreRefused(t *testing.T) {
	sh := sandbox(t)
	outputOf(t, sh, `echo hi >f`)
	stored := archiveOf(t, sh)
	version := bytes.IndexByte(stored, '\n') + 1
	for i := range stored {
		flipped, want := bytes.Clone(stored), whelk.ErrDamaged
		if flipped[i] ^= 4; i == version {
			want = whelk.ErrNewer
		}
		if _, err := sh.ReadFrom(bytes.NewReader(flipped)); !errors.Is(err, want) {
			t.Fatalf("byte %d changed: got %v", i, err)
		}
		if _, err := sh.ReadFrom(bytes.NewReader(stored[:i])); !errors.Is(err, whelk.ErrDamaged) {
			t.Fatalf("cut at %d: got %v", i, err)
		}
	}
}

func TestState(t *testing.T) {
	sh := sandbox(t)
	if state := must(sh.State()); state.Dir != whelk.ProjectDir || state.Variables["USER"].Value != "user" {
		t.Errorf("at first: %+v", state)
	}
	outputOf(t, sh, `cd /tmp; declare -ix n=3; a=([4]=x); g() { :; }; f() { :; }`)
	state := must(sh.State())
	if got := fmt.Sprint(state.Dir, state.Variables["n"], state.Variables["a"], state.Functions); got != "/tmp{3 map[] ix} { map[4:x] a} [f g]" {
		t.Errorf("got %s", got)
	}
}

func BenchmarkSave(b *testing.B) {
	for _, files := range []int{10, 10000} {
		sh, objects := sandbox(b), objectStore{}
		outputOf(b, sh, fmt.Sprintf(`for i in {1..%d}; do echo content $i >f$i; done`, files))
		since := must(sh.Snapshot())
		root := must(since.Save(nil, objects.put))
		b.Run(fmt.Sprint("change/", files), func(b *testing.B) {
			for b.Loop() {
				outputOf(b, sh, `echo $RANDOM >f1`)
				now := must(sh.Snapshot())
				must(now.Save(since, func([sha256.Size]byte, []byte) {}))
				since = now
			}
		})
		b.Run(fmt.Sprint("load/", files), func(b *testing.B) {
			for b.Loop() {
				must(sh.Load(root, objects.read))
			}
		})
	}
}
