package store

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/whelk-sh/whelk/internal/snapshot"
)

// A journal is one session in one file: a header that says where the last whole
// commit ends, and then the commits. A commit is appended and synced before the
// header names it, so what lies past that end was never acknowledged, and a file
// that is shorter has lost something. docs/sessions.md has the layout.
const (
	journalMagic = "whelk journal\n"
	headerSize   = int64(len(journalMagic) + 1 + 8 + 4)
	listingSize  = sha256.Size + 8 // of one object
	trailerSize  = 3*8 + 4

	// Looking for a commit's objects among the old ones takes reading every listing.
	// Below this size, storing one twice until the next sweep is cheaper.
	minDeduplicated = 64 << 10
)

type journal struct {
	path   string
	file   *os.File
	absent bool
	end    int64
	index  map[Hash]extent // nil until it is needed
}

type extent struct{ start, size int64 }

var order = binary.LittleEndian

func appendChecksum(b []byte) []byte { return order.AppendUint32(b, crc32.ChecksumIEEE(b)) }

func checked(b []byte) bool { return order.Uint32(b[len(b)-4:]) == crc32.ChecksumIEEE(b[:len(b)-4]) }

func header(end int64) []byte {
	return appendChecksum(order.AppendUint64(snapshot.Begin(journalMagic), uint64(end)))
}

func (j *journal) open() error {
	if j.file != nil || j.absent {
		return nil
	}
	file, err := os.OpenFile(j.path, os.O_RDWR, 0)
	if j.absent = errors.Is(err, fs.ErrNotExist); j.absent {
		return nil
	} else if err != nil {
		return err
	}
	if j.end, err = readHeader(file); err != nil {
		return errors.Join(err, file.Close())
	}
	j.file = file
	return nil
}

func readHeader(file *os.File) (end int64, err error) {
	b := make([]byte, headerSize)
	if _, err := file.ReadAt(b, 0); err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	if _, err := snapshot.Resume(journalMagic, b); err != nil {
		return 0, err
	}
	info, err := file.Stat()
	switch end = int64(order.Uint64(b[headerSize-12:])); {
	case err != nil:
		return 0, err
	case !checked(b) || end < headerSize+trailerSize:
		return 0, snapshot.Damaged("its header is wrong")
	case info.Size() < end:
		return 0, snapshot.Damaged("its file was cut short")
	}
	return end, nil
}

func (j *journal) close() (err error) {
	if j.file != nil {
		err = j.file.Close()
	}
	j.file, j.index = nil, nil
	return err
}

func (j *journal) read(e extent) ([]byte, error) {
	b := make([]byte, e.size)
	_, err := j.file.ReadAt(b, e.start)
	return b, err
}

// commitBefore returns the parts of the commit that ends at end.
func (j *journal) commitBefore(end int64) (objects, listing, record extent, err error) {
	start := end - trailerSize
	trailer, err := j.read(extent{max(start, 0), trailerSize})
	if err != nil {
		return objects, listing, record, err
	}
	for i, part := range [...]*extent{&record, &listing, &objects} {
		size := int64(order.Uint64(trailer[16-8*i:]))
		if size < 0 || size > start-headerSize || !checked(trailer) {
			return objects, listing, record, snapshot.Damaged("the end of a commit is wrong")
		}
		start -= size
		*part = extent{start, size}
	}
	return objects, listing, record, nil
}

func (j *journal) Record(context.Context) ([]byte, error) {
	if err := j.open(); err != nil || j.absent {
		return nil, err
	}
	_, _, record, err := j.commitBefore(j.end)
	if err != nil {
		return nil, err
	}
	return j.read(record)
}

func (j *journal) buildIndex() error {
	if err := j.open(); err != nil || j.index != nil {
		return err
	}
	index := map[Hash]extent{}
	for end := j.end; !j.absent && end > headerSize; {
		objects, listing, _, err := j.commitBefore(end)
		if err != nil {
			return err
		}
		list, err := j.read(listing)
		if err != nil {
			return err
		}
		for start := objects.start; len(list) > 0; list = list[listingSize:] {
			if len(list) < listingSize || order.Uint64(list[sha256.Size:]) > uint64(listing.start-start) {
				return snapshot.Damaged("a commit's list of objects is wrong")
			}
			e := extent{start, int64(order.Uint64(list[sha256.Size:]))}
			index[Hash(list)], start = e, start+e.size
		}
		end = objects.start
	}
	j.index = index
	return nil
}

