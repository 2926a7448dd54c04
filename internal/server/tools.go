package server

import (
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tools"
	"github.com/whelk-sh/whelk/vfs"
)

// newMCP returns the tools, described as the operator has set them up.
func (s *Server) newMCP() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "whelk", Version: s.Version}, &mcp.ServerOptions{
		Instructions: s.instructions(), Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	reads := func(title string) *mcp.ToolAnnotations {
		return &mcp.ToolAnnotations{Title: title, ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(false)}
	}
	// Only what reaches beyond the session can destroy anything: the rest can be restored.
	changes := func(title string, destructive, openWorld bool) *mcp.ToolAnnotations {
		return &mcp.ToolAnnotations{Title: title, DestructiveHint: &destructive, OpenWorldHint: &openWorld}
	}
	host, network := s.writesThrough(), len(s.reachable()) > 0

	addTool(s, server, mcp.Tool{Name: "run_bash", Description: s.describeShell(), Annotations: changes("Run a bash script", host || network, network)},
		run, func(out runOutput) (string, bool) { return out.text(), out.ExitCode != 0 })
	addTool(s, server, mcp.Tool{Name: "read_file", Annotations: reads("Read a file"),
		Description: fmt.Sprintf("Reads a file of the sandbox, up to %d bytes at a time. Use offset and limit for a range of lines.", s.MaxShown),
	}, readFile, readOutput.text)
	addTool(s, server, mcp.Tool{Name: "write_file", Annotations: changes("Write a file", host, false),
		Description: "Creates or replaces a file in the sandbox, and makes its directory if need be.",
	}, writeFile, nil)
	addTool(s, server, mcp.Tool{Name: "edit_file", Annotations: changes("Edit a file", host, false),
		Description: "Replaces exact text in a file. Unless replace_all is set, the text must occur once. A file with CRLF line ends keeps them.",
	}, editFile, nil)
	addTool(s, server, mcp.Tool{Name: "list_files", Annotations: reads("List files"),
		Description: "Lists a directory with types and sizes, hidden files too. It follows no links below that directory. To search, use find or rg in run_bash.",
	}, listFiles, nil)
	addTool(s, server, mcp.Tool{Name: "get_state", Annotations: reads("Show the shell's state"),
		Description: "Shows the session's name and snapshot labels, and the shell's directory, variables and functions.",
	}, getState, nil)
	addTool(s, server, mcp.Tool{Name: "snapshot", Annotations: changes("Take a snapshot", false, false),
		Description: "Marks the present files and shell state so that restore can always return to them. Every change makes a numbered snapshot by itself, but those expire after a while.",
	}, takeSnapshot, nil)
	addTool(s, server, mcp.Tool{Name: "restore", Annotations: changes("Restore a snapshot", false, false),
		Description: "Puts back the files and shell state of a snapshot. Later snapshots stay, so this can be undone too. Writes that reached the host and requests that were sent are not taken back.",
	}, restore, nil)
	addTool(s, server, mcp.Tool{Name: "fork_speculate", Annotations: changes("Try scripts in parallel", network, network),
		Description: "Runs several scripts at once, each on its own copy of the files and the shell, and keeps the first in the list that exits with 0. If none does, nothing changes. To keep another, restore its snapshot.",
	}, speculate, speculateOutput.text)
	addTool(s, server, mcp.Tool{Name: "diff", Annotations: reads("Show the changes"),
		Description: "Shows how the files under " + whelk.ProjectDir + " differ from the original project, as a list and a git patch.",
	}, diff, diffOutput.text)
	return server
}

func (s *Server) instructions() string {
	text := "whelk is a sandbox with bash and the GNU tools. " + s.describeMounts()
	if s.Session != "" {
		text += fmt.Sprintf(" The work is saved as the session %s. The user can read it with `whelk session diff %[1]s`, and keep it with `whelk session apply %[1]s`.", s.Session)
	}
	return text
}

func (s *Server) describeMounts() string {
	var sentences []string
	for _, mount := range s.Template.FS().Mounts() {
		sentences = append(sentences, mount.Path+" shows a directory of the host, "+[...]string{
			vfs.CopyOnWrite:   "and changes to it stay in the sandbox.",
			vfs.ReadOnlyMount: "read-only.",
			vfs.WriteThrough:  "and changes to it reach the host at once.",
		}[mount.Mode])
	}
	if sentences == nil {
		return "No directory of the host is mounted; only the user can change that, with --root."
	}
	return strings.Join(sentences, " ")
}

func (s *Server) reachable() []string {
	return slices.Concat(s.Rules.AllowedURLs, s.Rules.AllowedHTTPHosts)
}

func (s *Server) describeShell() string {
	var limits, commands []string
	for limit := range budget.NumLimits {
		if value := s.Template.Limit(limit.String()); value > 0 && (limit <= budget.Output || value != budget.Default()[limit]) {
			limits = append(limits, limit.String()+" "+limit.Format(value))
		}
	}
	for _, spec := range tools.All() {
		starts := func(entry string) bool { return strings.HasPrefix(strings.ToLower(entry)+" ", spec.Name+" ") }
		if allowed := s.Rules.AllowedCommands; (len(allowed) == 0 || slices.ContainsFunc(allowed, starts)) && !slices.Contains(s.Rules.BlockedCommands, spec.Name) {
			commands = append(commands, spec.Name)
		}
	}
	network := "There is no network."
	if len(s.reachable()) > 0 {
		network = "The network is limited to " + s.Template.Redact(strings.Join(s.reachable(), ", ")) + "."
	}
	return fmt.Sprintf(`Runs a bash script in a sandbox. The directory, variables, functions and files carry over to the next call. A call waits for its background jobs.
%s %s
Limits: %s. An output of more than %d bytes keeps its head and tail, and all of it is saved in a file that the result names.
Besides bash's builtins there are these commands, which explain themselves with --help: %s.
No program of the host can be run, and none can be installed.`,
		s.describeMounts(), network, strings.Join(limits, ", "), s.MaxShown, strings.Join(commands, " "))
}

// note appends a remark of whelk's own, on a line of its own.
func note(text, format string, args ...any) string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text + "[" + fmt.Sprintf(format, args...) + "]\n"
}

func (out runOutput) text() string {
	text := out.Stdout
	if out.Stderr != "" {
		text = note(text, "stderr") + out.Stderr
	}
	for _, feature := range out.Unsupported {
		text = note(text, "unsupported: %s", feature)
	}
	for _, refusal := range out.Denied {
		text = note(text, "%v", &refusal)
	}
	if out.ExitCode != 0 || text == "" {
		text = note(text, "exit code %d", out.ExitCode)
	}
	return text
}

func (out speculateOutput) text() (text string, failed bool) {
	for i, result := range out.Results {
		text = note(text, "script %d, snapshot %s", i, result.Snapshot) + result.text()
	}
	if out.Kept == nil {
		return note(text, "kept none"), false
	}
	return note(text, "kept script %d", *out.Kept), false
}

func (out readOutput) text() (text string, failed bool) {
	switch {
	case out.LineCut:
		return note(out.Content, "whelk: this line is cut; use cut -b for the rest, and offset %d for the next", out.NextOffset), false
	case out.NextOffset > 0:
		return note(out.Content, "whelk: there is more; go on with offset %d", out.NextOffset), false
	}
	return out.Content, false
}

func (out diffOutput) text() (text string, failed bool) {
	if out.Patch == "" {
		return note("", "no changes for git"), false
	}
	return out.Patch, false
}
