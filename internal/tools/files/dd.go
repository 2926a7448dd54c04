package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/units"
	"github.com/whelk-sh/whelk/vfs"
)

// blockCopy is one run of dd. It uses descriptors directly, since it must read
// and write exactly the blocks that it was asked to.
type blockCopy struct {
	ddOperands
	c               *tool.Call
	in, out         *proc.File
	inName, outName string
	block           []byte // for input
	pending         []byte // output that is short of a block
	converter       converter
	read, written   records
	bytes           int64
	err             error // of a write
}

type records struct{ whole, partial int64 }

func (r *records) count(n int, block int64) {
	if int64(n) == block {
		r.whole++
	} else {
		r.partial++
	}
}

func dd(c *tool.Call) (err error) {
	d := &blockCopy{c: c}
	if d.ddOperands, err = readOperands(c); err != nil {
		return err
	}
	if d.in, d.inName, err = d.open(d.input, 0, vfs.ReadOnly, d.iflag); err != nil {
		return err
	}
	defer d.in.Close()
	if d.out, d.outName, err = d.open(d.output, 1, d.outputFlag(), d.oflag); err != nil {
		return err
	}
	defer d.out.Close()
	d.converter = newConverter(&d.ddOperands, d.write)
	started := c.Sys.Now()
	if err = d.seekOutput(); err == nil {
		err = d.copy()
	}
	if c.Check(); err != nil {
		c.Failf("%v", err)
	}
	d.report(c.Sys.Now().Sub(started))
	return nil
}

func (d *blockCopy) outputFlag() int {
	flag := vfs.WriteOnly
	if !d.converts("nocreat") {
		flag |= vfs.Create
	}
	if d.converts("excl") {
		flag |= vfs.Exclusive
	}
	if !d.converts("notrunc") && d.seek.n == 0 {
		flag |= vfs.Truncate
	}
	if slices.Contains(d.oflag, "append") {
		flag |= vfs.Append
	}
	return flag
}

func (d *blockCopy) open(path *string, fd, flag int, flags []string) (f *proc.File, name string, err error) {
	if path == nil {
		return d.c.FD(fd).Dup(), [...]string{"standard input", "standard output"}[fd], nil
	}
	if slices.Contains(flags, "nofollow") {
		flag |= vfs.NoFollow
	}
	if slices.Contains(flags, "directory") {
		err = checkDirectory(d.c, *path, true)
	}
	if err == nil {
		f, err = d.c.OpenFile(*path, flag, 0o666)
	}
	if err != nil {
		err = fmt.Errorf("failed to open %s: %w", tool.Quote(*path), err)
	}
	return f, *path, err
}

func (d *blockCopy) seekOutput() error {
	offset := d.seek.inBytes(d.obs)
	if info, _ := d.out.Stat(); offset == 0 || info.Mode&fs.ModeDevice != 0 {
		return nil
	}
	if d.output != nil && !d.converts("notrunc") && d.out.Stored() != nil {
		if err := setSize(d.out, offset); err != nil {
			return fmt.Errorf("failed to truncate to %d bytes in output file %s: %w", offset, tool.Quote(d.outName), err)
		}
	}
	if _, err := d.out.Seek(offset, io.SeekCurrent); err != nil {
		return fmt.Errorf("%s: cannot seek: %w", tool.QuoteIfNeeded(d.outName), err)
	}
	return nil
}

// next reads one block of at most limit bytes; it is empty at the end.
func (d *blockCopy) next(limit int64, fill bool) ([]byte, error) {
	if d.block == nil {
		d.c.Must(int(d.ibs))
		d.block = make([]byte, d.ibs)
	}
	block, n := d.block[:min(limit, d.ibs)], 0
	for n == 0 || fill && n < len(block) {
		more, err := d.in.Read(d.c.Process, block[n:])
		if n += more; errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("error reading %s: %w", tool.Quote(d.inName), err)
		}
	}
	return block[:n], nil
}

