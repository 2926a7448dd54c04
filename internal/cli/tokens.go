package cli

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/whelk-sh/whelk/vfs"
)

// minPublicToken is the length of a token that other machines can try to guess.
const minPublicToken = 16

// owners maps each token to the owner of its sessions. No error quotes a token.
func (c *serverCommand) owners(mounts []vfs.Mount, local bool) (map[string]string, error) {
	lines, err := c.tokenLines(mounts)
	if err != nil {
		return nil, err
	}
	owners := map[string]string{}
	for _, line := range lines {
		fields := strings.Fields(line)
		if len(fields) == 0 || len(fields) > 2 || strings.ContainsFunc(fields[0], func(r rune) bool { return r < ' ' || r > '~' }) {
			return nil, errors.New("a token must be one word of printable ASCII, which its owner's name may follow")
		}
		token, owner := fields[0], fmt.Sprintf("token %.8x", sha256.Sum256([]byte(fields[0])))
		if len(fields) == 2 {
			owner = "user " + fields[1]
		}
		if other, ok := owners[token]; ok && other != owner {
			return nil, errors.New("one token is given for two owners")
		} else if !local && len(token) < minPublicToken {
			return nil, fmt.Errorf("beyond loopback, a token needs at least %d characters", minPublicToken)
		}
		owners[token] = owner
	}
	if len(owners) == 0 {
		token := rand.Text()
		owners[token] = "generated" // so that its sessions outlast it
		c.notef("the bearer token is %s", token)
	}
	if c.mcp && len(owners) > 1 {
		return nil, errors.New("mcp has one session, and so takes one token; for several, use whelk serve")
	} else if c.mcp {
		for token := range owners {
			owners[token] = "" // as for "whelk session"
		}
	}
	return owners, nil
}

func (c *serverCommand) tokenLines(mounts []vfs.Mount) ([]string, error) {
	lines := c.tokens
	if token := os.Getenv("WHELK_TOKEN"); token != "" && len(lines) == 0 && c.tokenFile == "" {
		return []string{token}, nil
	} else if c.tokenFile == "" {
		return lines, nil
	}
	for _, mount := range mounts {
		if inside, err := filepath.Rel(mount.HostDir, resolved(c.tokenFile)); err == nil && filepath.IsLocal(inside) {
			return nil, fmt.Errorf("--token-file: scripts could read %s, since it is in a mounted directory", c.tokenFile)
		}
	}
	data, err := os.ReadFile(c.tokenFile)
	if err != nil {
		return nil, fmt.Errorf("--token-file: %w", err)
	}
	for line := range strings.FieldsFuncSeq(strings.TrimPrefix(string(data), "\uFEFF"), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	if len(lines) == len(c.tokens) {
		return nil, fmt.Errorf("--token-file: %s holds no token", c.tokenFile)
	}
	return lines, nil
}
