package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"github.com/whelk-sh/whelk/internal/server"
	"github.com/whelk-sh/whelk/internal/store"
)

const mcpUsage = `Usage: whelk mcp [flags]

Offers the sandbox to an agent over MCP, on standard input and output or, with
--http, at /mcp. The work is saved in one session, which "whelk session" shows
and applies. Without --root the current directory is the project, unless it is
the home directory or above it.

Flags:
`

const serveUsage = `Usage: whelk serve [flags]

Serves sessions as a JSON API, which /openapi.json describes, and over MCP at
/mcp. Each token has its own sessions. Without --root nothing is mounted.

Flags:
`

// serverCommand is "whelk mcp" or "whelk serve".
type serverCommand struct {
	*app
	mcp bool

	address, tokenFile           string
	tokens, hosts                []string
	maxCalls                     int64
	maxMemory, maxBody, maxShown size
	idle, grace                  time.Duration
}

// serve runs the command of that name. Flags that came before the name have been parsed.
func (a *app) serve(name string, args []string) int {
	c := &serverCommand{app: a, mcp: name == "mcp", maxMemory: 2 << 30, maxBody: 32 << 20, maxShown: 32 << 10}
	usage, foreign := c.addFlags()
	err := a.set.Parse(args)
	if i := slices.IndexFunc(foreign, a.set.Changed); err == nil && i >= 0 {
		err = fmt.Errorf("--%s does not apply here", foreign[i])
	} else if err == nil && a.set.NArg() > 0 {
		err = fmt.Errorf("unexpected operand %q", a.set.Arg(0))
	}
	if errors.Is(err, pflag.ErrHelp) {
		a.print(usage + a.set.FlagUsages())
		return 0
	} else if err != nil {
		return a.fail(fmt.Errorf("%w; see whelk %s --help", err, name))
	} else if err := c.run(); err != nil {
		return a.fail(err)
	}
	return 0
}

// addFlags returns the command's usage, and the common flags that mean nothing to it.
func (c *serverCommand) addFlags() (usage string, foreign []string) {
	set := c.set
	foreign = []string{"command", "json", "errexit", "nounset", "xtrace", "noexec", "option", "shopt", "version"}
	set.Lookup("quiet").Usage, set.Lookup("root").DefValue = "log only warnings and errors", ""
	if c.mcp {
		usage = mcpUsage
		set.Lookup("session").Usage = "the `NAME` to save the work under; by default a new one"
		set.StringVar(&c.address, "http", "", "listen at `[HOST:]PORT` for streamable HTTP")
	} else {
		usage, foreign = serveUsage, append(foreign, "session")
		set.StringVar(&c.address, "listen", "127.0.0.1:8420", "the `[HOST:]PORT` to listen at")
	}
	for _, name := range foreign {
		set.Lookup(name).Hidden = true
	}
	set.StringArrayVar(&c.tokens, "token", nil, "accept this bearer `TOKEN` (also WHELK_TOKEN); by default one is generated")
	set.StringVar(&c.tokenFile, "token-file", "", "a `FILE` with a token on each line, and optionally its owner's name after it")
	set.StringArrayVar(&c.hosts, "allow-host", nil, "accept `NAME` in the Host header")
	set.Int64Var(&c.maxCalls, "max-calls", 256, "the `NUMBER` of calls at once, over all clients")
	set.Var(&c.maxMemory, "max-memory", "the `SIZE` of all calls and idle sessions together; at least four times --memory unless given")
	set.Var(&c.maxBody, "max-body", "the `SIZE` of the largest request")
	set.Var(&c.maxShown, "max-shown", "the `SIZE` of one output or file that MCP shows a model")
	set.DurationVar(&c.idle, "idle", 10*time.Minute, "the `TIME` that an unused session stays in memory")
	set.DurationVar(&c.grace, "grace", 35*time.Second, "the `TIME` that HTTP calls get to finish after SIGTERM")
	return usage, foreign
}

