package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/pflag"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/internal/escape"
	"github.com/whelk-sh/whelk/internal/session"
	"github.com/whelk-sh/whelk/internal/store"
	"github.com/whelk-sh/whelk/vfs"
)

const sessionUsage = `Usage: whelk session list                      the sessions
       whelk session diff NAME [--summary]     its changes to the project, as a patch or a list
       whelk session apply NAME [--force]      write those changes to the host
       whelk session log NAME                  its snapshots
       whelk session restore NAME SNAPSHOT     go back to a snapshot, by number or label
       whelk session fork NAME NEW [SNAPSHOT]  copy it
       whelk session rm NAME...                drop it

"whelk --session NAME -c SCRIPT" makes a session. diff and apply need the --root,
--mount, --reveal and --memory that its work depends on.

  --state DIR          where sessions are kept (also WHELK_STATE)
  --json               print JSON, for list, log, apply and diff --summary
  --force              overwrite files that have changed on the host
  --allow-git-config   also write changes under .git
`

// errIncomplete ends a command with status 1, after it has said why.
var errIncomplete = errors.New("incomplete")

type sessionCommand struct {
	*app
	force, summary bool
	operands       []string
}

// manageSessions is "whelk session". Flags that came before that word have been parsed.
func (a *app) manageSessions(args []string) int {
	c := &sessionCommand{app: a}
	a.set.SetInterspersed(true)
	a.set.BoolVar(&c.force, "force", false, "")
	a.set.BoolVar(&c.summary, "summary", false, "")
	err := a.set.Parse(args)
	if errors.Is(err, pflag.ErrHelp) {
		a.print(sessionUsage)
		return 0
	} else if err == nil {
		err = c.dispatch(a.set.Args())
	}
	if _, conflict := errors.AsType[*vfs.ConflictError](err); conflict {
		a.notef("%v; make the session agree with them, or overwrite them with --force", err)
		return 1
	} else if errors.Is(err, errIncomplete) {
		return 1
	} else if err != nil {
		return a.fail(err)
	}
	return 0
}

func (c *sessionCommand) dispatch(args []string) error {
	if len(args) == 0 {
		return errors.New("session needs a command; see whelk session --help")
	}
	if c.operands = args[1:]; c.session != "" && args[0] != "list" {
		c.operands = append([]string{c.session}, c.operands...)
	}
	for _, command := range [...]struct {
		name, operands string
		least, most    int
		onAll          func(*session.Manager) error
		onOne          func(*session.Session) error
	}{
		{"list", "no operand", 0, 0, c.list, nil},
		{"rm", "NAME...", 1, len(c.operands), c.remove, nil},
		{"diff", "NAME", 1, 1, nil, c.diff},
		{"apply", "NAME", 1, 1, nil, c.apply},
		{"log", "NAME", 1, 1, nil, c.log},
		{"restore", "NAME SNAPSHOT", 2, 2, nil, c.restore},
		{"fork", "NAME NEW [SNAPSHOT]", 2, 3, nil, c.fork},
	} {
		if command.name != args[0] {
			continue
		} else if len(c.operands) < command.least || len(c.operands) > command.most {
			return fmt.Errorf("session %s takes %s", command.name, command.operands)
		}
		c.allowWrite = false // it is the layer that these commands look at
		protected := c.protectState()
		if c.auditFile != "" {
			protected = append(protected, whelk.WithProtectedFile(c.auditFile))
		}
		template, err := c.sandbox(protected...)
		if err != nil {
			return err
		}
		defer func() { _ = template.Close() }() // only directory handles are open by now
		if command.onAll != nil {
			return c.withSessions(template, command.onAll)
		}
		return c.withSession(template, c.operands[0], session.Existing, command.onOne)
	}
	return fmt.Errorf("session %q: no such command; see whelk session --help", args[0])
}

// printRows prints value under --json, and otherwise the rows in columns.
func (c *sessionCommand) printRows(value any, rows ...[]string) error {
	if c.json {
		return escape.WriteJSON(c.stdout, value)
	}
	table := tabwriter.NewWriter(c.stdout, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			if quoted := strconv.Quote(cell); quoted[1:len(quoted)-1] != strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(cell) {
				row[i] = quoted // scripts choose this text, so it must not reach a terminal raw
			}
		}
		if _, err := fmt.Fprintln(table, strings.TrimRight(strings.Join(row, "\t"), "\t")); err != nil {
			return err
		}
	}
	return table.Flush()
}

