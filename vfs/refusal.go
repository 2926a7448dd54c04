package vfs

// Refusal is the error of a call that a mount's rules forbid. It matches
// [EACCES] and [io/fs.ErrPermission].
type Refusal struct {
	Path string // inside the sandbox
	Rule string // what is not allowed
	Flag string // the command-line flag that would allow it, if one does
}

func (r *Refusal) Error() string {
	if r.Flag == "" {
		return EACCES.Error() + " (" + r.Rule + ")"
	}
	return EACCES.Error() + " (" + r.Rule + "; allow it with " + r.Flag + ")"
}

// Unwrap returns [EACCES].
func (r *Refusal) Unwrap() error { return EACCES }

const (
	ruleSecret      = "a secret of the host"
	ruleGit         = "git's hooks and settings can run commands on the host"
	ruleNoSymlinks  = "symbolic links are off on this mount"
	ruleSpecialFile = "FIFOs, sockets and devices of the host are not opened or made"
	ruleOutwardLink = "a symbolic link on the host must be relative and stay inside the mount"
	ruleSetuid      = "setuid and setgid files of the host are not made or changed"
	ruleHardLink    = "the file has other hard links, which may lie outside the mount"
)

func (m *mount) refuse(origin, rule string) error {
	r := &Refusal{Path: m.virtualPath(origin), Rule: rule}
	switch rule {
	case ruleSecret:
		r.Flag = "--reveal"
	case ruleGit:
		r.Flag = "--allow-git-config"
	}
	return r
}
