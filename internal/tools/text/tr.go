package text

import (
	"errors"
	"fmt"

	"github.com/whelk-sh/whelk/internal/tool"
)

var trSpec = tool.Spec{
	Name: "tr", Usage: "[OPTION]... SET1 [SET2]", Summary: "Replace, squeeze or delete bytes.", Run: tr, Syntax: tool.InOrder,
	Flags: `-c, -C, --complement  use the bytes that are not in SET1
-d, --delete  delete the bytes in SET1
-s, --squeeze-repeats  keep one of each run of a byte in the last set
-t, --truncate-set1  cut SET1 to the length of SET2
A set holds bytes, backslash escapes, ranges (a-z), classes ([:alpha:]), [=c=]
and, in SET2, repeats ([c*3], or [c*] to fill up to the length of SET1).`,
}

// byteSet holds 1 for each member, so that loops can add it and need not branch.
type byteSet [256]uint8

func tr(c *tool.Call) error {
	deletes, squeezes, inverts := c.Has("delete"), c.Has("squeeze-repeats"), c.Has("complement")
	if err := checkSetCount(c, deletes, squeezes); err != nil {
		return err
	}
	from, err := parseSet(c, c.Args[0])
	if err != nil {
		return err
	}
	var to set
	if len(c.Args) == 2 {
		if to, err = parseSet(c, c.Args[1]); err != nil {
			return err
		}
	}
	translates := len(c.Args) == 2 && !deletes
	switch fills := to.count(fillPart); {
	case from.count(fillPart) > 0:
		return errors.New("the [c*] repeat construct may not appear in string1")
	case fills > 1:
		return errors.New("only one [c*] repeat construct may appear in string2")
	case fills > 0 && !translates:
		return errors.New("the [c*] construct may appear in string2 only when translating")
	}
	hadClass := from.count(classPart) > 0
	if inverts {
		from = from.complement()
	}
	var table [256]byte
	if translates {
		if to, err = fitSets(from, to, c.Has("truncate-set1"), inverts && hadClass); err != nil {
			return err
		}
		if err := fillTable(&table, from, to, inverts); err != nil {
			return err
		}
	}
	deleted := from.members()
	squeezed := deleted
	if len(c.Args) == 2 {
		squeezed = to.members()
	}
	in, previous := c.Stdin(), -1
	for chunk := in.Chunk(); len(chunk) > 0 && c.Stdout.Err() == nil; chunk = in.Chunk() {
		if deletes {
			chunk = deleteBytes(chunk, &deleted)
		} else if translates {
			translate(chunk, &table)
		}
		if squeezes {
			chunk, previous = squeeze(chunk, &squeezed, previous)
		}
		c.Stdout.Put(chunk)
	}
	if err := in.Err(); err != nil {
		return fmt.Errorf("read error: %w", err)
	}
	return nil
}

func checkSetCount(c *tool.Call, deletes, squeezes bool) error {
	switch n := len(c.Args); {
	case n == 0:
		return c.Usagef("missing operand")
	case n == 1 && deletes == squeezes:
		when := "translating"
		if squeezes {
			when = "both deleting and squeezing repeats"
		}
		return c.Usagef("missing operand after %s\nTwo strings must be given when %s.", c.QuoteValue(c.Args[0]), when)
	case n == 2 && deletes && !squeezes:
		return c.Usagef("extra operand %s\nOnly one string may be given when deleting without squeezing repeats.", c.QuoteValue(c.Args[1]))
	case deletes && !squeezes:
		return atMostOperands(c, 1)
	}
	return atMostOperands(c, 2)
}

// fitSets returns the second set made as long as the first, unless that is to be cut.
func fitSets(from, to set, truncates, invertedClass bool) (set, error) {
	missing := from.length() - to.length()
	for i, p := range to {
		switch {
		case p.kind == equivalencePart:
			return nil, errors.New("[=c=] expressions may not appear in string2 when translating")
		case p.kind == classPart && !p.isCase():
			return nil, errors.New("when translating, the only character classes that may appear in\nstring2 are 'upper' and 'lower'")
		case p.kind == fillPart:
			to[i].times, missing = max(missing, 0), min(missing, 0)
		}
	}
	if missing > 0 && !truncates {
		if len(to) == 0 {
			return nil, errors.New("when not truncating set1, string2 must be non-empty")
		}
		last := to[len(to)-1]
		if last.kind == classPart {
			return nil, errors.New("when translating with string1 longer than string2,\nthe latter string must not end with a character class")
		}
		to, missing = append(to, part{bytes: last.bytes[len(last.bytes)-1:], times: missing}), 0
	}
	if invertedClass {
		distinct := 0
		for _, member := range to.members() {
			distinct += int(member)
		}
		if missing != 0 || distinct != 1 {
			return nil, errors.New("when translating with complemented character classes,\nstring2 must map all characters in the domain to one")
		}
	}
	return to, nil
}

func fillTable(table *[256]byte, from, to set, inverted bool) error {
	for b := range table {
		table[b] = byte(b)
	}
	source, target := cursor{set: from}, cursor{set: to}
	for source.more() && target.more() {
		if !inverted && target.startsCase() && !source.startsCase() {
			return errors.New("misaligned [:upper:] and/or [:lower:] construct")
		}
		table[source.current()] = target.current()
		step := min(source.run(), target.run())
		source.offset += step
		target.offset += step
	}
	return nil
}

func translate(data []byte, table *[256]byte) {
	for ; len(data) >= 8; data = data[8:] {
		d := (*[8]byte)(data)
		d[0], d[1], d[2], d[3] = table[d[0]], table[d[1]], table[d[2]], table[d[3]]
		d[4], d[5], d[6], d[7] = table[d[4]], table[d[5]], table[d[6]], table[d[7]]
	}
	for i, b := range data {
		data[i] = table[b]
	}
}

func deleteBytes(data []byte, deleted *byteSet) []byte {
	n := 0
	for _, b := range data {
		data[n] = b
		n += int(deleted[b] ^ 1)
	}
	return data[:n]
}

// squeeze drops each member that repeats the byte before it, and returns the last byte.
func squeeze(data []byte, squeezed *byteSet, previous int) ([]byte, int) {
	n := 0
	for _, b := range data {
		data[n] = b
		var repeats uint8
		if int(b) == previous {
			repeats = 1
		}
		n += int(repeats&squeezed[b] ^ 1)
		previous = int(b)
	}
	return data[:n], previous
}
