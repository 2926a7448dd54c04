package compress

import "github.com/dsnet/compress/bzip2"

// bzip2Codec writes a stream of one block for each piece.
type bzip2Codec struct {
	noFraming
	level int
}

// A piece is a little short of a block, which the first run-length pass may lengthen.
func (c bzip2Codec) pieceSize() int { return c.level * 98_000 }

// The suffix array covers the block twice over, in words.
func (c bzip2Codec) cost(size int) int { return c.level*100_000 + 24*size + 256<<10 }

func (c bzip2Codec) encode(j *job) error {
	w, err := bzip2.NewWriter(j, &bzip2.WriterConfig{Level: c.level})
	if err != nil {
		return err
	}
	return j.feed(w, w.Close)
}
