package archive_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"testing"

	"github.com/whelk-sh/whelk"
)

func runIn16MiB(t testing.TB, script string, stdin []byte) (string, error) {
	sh, err := whelk.New(whelk.WithMemory(16 << 20))
	if err != nil {
		t.Fatal(err)
	}
	defer sh.Close() //nolint:errcheck // nothing is mounted
	var stdout bytes.Buffer
	_, err = sh.Run(t.Context(), script, whelk.Stdin(bytes.NewReader(stdin)), whelk.Stdout(&stdout))
	return stdout.String(), err
}

func TestStreamsNeedLittleMemory(t *testing.T) {
	out, err := runIn16MiB(t, `truncate -s 64M f; tar czf t f; tar xOf t | wc -c; zip -q z f; unzip -p z | wc -c`, nil)
	if err != nil || out != "67108864\n67108864\n" {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestBombsMeetTheCeiling(t *testing.T) {
	// The end records of a zip64 file of 100 GiB that claims a hundred million entries.
	little := binary.LittleEndian
	end := append([]byte("PK\x06\x06"), make([]byte, 52)...)
	little.PutUint64(end[32:], 100_000_000)
	end = little.AppendUint32(little.AppendUint64(append(end, "PK\x06\x07\x00\x00\x00\x00"...), 100<<30), 1)
	end = append(end, "PK\x05\x06\x00\x00\x00\x00\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\x00\x00"...)
	for _, script := range []string{
		`truncate -s 100G z; cat >>z; unzip -l z`,
		`head -c 32M /dev/zero | gzip >z.gz; gunzip z.gz`,
		`truncate -s 32M f; tar czf t f; tar xf t`,
		`truncate -s 32M f; zip -qm z f; unzip z`,
		`yes | tar cf t -T -`,
	} {
		if _, err := runIn16MiB(t, script, end); !errors.Is(err, whelk.ErrLimit) {
			t.Errorf("%s: %v", script, err)
		}
	}
}

func FuzzUnpack(f *testing.F) {
	for _, pack := range []string{"tar cf - d", "tar -H pax -czf - d", "zip -qry - d"} {
		archive, err := runIn16MiB(f, "mkdir d; seq 50 >d/f; ln -s ../f d/l; "+pack, nil)
		if err != nil || archive == "" {
			f.Fatal(pack, err)
		}
		f.Add([]byte(archive))
	}
	f.Fuzz(func(t *testing.T, archive []byte) {
		out, err := runIn16MiB(t, `mkdir -p /tmp/w/in; cd /tmp/w/in; cat >../a; { tar xvvf ../a; unzip -o ../a; } &>/dev/null; ls -A /tmp/w`, archive)
		if err == nil && out != "a\nin\n" || err != nil && !errors.Is(err, whelk.ErrLimit) {
			t.Errorf("got %q, %v", out, err)
		}
	})
}
