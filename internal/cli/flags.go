package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

const usage = `Usage: whelk [flags] -c SCRIPT [NAME [ARG...]]
       whelk [flags] FILE [ARG...]
       whelk [flags]                  a script on standard input, or a prompt
       whelk inspect -c SCRIPT        list what a script would do
       whelk session COMMAND          list, diff, apply, fork, log, restore or rm sessions
       whelk mcp | serve              serve agents, over MCP or a JSON API

Runs bash and the GNU tools in a sandbox. The script starts in ` + whelk.ProjectDir + `,
which shows the current directory: reads are real, and writes stay in memory.

Flags:
`

type flags struct {
	set   *pflag.FlagSet
	rules whelk.Policy // of --policy, once it is read

	command, json, quiet, version        bool
	errexit, nounset, xtrace, noexec     bool
	options, shopts                      []string
	root, cwd, profile                   string
	noMount, allowWrite, allowGitConfig  bool
	mounts, reveal, hide, env, limitList []string
	policyFile, stage, auditFile         string
	session, state, store                string
	urls, methods                        []string
	timeout                              time.Duration
	memory                               size
}

func (f *flags) flagSet() *pflag.FlagSet {
	set := pflag.NewFlagSet("whelk", pflag.ContinueOnError)
	set.SetInterspersed(false)
	set.SetOutput(io.Discard)
	set.SortFlags, set.Usage, f.set = false, func() {}, set
	defaults := budget.Default()
	f.memory = size(defaults[budget.Memory])

	set.BoolVarP(&f.command, "command", "c", false, "the first operand is the script")
	set.StringVar(&f.root, "root", ".", "the host `DIR` to show as the project")
	set.StringVar(&f.cwd, "cwd", "", "the `PATH` in the sandbox to start in")
	set.BoolVar(&f.noMount, "no-mount", false, "show nothing of the host")
	set.BoolVar(&f.allowWrite, "allow-write", false, "let writes to the project reach the host")
	set.BoolVar(&f.allowGitConfig, "allow-git-config", false, "let those writes change git's hooks and settings")
	set.StringArrayVar(&f.mounts, "mount", nil, "show another directory, as `HOST:PATH[:ro|cow|rw]`")
	set.StringArrayVar(&f.reveal, "reveal", nil, "let scripts read secret files that match `GLOB`")
	set.StringArrayVar(&f.hide, "hide", nil, "treat files that match `GLOB` as secret")
	set.StringArrayVar(&f.env, "env", nil, "set `NAME[=VALUE]`; without a value, pass the host's")
	set.DurationVar(&f.timeout, "timeout", time.Duration(defaults[budget.Timeout]), "the `TIME` that the script may take; 0 lifts it")
	set.Var(&f.memory, "memory", "the `SIZE` of memory that it may hold; 0 lifts it")
	set.StringVar(&f.profile, "profile", "default", "the `NAME` of the set of limits: default or hardened")
	set.StringArrayVar(&f.limitList, "limit", nil, "set one limit, as `NAME=VALUE`")
	set.StringVar(&f.policyFile, "policy", "", "a JSON `FILE` of rules for commands, paths, URLs and output")
	set.StringVar(&f.stage, "stage", "", "the `NAME` of the policy's overlay to apply: local, ci or release")
	set.StringArrayVar(&f.urls, "allow-url", nil, "allow requests to URLs under `PREFIX`")
	set.StringArrayVar(&f.methods, "allow-method", nil, "allow the HTTP `METHOD`, besides GET and HEAD")
	set.StringVar(&f.session, "session", "", "keep files and shell state between calls, under `NAME`")
	set.StringVar(&f.state, "state", "", "the `DIR` that sessions are kept in (also WHELK_STATE)")
	set.StringVar(&f.store, "store", "", "keep sessions in the database at a postgres:// `URL` instead (also WHELK_STORE)")
	set.StringVar(&f.auditFile, "audit", "", "append each command, write, request and refusal to `FILE`, as JSON Lines")
	set.BoolVar(&f.json, "json", false, "print one result object in place of the streams")
	set.BoolVarP(&f.quiet, "quiet", "q", false, "say nothing about unsaved changes")
	set.BoolVarP(&f.errexit, "errexit", "e", false, "exit when a command fails")
	set.BoolVarP(&f.nounset, "nounset", "u", false, "make an unset variable an error")
	set.BoolVarP(&f.xtrace, "xtrace", "x", false, "print each command before it runs")
	set.BoolVarP(&f.noexec, "noexec", "n", false, "only check the syntax")
	set.StringArrayVarP(&f.options, "option", "o", nil, "turn on the set option `NAME`, such as pipefail")
	set.StringArrayVarP(&f.shopts, "shopt", "O", nil, "turn on the shopt option `NAME`, such as extglob")
	set.BoolVar(&f.version, "version", false, "print the version")
	return set
}

