package vfs

import (
	"bytes"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// secrets decides which files of a mount are secrets, by their paths in the source.
type secrets struct {
	hostDir      string // folded, so that mounting ~/.aws itself hides as much as mounting ~
	reveal, hide []glob
}

// guardSecret refuses a secret. Since that keeps secrets from being stored,
// only a transient node can be one.
func (t *tree) guardSecret(n *node) error {
	if !n.stored() && n.mount != nil && n.mode.IsRegular() && n.mount.isSecret(n.origin, n.ino) {
		return n.mount.refuse(n.origin, ruleSecret)
	}
	return nil
}

func (m *mount) isSecret(origin string, ino uint64) bool {
	if !m.secretPath(origin) || m.made.ownsSecret(origin, ino) {
		return false
	}
	_, byGlob := m.globVerdict(fold(origin))
	return byGlob || fold(path.Ext(origin)) != ".pem" || !m.holdsOnlyCertificates(origin)
}

// secretPath reports whether a file at that path may be a secret.
func (m *mount) secretPath(origin string) bool {
	origin = fold(origin)
	if secret, ok := m.globVerdict(origin); ok {
		return secret
	}
	dir, name, _ := cutLast(origin)
	return secretName(name) || secretInDir(m.secrets.hostDir+"/"+dir+"/", name)
}

func (m *mount) globVerdict(folded string) (secret, matched bool) {
	s := &m.secrets
	if len(s.reveal)+len(s.hide) == 0 {
		return false, false
	}
	inMount, inRoot := strings.Split(folded, "/"), strings.Split(fold(m.virtualPath(folded))[1:], "/")
	reveal, hide := bestMatch(s.reveal, inMount, inRoot), bestMatch(s.hide, inMount, inRoot)
	return hide > reveal, reveal+hide > 0
}

// holdsOnlyCertificates tells a certificate from a private key, which share a suffix.
func (m *mount) holdsOnlyCertificates(origin string) bool {
	file, err := m.source.open(origin, ReadOnly, 0)
	if err != nil {
		return false
	}
	defer file.close() //nolint:errcheck // only read
	a, err := file.stat()
	if err != nil || a.size > 1<<20 {
		return false
	}
	data := make([]byte, a.size+1)
	n, err := file.read(data, 0)
	count := func(label string) int { return bytes.Count(data, []byte("-----BEGIN "+label)) }
	public := count("CERTIFICATE") + count("PUBLIC KEY") + count("X509 CRL")
	return err == nil && int64(n) == a.size && public > 0 && public == count("") && !bytes.Contains(data, []byte("PRIVATE"))
}

// fold makes the spellings equal that a host which ignores case takes for one.
func fold(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return r > 0x7f }) {
		name = strings.ToUpper(name) // so that ſ becomes s
	}
	return strings.ToLower(name)
}

func secretName(name string) bool {
	switch name {
	case ".env", ".netrc", "_netrc", ".git-credentials", ".pgpass", ".pypirc", ".s3cfg", ".boto", ".vault-token",
		"credentials.json", "application_default_credentials.json", "credentials.tfrc.json":
		return true
	}
	if kinds, ok := strings.CutPrefix(name, ".env."); ok {
		return !slices.ContainsFunc(strings.Split(kinds, "."), isExample)
	}
	extension := path.Ext(name)
	switch extension {
	case ".pem", ".key", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".keystore":
		return true
	case ".json":
		return hasAnyPrefix(name, "service-account", "service_account", "serviceaccountkey", "client_secret")
	case "", ".bak", ".old":
		return hasAnyPrefix(name, "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "ssh_host_")
	}
	return false
}

func isExample(kind string) bool {
	switch kind {
	case "example", "examples", "sample", "template", "tpl", "dist", "defaults", "schema":
		return true
	}
	return false
}

// secretInDir knows the files that are secrets because of where they lie.
func secretInDir(dir, name string) bool {
	in := func(part string) bool { return strings.Contains(dir, part) }
	switch {
	case path.Ext(strings.TrimSuffix(name, ".new")) == ".session" && (in("/sessions/") || in("/owners/")):
		return true // whelk's own, wherever an earlier call was told to keep them
	case !in("/."):
		return false
	case in("/.ssh/"):
		return path.Ext(name) != ".pub" && !hasAnyPrefix(name, "known_hosts", "authorized_keys", "config")
	case in("/.aws/"):
		return name == "credentials" || in("/cache/")
	case in("/.azure/"):
		return strings.Contains(name, "token") || name == "service_principal_entries.json"
	}
	return in("/.config/gcloud/") || in("/.gnupg/") || in("/.local/state/whelk/") || in("/.kube/") && name == "config" ||
		in("/.docker/") && name == "config.json" || in("/.config/gh/") && name == "hosts.yml"
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

// glob is a pattern of [MountOptions.Reveal] or [MountOptions.Hide].
type glob struct {
	parts    []string
	absolute bool
	weight   int // above zero, and higher with more literal text
}

func parseSecrets(m Mount) (s secrets, err error) {
	s.hostDir = fold(filepath.ToSlash(m.HostDir))
	if s.reveal, err = parseGlobs(m.Reveal); err == nil {
		s.hide, err = parseGlobs(m.Hide)
	}
	return s, err
}

func parseGlobs(patterns []string) (globs []glob, err error) {
	for _, pattern := range patterns {
		text := strings.ReplaceAll(fold(strings.TrimRight(pattern, "/")), "[!", "[^")
		if _, err := path.Match(text, ""); err != nil || text == "" {
			return nil, fmt.Errorf("%w: bad glob %q", EINVAL, pattern)
		}
		g := glob{absolute: text[0] == '/', weight: 1 + len(text) - strings.Count(text, "*") - strings.Count(text, "?")}
		if !strings.Contains(text, "/") {
			text = "**/" + text
		}
		g.parts = strings.Split(path.Clean("/" + text)[1:], "/")
		globs = append(globs, g)
	}
	return globs, nil
}

// bestMatch returns the highest weight of the globs that match, or zero.
func bestMatch(globs []glob, inMount, inRoot []string) (weight int) {
	for _, g := range globs {
		if matchParts(g.parts, inMount) || g.absolute && matchParts(g.parts, inRoot) {
			weight = max(weight, g.weight)
		}
	}
	return weight
}

// matchParts reports whether the parts match the path or a directory above it.
func matchParts(parts, names []string) bool {
	// Only the latest ** needs to be tried again, one name further on.
	var retryParts, retryNames []string
	for len(parts) > 0 {
		if parts[0] == "**" {
			parts = parts[1:]
			retryParts, retryNames = parts, names
			continue
		}
		if len(names) > 0 {
			if ok, _ := path.Match(parts[0], names[0]); ok {
				parts, names = parts[1:], names[1:]
				continue
			}
		}
		if len(retryNames) == 0 {
			return false
		}
		retryNames = retryNames[1:]
		parts, names = retryParts, retryNames
	}
	return true
}
