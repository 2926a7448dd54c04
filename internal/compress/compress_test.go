package compress_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"os/exec"
	"testing"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/compress"
	"github.com/whelk-sh/whelk/internal/proc"
)

var programs = map[compress.Format]string{compress.Gzip: "gzip", compress.Bzip2: "bzip2", compress.XZ: "xz", compress.Zstd: "zstd"}

func process(t testing.TB, memory int64) *proc.Process {
	system := &proc.System{}
	system.Budget.Limits[budget.Memory] = memory
	p := system.Boot(context.Background())
	t.Cleanup(func() {
		p.Run(func() int { return 0 })
		_ = system.Halt()
	})
	return p
}

// sample mixes lines like a log's with runs and with noise.
func sample(size int) []byte {
	random := rand.New(rand.NewPCG(uint64(size), 1))
	var b []byte
	for len(b) < size {
		switch random.IntN(5000) {
		case 0:
			b = append(b, make([]byte, random.IntN(150_000))...)
		case 1:
			for range random.IntN(10_000) {
				b = binary.BigEndian.AppendUint64(b, random.Uint64())
			}
		default:
			b = fmt.Appendf(b, "10.0.%d.1 GET /item/%d HTTP/1.1 200\n", random.IntN(9), random.IntN(999))
		}
	}
	return b[:size]
}