// size is a flag for a number of bytes.
type size int64

func (s *size) String() string { return budget.Memory.Format(int64(*s)) }
func (*size) Type() string     { return "size" }

func (s *size) Set(text string) error {
	n, err := tool.ParseSize(text)
	if err != nil {
		return errors.New("want a size such as 512MiB or 2GB")
	}
	*s = size(n)
	return nil
}

func (f *flags) shellOptions() []string {
	names := append(f.options, f.shopts...)
	for i, on := range [...]bool{f.errexit, f.nounset, f.xtrace, f.noexec} {
		if on {
			names = append(names, [...]string{"errexit", "nounset", "xtrace", "noexec"}[i])
		}
	}
	return names
}

// sandbox builds the sandbox that the flags describe.
func (f *flags) sandbox(extra ...whelk.Option) (*whelk.Sandbox, error) {
	options, err := f.limitOptions()
	if err != nil {
		return nil, err
	}
	mounts, err := f.mountOptions()
	if err != nil {
		return nil, err
	}
	rules, err := f.ruleOptions()
	if err != nil {
		return nil, err
	}
	for _, pair := range f.env {
		name, value, ok := strings.Cut(pair, "=")
		if !ok {
			value, ok = os.LookupEnv(name)
		}
		if ok {
			options = append(options, whelk.WithEnv(name, value))
		}
	}
	if f.cwd != "" {
		options = append(options, whelk.WithDir(f.cwd))
	}
	return whelk.New(slices.Concat(options, mounts, rules, extra)...)
}

func (f *flags) limitOptions() (options []whelk.Option, err error) {
	if f.profile == "hardened" {
		options = append(options, whelk.WithHardened())
	} else if f.profile != "default" {
		return nil, fmt.Errorf("--profile %s: want default or hardened", f.profile)
	}
	for _, pair := range f.limitList {
		name, text, _ := strings.Cut(pair, "=")
		if name == budget.Timeout.String() || name == budget.Memory.String() {
			err = f.set.Set(name, text)
		} else {
			var value size
			err = value.Set(text)
			options = append(options, whelk.WithLimit(name, int64(value)))
		}
		if err != nil {
			return nil, fmt.Errorf("--limit %s: %w", pair, err)
		}
	}
	return append(options, whelk.WithTimeout(f.timeout), whelk.WithMemory(int64(f.memory))), nil
}

func (f *flags) mountOptions() (options []whelk.Option, err error) {
	mount := func(host, at string, mode vfs.MountMode) {
		options = append(options, whelk.WithMount(host, at, vfs.MountOptions{
			Mode: mode, Reveal: f.reveal, Hide: f.hide, AllowGitConfig: f.allowGitConfig,
		}))
		if mode == vfs.WriteThrough {
			options = append(options, f.protectState()...)
		}
	}
	switch {
	case f.noMount && (f.allowWrite || f.set.Changed("root")):
		return nil, errors.New("--no-mount leaves nothing for --root or --allow-write to apply to")
	case f.allowWrite:
		mount(f.root, whelk.ProjectDir, vfs.WriteThrough)
	case !f.noMount:
		mount(f.root, whelk.ProjectDir, vfs.CopyOnWrite)
	}
	for _, spec := range f.mounts {
		paths, mode := spec, vfs.CopyOnWrite
		for suffix, named := range map[string]vfs.MountMode{":ro": vfs.ReadOnlyMount, ":cow": vfs.CopyOnWrite, ":rw": vfs.WriteThrough} {
			if rest, ok := strings.CutSuffix(spec, suffix); ok {
				paths, mode = rest, named
			}
		}
		i := strings.LastIndex(paths, ":")
		if i <= 0 || !strings.HasPrefix(paths[i+1:], "/") {
			return nil, fmt.Errorf("--mount %s: want HOST:PATH[:ro|cow|rw], where PATH starts with /", spec)
		}
		mount(paths[:i], paths[i+1:], mode)
	}
	return options, nil
}
