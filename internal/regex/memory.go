package regex

import (
	"unsafe"

	"github.com/whelk-sh/whelk/internal/budget"
)

// memory is what one Regexp holds of an account.
type memory struct {
	account *budget.Account
	held    int
}

func (m *memory) charge(n int) {
	m.account.Must(n)
	m.held += n
}

func (m *memory) release(n int) {
	// An account that was closed has already given everything back.
	n = min(n, m.held)
	m.held -= n
	m.account.Release(min(n, m.account.Held()))
}

// moveTo makes another account pay.
func (m *memory) moveTo(a *budget.Account) {
	if m.account != a {
		held := m.held
		a.Must(held)
		m.release(held)
		m.account, m.held = a, held
	}
}

// grow is [budget.Grow] for a Regexp.
func grow[T any](m *memory, s []T, n int) []T {
	if n <= cap(s)-len(s) {
		return s
	}
	return regrow(m, s, n)
}

func regrow[T any](m *memory, s []T, n int) []T {
	grown := budget.Grow(m.account, s, n)
	m.held += (cap(grown) - cap(s)) * int(unsafe.Sizeof(s[0]))
	return grown
}

// zeroed returns n zero elements, in the array of s if they fit.
func zeroed[T any](m *memory, s []T, n int) []T {
	s = grow(m, s[:0], n)[:n]
	clear(s)
	return s
}