func pack(t testing.TB, p *proc.Process, format compress.Format, level int, data []byte) []byte {
	var out bytes.Buffer
	w := compress.NewWriter(p, format, &out, compress.Options{Level: level})
	_, err := io.Copy(w, struct{ io.Reader }{bytes.NewReader(data)})
	if err = errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func unpack(p *proc.Process, format compress.Format, data []byte) ([]byte, error) {
	r := compress.NewReader(&p.Account, format, bytes.NewReader(data))
	defer r.Close() //nolint:errcheck // never fails
	return io.ReadAll(io.LimitReader(r, 64<<20))
}

func run(t *testing.T, input []byte, program string, args ...string) []byte {
	if _, err := exec.LookPath(program); err != nil {
		t.Skip(err)
	}
	command := exec.Command(program, args...)
	command.Stdin = bytes.NewReader(input)
	out, err := command.Output()
	if err != nil {
		t.Fatal(program, args, err)
	}
	return out
}

func TestWithTheRealTools(t *testing.T) {
	for format, program := range programs {
		t.Run(program, func(t *testing.T) {
			p := process(t, 64<<20)
			sizes := []int{0, 1, 5000, 512 << 10, 1_200_000}
			if format == compress.Zstd {
				sizes = append(sizes, 9<<20)
			}
			for _, size := range sizes {
				data := sample(size)
				ours := pack(t, p, format, 1, data)
				if !bytes.Equal(run(t, ours, program, "-dc"), data) {
					t.Errorf("%d bytes: the real tool reads something else", size)
				}
				got, err := unpack(p, compress.None, append(run(t, data, program, "-1c"), ours...))
				if err != nil || !bytes.Equal(got, append(data, data...)) {
					t.Errorf("%d bytes: read %d, %v", size, len(got), err)
				}
			}
			if held := p.Budget().Used(); held != 0 {
				t.Errorf("%d bytes stay charged", held)
			}
		})
	}
}

// Few different bytes, repeated, make the rotations that are hard to sort.
func TestBzip2OfPatterns(t *testing.T) {
	p, random := process(t, 0), rand.New(rand.NewPCG(3, 4))
	inputs := [][]byte{bytes.Repeat([]byte("aaaab"), 50_000), bytes.Repeat([]byte("aaaabbbb"), 30_000), make([]byte, 200_000)}
	for range 500 {
		unit := make([]byte, 1+random.IntN(12))
		for i := range unit {
			unit[i] = byte(random.IntN(2+len(unit)%3) * 85)
		}
		inputs = append(inputs, append(bytes.Repeat(unit, 1+random.IntN(1+random.IntN(300))), unit[:random.IntN(2)]...))
	}
	var all []byte
	for _, data := range inputs {
		all = append(all, pack(t, p, compress.Bzip2, 1, data)...)
	}
	if !bytes.Equal(run(t, all, "bzip2", "-dc"), bytes.Join(inputs, nil)) {
		t.Error("the real tool reads something else")
	}
}

func TestOutputIsAboutAsSmall(t *testing.T) {
	data := sample(600_000)
	for _, format := range []compress.Format{compress.Gzip, compress.Bzip2} {
		if ours, theirs := len(pack(t, process(t, 0), format, 0, data)), len(run(t, data, programs[format])); ours > theirs+theirs/20 {
			t.Errorf("%s: %d bytes against %d", programs[format], ours, theirs)
		}
	}
}

func TestXZVariants(t *testing.T) {
	data := sample(100_000)
	for _, flag := range []string{"-9", "--check=none", "--check=crc32", "--check=sha256", "--block-size=9000", "-T2"} {
		if got, err := unpack(process(t, 4<<20), compress.XZ, run(t, data, "xz", flag)); err != nil || !bytes.Equal(got, data) {
			t.Errorf("%s: read %d, %v", flag, len(got), err)
		}
	}
	if _, err := unpack(process(t, 0), compress.XZ, run(t, data, "xz", "--x86", "--lzma2")); !errors.Is(err, compress.ErrFilter) {
		t.Error(err)
	}
}

func TestDamageIsNoticed(t *testing.T) {
	p, data := process(t, 0), sample(300)
	for format, program := range programs {
		packed := pack(t, p, format, 1, data)
		for size := range len(packed) {
			if _, err := unpack(p, format, packed[:size]); err == nil || size >= compress.MagicSize && !errors.Is(err, compress.ErrTruncated) {
				t.Errorf("%s cut to %d of %d: %v", program, size, len(packed), err)
			}
			damaged := bytes.Clone(packed)
			damaged[size] ^= 0x10
			if got, err := unpack(p, format, damaged); err == nil && !bytes.Equal(got, data) {
				t.Errorf("%s with byte %d changed gives other data", program, size)
			}
		}
		if got, err := unpack(p, format, append(packed, "and more"...)); !errors.Is(err, compress.ErrTrailing) || !bytes.Equal(got, data) {
			t.Errorf("%s with more behind it: %v", program, err)
		}
	}
}

func TestClaimedWindowsAreCharged(t *testing.T) {
	xz := pack(t, process(t, 0), compress.XZ, 0, sample(1<<20))
	xz[16] = 36 // a dictionary of 1 GiB
	binary.LittleEndian.PutUint32(xz[20:], crc32.ChecksumIEEE(xz[12:20]))
	zstd := pack(t, process(t, 0), compress.Zstd, 0, []byte("a first frame"))
	zstd = append(zstd, "\x28\xb5\x2f\xfd\x00\x98\x09\x00\x00x"...) // a window of 512 MiB
	for _, data := range [][]byte{xz, zstd} {
		if _, err := unpack(process(t, 64<<20), compress.None, data); !errors.Is(err, budget.ErrLimit) {
			t.Errorf("%s: %v", programs[compress.Detect(data)], err)
		}
	}
}

func TestOutputDoesNotDependOnMemory(t *testing.T) {
	data := sample(3 << 20)
	if !bytes.Equal(pack(t, process(t, 4<<20), compress.Gzip, 0, data), pack(t, process(t, 0), compress.Gzip, 0, data)) {
		t.Error("one worker writes something else than several")
	}
}

func FuzzReader(f *testing.F) {
	for format := range programs {
		f.Add(pack(f, process(f, 0), format, 1, sample(200)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		p := process(t, 16<<20)
		_, _ = unpack(p, compress.None, data)
		if held := p.Budget().Used(); held != 0 {
			t.Errorf("%d bytes stay charged", held)
		}
	})
}

func BenchmarkFormats(b *testing.B) {
	data := sample(8 << 20)
	for format, program := range programs {
		p := process(b, 0)
		packed := pack(b, p, format, 0, data)
		b.Run("write "+program, func(b *testing.B) {
			for b.SetBytes(int64(len(data))); b.Loop(); {
				pack(b, p, format, 0, data)
			}
		})
		b.Run("read "+program, func(b *testing.B) {
			for b.SetBytes(int64(len(data))); b.Loop(); {
				r := compress.NewReader(&p.Account, format, bytes.NewReader(packed))
				_, _ = io.Copy(io.Discard, r)
				_ = r.Close()
			}
		})
	}
}
