package whelk_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"
	"testing/fstest"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/vfs"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func Example() {
	sh := must(whelk.New(whelk.WithFile("/todo", "ship\ntest\n")))
	res := must(sh.Run(context.Background(), `sort -r /todo | head -n1`))
	fmt.Printf("%d %s", res.Status, res.Stdout)
	// Output: 0 test
}

func ExampleSandbox_Run() {
	sh, ctx := must(whelk.New()), context.Background()
	must(sh.Run(ctx, `cd /tmp; greet() { echo "$GREETING, $1, from $PWD"; }`))
	must(sh.Run(ctx, `read name; greet "$name"`,
		whelk.Env("GREETING", "hello"), whelk.Stdin(strings.NewReader("you\n")), whelk.Stdout(os.Stdout)))
	// Output: hello, you, from /tmp
}

func ExampleSandbox_Fork() {
	sh, ctx := must(whelk.New(whelk.WithFile("note", "kept\n"))), context.Background()
	trial := must(sh.Fork())
	must(trial.Run(ctx, `echo changed >note`))
	fmt.Printf("%s%s", must(sh.ReadFile("note")), must(trial.ReadFile("note")))
	// Output:
	// kept
	// changed
}

func ExampleWithFS() {
	project := fstest.MapFS{"main.go": {Data: []byte("package old\n"), Mode: 0o644}}
	sh := must(whelk.New(whelk.WithFS(project, whelk.ProjectDir, vfs.MountOptions{})))
	must(sh.Run(context.Background(), `sed -i s/old/new/ main.go`))
	fmt.Println(sh.Changes())
	// Output: [{/home/user/project/main.go modified}]
}

func ExampleWithCommand() {
	shout := func(_ context.Context, call *whelk.Call) error {
		lines := bufio.NewScanner(call.Stdin)
		for lines.Scan() {
			if _, err := fmt.Fprintln(call.Stdout, strings.ToUpper(lines.Text())); err != nil {
				return err
			}
		}
		return lines.Err()
	}
	sh := must(whelk.New(whelk.WithCommand("shout", "Print input in capitals.", shout)))
	fmt.Print(must(sh.Run(context.Background(), `yes hey | shout | head -n2`)).Stdout)
	// Output:
	// HEY
	// HEY
}

func ExampleWithMemory() {
	sh := must(whelk.New(whelk.WithMemory(8 << 20)))
	res, err := sh.Run(context.Background(), `echo before; s=x; while :; do s=$s$s; done`)
	fmt.Printf("%s%d %s %t\n", res.Stdout, res.Status, res.Limit, errors.Is(err, whelk.ErrLimit))
	// Output:
	// before
	// 126 memory true
}

func ExampleWithPolicy() {
	sh := must(whelk.New(whelk.WithPolicy(whelk.Policy{BlockedCommands: []string{"rm"}})))
	res := must(sh.Run(context.Background(), `tool=rm; $tool -r /tmp 2>/dev/null`))
	fmt.Println(res.Status, res.Denied[0].Target, "-", res.Denied[0].Rule)
	// Output: 126 rm -r /tmp - the policy's blocked_commands has "rm"
}
