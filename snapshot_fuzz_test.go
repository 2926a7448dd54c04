package whelk_test

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"testing"
	"time"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/internal/snapshot"
)

// FuzzRecords changes records and then gives them true checksums, as only malice would.
// Each four bytes of edits choose a record, what to do, a place in it and a byte.
func FuzzRecords(f *testing.F) {
	host := hostTree(f, map[string]string{"a": "a", "d/x": "x", "d/sub/y": "y", ".env": "the-secret"})
	options := []whelk.Option{onProject(host), whelk.WithMemory(8 << 20), whelk.WithTimeout(5 * time.Second)}
	sh, objects := sandbox(f, options...), objectStore{}
	outputOf(f, sh, `mv a .enw; mv d e; rm e/x; mkdir -p /tmp/p/q; seq 5000 >/tmp/p/f; ln /tmp/p/f /tmp/g; ln -s g /tmp/l; mkfifo /tmp/ff
		a=(1 [70]=2); declare -A m=([k]=v); declare -n r=a; export RANDOM; f() { echo $1; }; alias l=ls; shopt -s extglob; ulimit -n 99; pushd /tmp`)
	_, byKind, err := snapshot.Load(must(must(sh.Snapshot()).Save(nil, objects.put)), objects.read, 1<<20)
	if err != nil {
		f.Fatal(err)
	}
	var records []snapshot.Record
	for kind, list := range byKind {
		for _, r := range list {
			records = append(records, snapshot.Record{Key: append(kind.Key(), r.Key...), Value: r.Value})
		}
	}
	slices.SortFunc(records, func(a, b snapshot.Record) int { return bytes.Compare(a.Key, b.Key) })
	for i := range records {
		for how := range 4 {
			f.Add([]byte{byte(i), byte(how), byte(i + how), byte(i * how)})
		}
	}
	f.Fuzz(func(t *testing.T, edits []byte) {
		changed, objects := slices.Clone(records), objectStore{}
		for ; len(edits) >= 4; edits = edits[4:] {
			r := &changed[int(edits[0])%len(changed)]
			part := [...]*[]byte{&r.Key, &r.Value}[edits[1]&1]
			if edits[1]&3 == 3 {
				r.Value = changed[int(edits[2])%len(changed)].Value
			} else if edits[1]&3 == 2 {
				*r = changed[0]
			} else if *part = bytes.Clone(*part); len(*part) > 0 {
				(*part)[int(edits[2])%len(*part)] = edits[3]
			}
		}
		edit := (*snapshot.Table)(nil).Edit(objects.put)
		for _, r := range changed {
			edit.Put(r.Key, r.Value)
		}
		_, root := edit.Finish()
		sh := sandbox(t, options...)
		if _, err := sh.Load(root, objects.read); errors.Is(err, whelk.ErrInternal) {
			t.Fatal(err)
		} else if err != nil {
			return
		}
		_ = sh.Patch(t.Context(), io.Discard) // it may refuse, but not panic
		res, err := sh.Run(t.Context(), `declare -p; f; dirs; ulimit -a; a+=(x); m[z]=1; echo $r; cd -P ..; find /tmp /home -type f -size -99 -exec cat {} +; rm -rf /tmp/* ~/project/{*,.enw}`)
		if errors.Is(err, whelk.ErrInternal) || bytes.Contains([]byte(res.Stdout), []byte("the-secret")) {
			t.Fatalf("%v\n%s", err, res.Stdout)
		}
		archiveOf(t, sh)
	})
}
