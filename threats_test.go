package whelk_test

import (
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/internal/tools"
	"github.com/whelk-sh/whelk/vfs"
)

func TestThreatModelCitesRealTests(t *testing.T) {
	var sources strings.Builder
	if err := filepath.WalkDir(".", func(name string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(name, "_test.go") {
			sources.Write(must(os.ReadFile(name)))
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	testName := regexp.MustCompile(`\b(Test|Fuzz)[A-Z]\w*`)
	for line := range strings.Lines(string(must(os.ReadFile("docs/threats.md")))) {
		cited := testName.FindAllString(line, -1)
		if cited == nil && strings.HasPrefix(line, "| ") && !strings.HasPrefix(line, "| Area") {
			t.Errorf("no test holds this claim: %s", line)
		}
		for _, name := range cited {
			if !strings.Contains(sources.String(), "\nfunc "+name+"(") {
				t.Errorf("there is no %s", name)
			}
		}
	}
}

func TestDataIsNotCode(t *testing.T) {
	for _, script := range []string{
		`: $v "$v" ${v:-x} ${u:-$v} ${v/x/$v}`, `IFS=$v; set -- a $v; : $* "$*"`, `touch -- "$v"; for f in *; do : $f; done`,
		`read -r a b <<<"$v"; : $a $b`, "cat <<E >f\n$v\nE", `[[ $v == $v ]]; [ "$v" ]; case $v in $v) esac`, `declare -A m; m[$v]=$v; : ${m[$v]}`,
		`: >"$v"`, `$v 2>f`, `echo "$v" | xargs -I{} true {}`, `touch -- "$v"; find . -exec true {} \;`,
		`export v; bash -c ': $v'`, `eval "w=$(printf %q "$v") x=${v@Q}"; eval "$(declare -p v)"`, `env "BASH_FUNC_f%%=() { :; }; $v" bash -c : 2>f`,
	} {
		sh := sandbox(t, whelk.WithEnv("v", "$(touch ran); `touch ran`; touch ran"))
		if res := expect(t, sh, script+"\n[ -e ran ] && echo ran", ""); res.Stderr != "" {
			t.Errorf("%s: %s", script, res.Stderr)
		}
	}
}

func TestPathsStayInTheVirtualRoot(t *testing.T) {
	outside := t.TempDir()
	if err := errors.Join(os.Mkdir(outside+"/shown", 0o755), os.WriteFile(outside+"/file", []byte("outside"), 0o644)); err != nil {
		t.Fatal(err)
	}
	sh := sandbox(t, whelk.WithMount(outside+"/shown", whelk.ProjectDir, vfs.MountOptions{Mode: vfs.WriteThrough}), whelk.WithEnv("host", outside))
	expect(t, sh, `exec 3<.; cat ../file "$host/file" "../../../../..$host/file" /dev/fd/3/../file /dev/fd/4 /proc/self/environ 2>&1 | grep -c '^cat: '
		printf '..\0/file' | xargs -0 cat 2>/dev/null; cd ../../../../..; pwd`, "6\n/\n")
	if data, err := sh.ReadFile("..\x00/file"); err == nil {
		t.Errorf("a path with a NUL byte gave %q", data)
	}
}

func TestNoToolReachesAGuardedFile(t *testing.T) {
	const content = "KEY=swordfish\n"
	scripts := []string{
		`tar chf - d`, `zip -r0 - d`, `cp -a d /tmp/c; cat /tmp/c/.env`, `cp -al d e; cat e/.env`, `mv d /tmp/m; cat /tmp/m/.env`, `rg -uuu . d`,
		`awk 'BEGIN { getline <"d/.env"; print }'`, `echo | sed -e 'r d/.env' -e 'w d/.env'`, `jq -n --rawfile a d/.env '$a'`,
		`yq -n 'load_str("d/.env")'`, `dd if=d/.env`, `diff -rN d /tmp`, `. d/.env; echo $KEY`, `echo $(<d/.env)`, `cat 0<>d/.env`, `rm -rf d`,
		`mkdir /tmp/d; : >/tmp/d/.env; tar -C /tmp -c d | tar x; cp -rf /tmp/d .; cp -b /tmp/d/.env d; cat d/.env*`,
	}
	for _, spec := range tools.All() {
		if spec.Name != "yes" { // the one that does not end
			scripts = append(scripts, strings.ReplaceAll(`echo a >a; T d/.env; T d/.env b; [ -f b ] && cat b; T a d/.env`, "T", spec.Name))
		}
	}
	for name, guard := range map[string]struct {
		mount  vfs.MountOptions
		policy whelk.Policy
	}{
		"copy-on-write": {},
		"write-through": {mount: vfs.MountOptions{Mode: vfs.WriteThrough}},
		"blocked_paths": {vfs.MountOptions{Mode: vfs.WriteThrough, Reveal: []string{".env"}}, whelk.Policy{BlockedPaths: []string{"d/.env"}}},
	} {
		for _, script := range scripts {
			dir := t.TempDir()
			if err := errors.Join(os.Mkdir(dir+"/d", 0o755), os.WriteFile(dir+"/d/.env", []byte(content), 0o644)); err != nil {
				t.Fatal(err)
			}
			sh := must(whelk.New(whelk.WithMount(dir, whelk.ProjectDir, guard.mount), whelk.WithPolicy(guard.policy), whelk.WithTimeout(5*time.Second)))
			res, err := sh.Run(t.Context(), script)
			after, _ := os.ReadFile(dir + "/d/.env") // a missing file differs too
			if err = errors.Join(err, sh.Close()); err != nil || strings.Contains(res.Stdout+res.Stderr, "swordfish") || string(after) != content {
				t.Errorf("%s: %s gave %+v, %v, and left %q", name, script, res, err, after)
			}
		}
	}
}

func TestSnapshotHoldsNoCredential(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "echoed "+r.Header.Get("Key")) // the script checks what arrived
	}))
	defer server.Close()
	sh := sandbox(t, whelk.WithURLs(server.URL), whelk.WithCredential(server.URL, "Key", "swordfish"))
	expect(t, sh, `curl -sv "$0" >body 2>log; v=$(<body)`, "", whelk.Args(server.URL))
	var stored strings.Builder
	must(must(sh.Snapshot()).Save(nil, func(_ [sha256.Size]byte, object []byte) { stored.Write(object) }))
	if !strings.Contains(stored.String(), "echoed [REDACTED]") || strings.Contains(stored.String(), "swordfish") {
		t.Errorf("the snapshot holds %q", stored.String())
	}
}
