package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func scaled(n int) int { return max(int(float64(n)**scale), 3) }

// derived makes the files that are easiest to get from the real tools.
const derived = `set -e
sort prose.txt >sorted.txt
sed '0~50d; 0~70s/e/E/' prose.txt >edited.txt
sort edited.txt >sorted2.txt
diff -u prose.txt edited.txt >edit.patch || true
sed '0~500s/a/A/' prose.txt >other.txt
cut -d, -f1,2 sales.csv | sort -t, -k1,1 >left.csv
cut -d, -f1,4 sales.csv | sort -t, -k1,1 >right.csv
tr -d '\n' <prose.txt >line.txt
tr , '\t' <sales.csv >sales.tsv
jq -s . events.jsonl >events.json
base64 random.bin >random.b64
gzip -k prose.txt; bzip2 -k sales.csv; xz -k -1 sales.csv; zstd -qk sales.csv
tar -cf tree.tar tree; zip -qr tree.zip tree
touch ready`

func writeData(dir string) error {
	if _, err := os.Stat(filepath.Join(dir, "ready")); err == nil {
		return nil
	}
	r := rand.New(rand.NewPCG(*seed, 0))
	vocabulary := []string{"the", "of", "and", "Error", "café", "naïve"}
	for range 5000 {
		word := make([]byte, 2+r.IntN(9))
		for i := range word {
			word[i] = "eeettaaooiinnsshrdlcumwfgypbvkjxqz"[r.IntN(34)]
		}
		vocabulary = append(vocabulary, string(word))
	}
	word := func() string { return vocabulary[r.IntN(1+r.IntN(len(vocabulary)))] }
	var errs []error
	write := func(name string, lines int, line func(i int) string) {
		var text strings.Builder
		for i := range lines {
			text.WriteString(line(i))
		}
		path := filepath.Join(dir, name)
		errs = append(errs, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text.String()), 0o644))
	}
	sentence := func(int) string {
		text := word()
		for range r.IntN(18) {
			text += " " + word()
		}
		return text + ".\n"
	}
	write("prose.txt", scaled(150_000), sentence)
	write("numbers.txt", scaled(500_000), func(int) string { return fmt.Sprintln(r.IntN(1_000_000_000)) })
	write("sales.csv", scaled(200_000), func(i int) string {
		return fmt.Sprintf("%d,%s,region%d,%d.%02d,2025-%02d-%02d\n", i, word(), r.IntN(30), r.IntN(5000), r.IntN(100), 1+r.IntN(12), 1+r.IntN(28))
	})
	write("events.jsonl", scaled(60_000), func(i int) string {
		return fmt.Sprintf(`{"id":%d,"level":%q,"user":{"name":%q,"age":%d},"tags":[%q,%q],"ms":%d}`+"\n",
			i, []string{"info", "info", "warn", "error"}[r.IntN(4)], word(), r.IntN(90), word(), word(), r.IntN(900))
	})
	write("services.yaml", scaled(5000), func(i int) string {
		return fmt.Sprintf("svc%d:\n  image: img-%s # pinned\n  replicas: %d\n  ports:\n    - %d\n", i, word(), r.IntN(9), r.IntN(9000))
	})
	write("random.bin", scaled(1_250_000), func(int) string {
		return string([]byte{byte(r.Uint32()), byte(r.Uint32()), byte(r.Uint32()), byte(r.Uint32()), 0, 1, byte(r.Uint32()), byte(r.Uint32())})
	})
	for i := range scaled(3000) {
		write(fmt.Sprintf("tree/m%d/p%d/f%d.%s", i%25, i%11, i, []string{"c", "h", "txt"}[i%3]), 1+r.IntN(80), sentence)
	}
	for i := range scaled(20_000) {
		write(fmt.Sprintf("flat/%s-%d", word(), i), 0, nil)
	}
	cmd := exec.Command("bash", "-c", derived)
	cmd.Dir, cmd.Stderr, cmd.Env = dir, os.Stderr, append(os.Environ(), "LC_ALL=C")
	return errors.Join(append(errs, cmd.Run())...)
}
