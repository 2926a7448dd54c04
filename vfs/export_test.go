package vfs

// UsePortableSource makes the newest mount read the host as it does where openat2 is missing.
func (f *FS) UsePortableSource() {
	m := f.mounts[len(f.mounts)-1]
	m.source = portableSource{rootSource{m.host.root}, m.source}
}

type portableSource struct {
	rootSource
	replaced source
}

func (s portableSource) close() error { return s.replaced.close() }