func (c *sessionCommand) list(manager *session.Manager) error {
	type item struct {
		Name    string    `json:"name"`
		Root    string    `json:"root"`
		Head    int       `json:"head"`
		Updated time.Time `json:"updated"`
	}
	sessions, err := manager.List(context.Background(), "")
	items, rows := []item{}, [][]string(nil)
	for _, s := range sessions {
		if s.Err != nil {
			c.notef("%v", s.Err)
			err = errIncomplete
			continue
		}
		items = append(items, item{s.Name, s.Root, s.Head.ID, s.Head.Time})
		rows = append(rows, []string{s.Name, s.Head.Time.Local().Format(time.DateTime), s.Root})
	}
	return errors.Join(err, c.printRows(items, rows...))
}

func (c *sessionCommand) remove(manager *session.Manager) (err error) {
	for _, name := range c.operands {
		err = errors.Join(err, manager.Remove(context.Background(), store.Key{Name: name}))
	}
	return err
}

func (c *sessionCommand) log(s *session.Session) error {
	type item struct {
		ID     int       `json:"id"`
		Parent int       `json:"parent,omitempty"`
		Head   bool      `json:"head,omitempty"`
		Time   time.Time `json:"time"`
		Label  string    `json:"label,omitempty"`
		Note   string    `json:"note"`
	}
	var items []item
	rows := [][]string{{"ID", "PARENT", "TIME", "LABEL", "AFTER"}}
	for _, snap := range s.Log() {
		it, id := item{snap.ID, snap.Parent, snap.ID == s.Info().Head.ID, snap.Time, snap.Label, snap.Note}, strconv.Itoa(snap.ID)
		if it.Head {
			id += " (head)"
		}
		items, rows = append(items, it), append(rows, []string{id, strconv.Itoa(it.Parent), it.Time.Local().Format(time.DateTime), it.Label, it.Note})
	}
	return c.printRows(items, rows...)
}

func (c *sessionCommand) restore(s *session.Session) error {
	_, err := s.Restore(context.Background(), c.operands[1])
	return err
}

func (c *sessionCommand) fork(s *session.Session) error {
	_, err := s.Fork(context.Background(), c.operands[1], strings.Join(c.operands[2:], ""))
	return err
}

func (c *sessionCommand) diff(s *session.Session) error {
	if s.Info().Root == "" && !c.noMount && !c.set.Changed("root") {
		return c.diffUnmounted(s)
	} else if !c.summary && !c.json {
		return c.printPatch(s)
	}
	sandbox, err := s.Sandbox(context.Background())
	if err != nil {
		return err
	}
	changes := append([]vfs.Change{}, relativeChanges(sandbox.Changes())...)
	return c.printRows(changes, changeRows(changes)...)
}

// printPatch gives a terminal no control characters, with which a script could hide lines from their reader.
func (c *sessionCommand) printPatch(s *session.Session) error {
	if !isTerminal(c.stdout) {
		return s.Diff(context.Background(), c.stdout)
	}
	var patch strings.Builder
	if err := s.Diff(context.Background(), &patch); err != nil {
		return err
	}
	_, err := c.stdout.WriteString(escape.VisibleLines(patch.String()))
	return err
}

// diffUnmounted starts over without the default mount, which the session has never had.
func (c *sessionCommand) diffUnmounted(s *session.Session) error {
	if err := s.Close(); err != nil {
		return err
	}
	c.noMount, c.session = true, ""
	return c.dispatch([]string{"diff", c.operands[0]})
}

func changeRows(changes []vfs.Change) (rows [][]string) {
	for _, change := range changes {
		rows = append(rows, []string{change.Kind, change.Path})
	}
	return rows
}

func (c *sessionCommand) apply(s *session.Session) error {
	if s.Info().Root == "" {
		return fmt.Errorf("session %s has no directory of the host to write to; use its diff", s.Info().Name)
	}
	done, err := s.Apply(context.Background(), c.force)
	if conflict, ok := errors.AsType[*vfs.ConflictError](err); ok {
		for i, path := range conflict.Paths {
			conflict.Paths[i] = strings.TrimPrefix(path, whelk.ProjectDir+"/")
		}
		return fmt.Errorf("session %s: %w", s.Info().Name, conflict)
	} else if err != nil {
		return err
	}
	result := struct {
		Written []vfs.Change  `json:"written"`
		Skipped []vfs.Skipped `json:"skipped,omitempty"`
	}{append([]vfs.Change{}, relativeChanges(done.Written)...), done.Skipped}
	for i := range done.Skipped {
		skipped := &done.Skipped[i]
		skipped.Path, err = strings.TrimPrefix(skipped.Path, whelk.ProjectDir+"/"), errIncomplete
		c.notef("%q was not %s: %s", skipped.Path, skipped.Kind, skipped.Reason)
	}
	return errors.Join(err, c.printRows(result, changeRows(result.Written)...))
}
