package sorting

import (
	"bytes"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
)

// lines holds the input in pages, so that it is never moved as it grows.
// Every line in a page has its delimiter.
type lines struct {
	pages []page
	count int
}

type page struct {
	data  []byte
	first int // how many lines come before it
}

// ref finds a line without a pointer for the collector to follow: from the
// top, its page, its offset and its length. A line too long for that is alone
// in its page, and has the length wholePage.
type ref uint64

const (
	offsetBits = 20
	pageSize   = 1 << offsetBits
	wholePage  = pageSize - 1
)

func (l *lines) at(r ref) []byte {
	data := l.pages[r>>(2*offsetBits)].data
	offset, length := int(r>>offsetBits&wholePage), int(r&wholePage)
	if length == wholePage {
		length = len(data) - 1
	}
	return data[offset : offset+length]
}

func (l *lines) read(account *budget.Account, in *tool.Input) {
	for block := in.Block(); len(block) > 0; block = in.Block() {
		for len(block) > 0 {
			size := len(block)
			if size >= wholePage {
				// One line, however long, or else as many as a page takes.
				if size = bytes.LastIndexByte(block[:wholePage-1], in.Delimiter) + 1; size == 0 {
					size = bytes.IndexByte(block, in.Delimiter) + 1
				}
				if size == 0 {
					size = len(block)
				}
			}
			l.add(account, block[:size], in.Delimiter)
			block = block[size:]
		}
	}
}

func (l *lines) add(account *budget.Account, block []byte, delimiter byte) {
	last := len(l.pages) - 1
	if last < 0 || len(l.pages[last].data)+len(block) >= min(cap(l.pages[last].data), pageSize) {
		size := len(block) + 1
		if last >= 0 {
			size = max(size, min(4*cap(l.pages[last].data), pageSize))
		}
		account.Must(size)
		l.pages = budget.Append(account, l.pages, page{make([]byte, 0, size), l.count})
		last++
	}
	p := &l.pages[last]
	start := len(p.data)
	if p.data = append(p.data, block...); block[len(block)-1] != delimiter {
		p.data = append(p.data, delimiter)
	}
	added := bytes.Count(p.data[start:], []byte{delimiter})
	// Charging now for what sorting will need ends an endless input sooner.
	account.Must(added * bytesPerLine)
	l.count += added
}

// index fills in the entries of the lines of one page.
func (l *lines) index(number int, entries []entry, delimiter byte) {
	p := l.pages[number]
	entries = entries[p.first:]
	for i, offset := 0, 0; offset < len(p.data); i++ {
		length := bytes.IndexByte(p.data[offset:], delimiter)
		entries[i].line = ref(number)<<(2*offsetBits) | ref(offset)<<offsetBits | ref(min(length, wholePage))
		offset += length + 1
	}
}