func (j *journal) Read(ctx context.Context, hashes []Hash) (objects [][]byte, err error) {
	objects, err = make([][]byte, len(hashes)), j.buildIndex()
	for i := 0; i < len(hashes) && err == nil; i++ {
		if e, ok := j.index[hashes[i]]; ok {
			objects[i], err = j.read(e)
		}
		err = errors.Join(err, ctx.Err())
	}
	return objects, err
}

// source gives the bytes of an object that is being written.
type source func(Hash) ([]byte, error)

// writeCommit writes a commit at start, and returns its end.
func writeCommit(file *os.File, start int64, record []byte, hashes []Hash, object source) (end int64, err error) {
	out := bufio.NewWriterSize(io.NewOffsetWriter(file, start), min(16<<10+512*len(hashes), 1<<20))
	size, tail := 0, make([]byte, 0, listingSize*len(hashes)+len(record)+trailerSize)
	for _, hash := range hashes {
		data, err := object(hash)
		if err != nil {
			return 0, err
		}
		_, _ = out.Write(data) // Flush reports the error
		size, tail = size+len(data), order.AppendUint64(append(tail, hash[:]...), uint64(len(data)))
	}
	var trailer []byte
	for _, part := range [...]int{size, len(tail), len(record)} {
		trailer = order.AppendUint64(trailer, uint64(part))
	}
	tail = append(append(tail, record...), appendChecksum(trailer)...)
	_, _ = out.Write(tail) // Flush reports the error
	return start + int64(size+len(tail)), out.Flush()
}

func (j *journal) Commit(_ context.Context, record []byte, objects map[Hash][]byte) error {
	if err := j.open(); err != nil {
		return err
	}
	hashes, size := slices.Collect(maps.Keys(objects)), 0
	given := func(hash Hash) ([]byte, error) { return objects[hash], nil }
	if j.absent {
		return j.replace(record, hashes, given)
	}
	for _, object := range objects {
		size += len(object)
	}
	if size >= minDeduplicated {
		if err := j.buildIndex(); err != nil {
			return err
		}
	}
	hashes = slices.DeleteFunc(hashes, func(hash Hash) bool { return j.index[hash].size > 0 })
	j.index = nil
	end, err := writeCommit(j.file, j.end, record, hashes, given)
	if err == nil {
		err = j.file.Sync()
	}
	if err != nil {
		return errors.Join(err, j.file.Truncate(j.end)) // a full disk gets its space back
	}
	if _, err = j.file.WriteAt(header(end), 0); err == nil {
		err = j.file.Sync()
	}
	if err != nil {
		return errors.Join(err, j.close()) // only the file knows which end counts now
	}
	j.end = end
	return nil
}

func (j *journal) Sweep(_ context.Context, record []byte, keep map[Hash]struct{}) error {
	if err := j.buildIndex(); err != nil {
		return err
	}
	hashes := slices.DeleteFunc(slices.Collect(maps.Keys(keep)), func(hash Hash) bool { return j.index[hash].size == 0 })
	return j.replace(record, hashes, func(hash Hash) ([]byte, error) { return j.read(j.index[hash]) })
}

func (j *journal) draft() string { return j.path + ".new" }

// replace puts a journal of one commit in the place of the old one, if there is one.
func (j *journal) replace(record []byte, hashes []Hash, object source) error {
	file, err := os.OpenFile(j.draft(), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	end, err := writeCommit(file, headerSize, record, hashes, object)
	if err == nil {
		_, err = file.WriteAt(header(end), 0)
	}
	if err = errors.Join(err, file.Sync(), file.Close(), j.close()); err == nil {
		err = os.Rename(j.draft(), j.path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(j.draft()))
	}
	j.absent = false
	return syncParent(j.path)
}

func (j *journal) Delete(context.Context) error {
	errs := []error{j.close()}
	for _, path := range [...]string{j.draft(), j.path} {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			errs = append(errs, err)
		}
	}
	err := errors.Join(append(errs, syncParent(j.path))...)
	j.absent = err == nil
	return err
}