func (c *serverCommand) run() (err error) {
	if c.maxCalls < 1 || min(c.maxMemory, c.maxBody, c.maxShown) < 1<<10 || min(c.idle, c.grace) < 0 {
		return errors.New("--max-calls must be at least 1, the other ceilings at least 1KiB, and times not negative")
	}
	if err := errors.Join(c.chooseRoot(), c.chooseSession()); err != nil {
		return err
	}
	audit, err := c.openAudit()
	if err != nil {
		return err
	}
	defer audit.close()
	config := c.config()
	if config.Template, err = c.sandbox(audit.options()...); err != nil {
		return err
	}
	defer func() { _ = config.Template.Close() }() // only directory handles are open by now
	config.Rules = c.rules
	config.Rules.AllowedURLs = slices.Concat(c.rules.AllowedURLs, c.urls)
	if !c.set.Changed("max-memory") {
		config.MaxMemory = max(config.MaxMemory, 4*int64(c.memory))
	}
	// The ballast is never touched. It spares a small heap a collection every few requests.
	const ballast = 16 << 20
	defer runtime.KeepAlive(make([]byte, ballast))
	debug.SetMemoryLimit(config.MaxMemory + 4*ballast)
	if config.Store, err = c.openStore(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, config.Store.Close(), context.Cause(audit.ctx)) }()

	ctx, stop := signal.NotifyContext(audit.ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	if c.mcp && !c.set.Changed("http") {
		s := server.New(audit.ctx, config)
		defer s.Close()
		return s.ServeStdio(ctx, c.stdin, c.stdout)
	}
	listener, err := c.listen(&config)
	if err != nil {
		return err
	}
	s := server.New(audit.ctx, config)
	defer s.Close()
	return s.ServeOn(ctx, listener)
}

func (c *serverCommand) config() server.Config {
	level := slog.LevelInfo
	if c.quiet {
		level = slog.LevelWarn
	}
	return server.Config{
		Log: slog.New(slog.NewJSONHandler(c.stderr, &slog.HandlerOptions{Level: level})), Version: version(), Session: c.session,
		MaxCalls: c.maxCalls, MaxMemory: int64(c.maxMemory), MaxBody: int64(c.maxBody), MaxShown: int(c.maxShown),
		Idle: c.idle, Grace: c.grace, Hosts: c.hosts,
	}
}

// chooseRoot mounts nothing unless the operator can have meant it.
func (c *serverCommand) chooseRoot() error {
	if c.set.Changed("root") || c.noMount {
		return nil
	}
	if c.noMount = !c.mcp || holdsHome("."); c.noMount && c.allowWrite {
		return errors.New("--allow-write needs --root here")
	} else if c.noMount && c.mcp {
		c.notef("nothing is mounted, since this is the home directory or above it; name the project with --root")
	}
	return nil
}

// holdsHome reports whether dir is a root, the home directory or above that.
func holdsHome(dir string) bool {
	here, err := os.Stat(dir)
	home, homeErr := os.UserHomeDir()
	if dir = resolved(dir); errors.Join(err, homeErr) != nil || filepath.Dir(dir) == dir {
		return true
	}
	for home = resolved(home); filepath.Dir(home) != home; home = filepath.Dir(home) {
		if info, err := os.Stat(home); err == nil && os.SameFile(here, info) {
			return true
		}
	}
	return false
}

func (c *serverCommand) chooseSession() error {
	if !c.mcp {
		return nil
	}
	if !c.set.Changed("session") {
		c.session = time.Now().Format("mcp-20060102-150405-") + strings.ToLower(rand.Text()[:4])
		c.notef("the work is saved as session %s", c.session)
	}
	return store.Key{Name: c.session}.Check()
}

// listen opens the address, and adds the tokens and names that go with it to config.
func (c *serverCommand) listen(config *server.Config) (net.Listener, error) {
	host, port, err := net.SplitHostPort(c.address)
	if err != nil && !strings.Contains(c.address, ":") {
		host, port = "", c.address
	} else if err != nil {
		return nil, err
	}
	if host == "" { // every interface has to be asked for by name
		host = "127.0.0.1"
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, err
	}
	local := listener.Addr().(*net.TCPAddr).IP.IsLoopback()
	if config.Owners, err = c.owners(config.Template.FS().Mounts(), local); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	config.Hosts = append(config.Hosts, host)
	if !local {
		config.Log.Warn("other machines can connect, and nothing is encrypted; put a proxy with TLS in front")
	}
	c.notef("listening at http://%s", listener.Addr())
	return listener, nil
}
