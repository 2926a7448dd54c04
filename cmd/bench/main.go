// Bench times whelk beside real bash and the real tools, through the command
// line and the library, and prints a Markdown table. A time counts only if the
// output is the same as bash's.
package main

import (
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"io"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/vfs"
)

//go:embed workloads.txt
var workloads string

var (
	binary  = flag.String("whelk", "./whelk", "the binary to time")
	only    = flag.String("run", "", "a regular expression that selects workloads")
	scale   = flag.Float64("scale", 1, "the size of the data; 1 gives files of about 10 MB")
	seed    = flag.Uint64("seed", 1, "other seeds give other data")
	runs    = flag.Int("runs", 3, "how many runs each time is the best of")
	dataDir = flag.String("data", "", "keep the data in this directory, and reuse it if it is there")
	cpu     = flag.Bool("cpu", false, "compare CPU time, which a busy machine disturbs less, and leave out the library")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := benchmark(); err != nil {
		log.Fatal(err)
	}
}

func benchmark() (err error) {
	selected, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	if *binary, err = filepath.Abs(*binary); err != nil {
		return err
	}
	if *dataDir == "" {
		if *dataDir, err = os.MkdirTemp("", "whelk-bench"); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(*dataDir)) }()
	}
	if err := writeData(*dataDir); err != nil {
		return err
	}
	fmt.Println("| Workload | bash, ms | whelk, ms | Speed-up | Library, ms |\n|---|--:|--:|--:|--:|")
	var logSum, count float64
	for _, block := range strings.Split(workloads, "#### ")[1:] {
		name, script, _ := strings.Cut(block, "\n")
		if !selected.MatchString(name) {
			continue
		}
		ratio, rowErr := row(name, fmt.Sprintf("N=%d\n%s", scaled(100_000), script))
		if rowErr != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", name, rowErr))
			continue
		}
		logSum, count = logSum+math.Log(ratio), count+1
	}
	fmt.Printf("| **geometric mean of %.0f** | | | **%.2f×** | |\n", count, math.Exp(logSum/count))
	return err
}

// runner runs a script and returns how long it took.
type runner func(script string, stdout io.Writer) (time.Duration, error)

func row(name, script string) (float64, error) {
	runners := []runner{inBash, inWhelk, inLibrary}
	if *cpu {
		runners = runners[:2]
	}
	var best [3]float64
	var want uint32
	for run := range *runs {
		for i, r := range runners { // in turn, so that a drifting machine is fair to all
			output := crc32.NewIEEE()
			took, err := r(script, output)
			if i == 0 {
				want = output.Sum32()
			}
			if err != nil {
				return 0, err
			} else if output.Sum32() != want {
				return 0, errors.New("the output is not bash's")
			}
			if ms := took.Seconds() * 1000; run == 0 || ms < best[i] {
				best[i] = ms
			}
		}
	}
	fmt.Printf("| %s | %.1f | %.1f | %.2f× | %.2f |\n", name, best[0], best[1], best[0]/best[1], best[2])
	return best[0] / best[1], nil
}

// inBash gives bash a scratch directory in memory, as whelk's is.
func inBash(script string, stdout io.Writer) (took time.Duration, err error) {
	scratch, err := os.MkdirTemp("/dev/shm", "whelk-bench")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	return timeProcess(stdout, scratch, "bash", "-c", script)
}

func inWhelk(script string, stdout io.Writer) (time.Duration, error) {
	return timeProcess(stdout, "/tmp", *binary, "--timeout=5m", "--memory=4GiB", "--env=T", "-c", script)
}

func timeProcess(stdout io.Writer, scratch string, argv ...string) (time.Duration, error) {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = *dataDir, stdout, os.Stderr
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8", "TZ=UTC", "T=" + scratch}
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return 0, fmt.Errorf("%s: %w", filepath.Base(argv[0]), err)
	}
	if *cpu {
		return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), nil
	}
	return time.Since(start), nil
}

// inLibrary includes making the sandbox.
func inLibrary(script string, stdout io.Writer) (time.Duration, error) {
	start := time.Now()
	sh, err := whelk.New(whelk.WithMount(*dataDir, whelk.ProjectDir, vfs.MountOptions{}),
		whelk.WithEnv("T", "/tmp"), whelk.WithTimeout(5*time.Minute), whelk.WithMemory(4<<30))
	if err != nil {
		return 0, err
	}
	_, err = sh.Run(context.Background(), script, whelk.Stdout(stdout), whelk.Stderr(os.Stderr))
	return time.Since(start), errors.Join(err, sh.Close())
}
