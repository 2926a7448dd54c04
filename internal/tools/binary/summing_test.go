package binary_test

import (
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

func TestLargeFilesAreSummedInOrder(t *testing.T) {
	shelltest.Compare(t, `for n in 9 3 7 4 8 5; do seq ${n}0000 >f$n; done; echo x >small; mkdir d
md5sum f9 f3 nope f7 d small f4 - f8 f5 f9 <f3 2>&1; echo $?
cksum f* small; sum f9 f3`)
}
