package system

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
)

// The machine that scripts believe they are on, whatever the host is.
const (
	architecture = "x86_64"
	processors   = 4
)

var unameSpec = tool.Spec{
	Name: "uname", Usage: "[OPTION]...", Summary: "Describe the system.",
	Flags: `-a, --all  everything that is known
-s, --kernel-name, --sysname  the kernel; the default
-n, --nodename  the host name
-r, --kernel-release, --release  the kernel's release
-v, --kernel-version  the kernel's build
-m, --machine  the architecture
-p, --processor  the processor, which is unknown
-i, --hardware-platform  the platform, which is unknown
-o, --operating-system  the operating system`,
	Differs: "Always Linux on x86_64.",
	Run:     uname,
}

var archSpec = tool.Spec{Name: "arch", Summary: "Print the architecture.", Differs: "Always x86_64.", Run: arch}

var nprocSpec = tool.Spec{
	Name: "nproc", Usage: "[OPTION]...", Summary: "Print the number of processors.",
	Flags: `--all  disregard OMP_NUM_THREADS and OMP_THREAD_LIMIT
--ignore=N  leave out N, but not the last one`,
	Differs: "The machine always has 4.",
	Run:     nproc,
}

var hostnameSpec = tool.Spec{
	Name: "hostname", Usage: "[OPTION]", Summary: "Print the name of the sandbox.",
	Flags: `-s, --short  up to the first dot
-f, -A, --fqdn, --long, --all-fqdns  the whole name
-d, --domain  what follows the first dot
-i, -I, --ip-address, --all-ip-addresses  the loopback address`,
	Version: "Debian hostname 3.23", Run: hostname,
}

func uname(c *tool.Call) error {
	var parts []string
	for _, part := range [...]struct{ flag, value string }{
		{"kernel-name", "Linux"}, {"nodename", c.Sys.Hostname}, {"kernel-release", "6.1.0"}, {"kernel-version", "#1 SMP"},
		{"machine", architecture}, {"processor", "unknown"}, {"hardware-platform", "unknown"}, {"operating-system", "GNU/Linux"},
	} {
		if all := c.Has("all"); all && part.value != "unknown" || !all && c.Has(part.flag) {
			parts = append(parts, part.value)
		}
	}
	if parts == nil {
		return answer(c, "Linux")
	}
	return answer(c, strings.Join(parts, " "))
}

func arch(c *tool.Call) error { return answer(c, architecture) }

func nproc(c *tool.Call) error {
	ignored, err := strconv.ParseUint(c.Value("ignore", "0"), 10, 64)
	if err != nil {
		return fmt.Errorf("invalid number: %s", c.QuoteValue(c.Value("ignore", "")))
	}
	setting := func(name string, fallback uint64) uint64 {
		first, _, _ := strings.Cut(c.Getenv(name), ",")
		if n, err := strconv.ParseUint(strings.TrimSpace(first), 10, 64); err == nil && n > 0 && !c.Has("all") {
			return n
		}
		return fallback
	}
	count := setting("OMP_NUM_THREADS", processors)
	count = min(count, setting("OMP_THREAD_LIMIT", count))
	return answer(c, strconv.FormatUint(count-min(ignored, count-1), 10))
}

func hostname(c *tool.Call) error {
	if len(c.Args) > 0 {
		return errors.New("you must be root to change the host name")
	}
	short, domain, hasDomain := strings.Cut(c.Sys.Hostname, ".")
	switch c.Last("short", "fqdn", "domain", "ip-address") {
	case "short":
		putLine(c, short)
	case "domain":
		if hasDomain {
			putLine(c, domain)
		}
	case "ip-address":
		putLine(c, "127.0.0.1")
	default:
		putLine(c, c.Sys.Hostname)
	}
	return nil
}