// eachBlock reads as far as the extent goes, and reports whether it got there.
func (d *blockCopy) eachBlock(e extent, use func(block []byte)) (bool, error) {
	fill := slices.Contains(d.iflag, "fullblock")
	// A short read counts as a whole block, as in GNU's.
	for left := e.inBytes(d.ibs); left > 0 && d.err == nil; left -= d.ibs {
		block, err := d.next(left, fill)
		if len(block) == 0 {
			return false, err
		}
		use(block)
	}
	return true, d.err
}

func (d *blockCopy) skipInput() (err error) {
	var reached bool
	offset := d.skip.inBytes(d.ibs)
	if position, seekErr := d.in.Seek(offset, io.SeekCurrent); seekErr == nil {
		info, _ := d.in.Stat()
		reached = offset == 0 || position <= info.Size
	} else {
		reached, err = d.eachBlock(d.skip, func([]byte) {})
	}
	if !reached && err == nil && d.status != "none" {
		d.c.Warnf("%s: cannot skip to specified offset", tool.QuoteIfNeeded(d.inName))
	}
	return err
}

func (d *blockCopy) copy() error {
	if err := d.skipInput(); err != nil {
		return err
	}
	pads, padding := d.converts("sync"), byte(0)
	if d.converter.recordSize > 0 {
		padding = ' '
	}
	direct := d.bs > 0 && !d.converter.active()
	_, err := d.eachBlock(d.count, func(block []byte) {
		d.read.count(len(block), d.ibs)
		for pads && len(block) < cap(block) {
			block = append(block, padding)
		}
		if direct {
			d.send(block)
		} else {
			d.converter.convert(block)
		}
	})
	if d.converter.finish(); len(d.pending) > 0 {
		d.send(d.pending)
	}
	if err == nil {
		err = d.err
	}
	return err
}

// write gathers output into whole blocks.
func (d *blockCopy) write(b []byte) {
	if d.c.Check(); d.pending == nil {
		d.c.Must(int(d.obs))
		d.pending = make([]byte, 0, d.obs)
	}
	for len(b) > 0 {
		n := min(len(b), cap(d.pending)-len(d.pending))
		if d.pending, b = append(d.pending, b[:n]...), b[n:]; len(d.pending) == cap(d.pending) {
			d.send(d.pending)
			d.pending = d.pending[:0]
		}
	}
}

func (d *blockCopy) send(block []byte) {
	if d.err != nil {
		return
	}
	n, err := d.out.Write(d.c.Process, block)
	if d.bytes += int64(n); n > 0 {
		d.written.count(n, d.obs)
	}
	if err != nil {
		d.err = fmt.Errorf("error writing %s: %w", tool.Quote(d.outName), err)
	}
}

func (d *blockCopy) report(elapsed time.Duration) {
	c := d.c
	if d.status == "none" {
		return
	}
	c.Stderrf("%d+%d records in\n%d+%d records out\n", d.read.whole, d.read.partial, d.written.whole, d.written.partial)
	if n := d.converter.truncated; n > 0 {
		c.Stderrf("%s\n", plural(n, "truncated record", "truncated records"))
	}
	if d.status == "noxfer" {
		return
	}
	amount := plural(d.bytes, "byte", "bytes")
	if si := roundedSize(float64(d.bytes), 1000); d.bytes >= 1024 {
		amount += " (" + si + "B, " + roundedSize(float64(d.bytes), 1024) + "iB)"
	} else if d.bytes >= 1000 {
		amount += " (" + si + "B)"
	}
	rate := "Infinity "
	if elapsed > 0 {
		rate = roundedSize(float64(d.bytes)/elapsed.Seconds(), 1000)
	}
	c.Stderrf("%s copied, %.6g s, %sB/s\n", amount, elapsed.Seconds(), rate)
}

func plural(n int64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}

// roundedSize writes n to the nearest two digits or more, such as "1.5 k".
func roundedSize(n float64, base int64) string {
	power := 1
	for n /= float64(base); n >= float64(base)-0.5 && power < 6; power++ {
		n /= float64(base)
	}
	number := fmt.Sprintf("%.1f", n)
	if strings.IndexByte(number, '.') > 1 {
		number = fmt.Sprintf("%.0f", n)
	}
	return number + " " + string(units.Prefix(power, base))
}
