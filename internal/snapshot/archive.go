package snapshot

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"io"
	"maps"
	"slices"
)

const archiveMagic = "whelk archive\n"

// Archive is one snapshot with all its objects, as a single stream holds them.
type Archive struct {
	Root    Hash
	Objects map[Hash][]byte
}

// Put adds an object.
func (a *Archive) Put(hash Hash, object []byte) { a.Objects[hash] = object }

// Read is a [Reader].
func (a *Archive) Read(hashes []Hash) ([][]byte, error) {
	objects := make([][]byte, len(hashes))
	for i, hash := range hashes {
		objects[i] = a.Objects[hash]
	}
	return objects, nil
}

// WriteTo writes the archive. Equal snapshots give equal bytes.
func (a *Archive) WriteTo(w io.Writer) (n int64, err error) {
	out, sum := bufio.NewWriterSize(w, 64<<10), sha256.New()
	write := func(b []byte) {
		sum.Write(b)
		written, _ := out.Write(b) // Flush reports the error
		n += int64(written)
	}
	fields := Begin(archiveMagic)
	fields.Hash(a.Root)
	fields.Uint(uint64(len(a.Objects)))
	write(fields)
	for _, hash := range slices.SortedFunc(maps.Keys(a.Objects), func(a, b Hash) int { return bytes.Compare(a[:], b[:]) }) {
		fields = fields[:0]
		fields.Uint(uint64(len(a.Objects[hash])))
		write(fields)
		write(a.Objects[hash])
	}
	write(sum.Sum(nil))
	err = out.Flush()
	return n - int64(out.Buffered()), err
}

// ReadArchive reads an archive of at most limit bytes, and says how many it read.
func ReadArchive(r io.Reader, limit int64) (*Archive, int64, error) {
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	n := int64(len(data))
	if err != nil {
		return nil, n, err
	} else if n > limit {
		return nil, n, TooLarge()
	}
	d, err := Unseal(archiveMagic, data)
	if err != nil {
		return nil, n, err
	}
	a := &Archive{d.Hash(), map[Hash][]byte{}}
	for range d.List() {
		// Every object but the root is reached through a hash, which bounds their number.
		object := bytes.Clone(d.Bytes()) // or one block of a file would pin the whole stream
		d.Require(len(object) > 0 && len(a.Objects) <= len(data)/sha256.Size)
		a.Put(sha256.Sum256(object), object)
	}
	return a, n, d.End()
}
