package tree

import (
	"slices"

	"go.yaml.in/yaml/v4"
)

// Merged returns the mappings that the value of a << key names.
func Merged(item *Node) []*Node {
	sources := []*Node{item.Target()}
	if sources[0].IsSeq() {
		sources = slices.Clone(sources[0].Content)
	}
	for i, source := range sources {
		if sources[i] = source.Target(); !sources[i].IsMap() {
			Failf("can only use merge anchors with maps (!!map) or sequences (!!seq) of maps, but got %s", sources[i].Tag)
		}
	}
	return sources
}

// HasMerge reports whether a mapping has a << key.
func (n *Node) HasMerge() bool {
	for key := range n.Pairs {
		if key.Tag == Merge {
			return true
		}
	}
	return false
}

// Explode replaces the aliases and merge keys under n with copies of what they
// stand for, and drops the anchors.
func (a *Arena) Explode(n *Node) {
	a.Enter()
	defer a.Leave()
	if n.Kind == yaml.AliasNode {
		target := a.Clone(n.Target())
		n.Kind, n.Style, n.Tag, n.Alias = target.Kind, target.Style, target.Tag, nil
		n.SetValue(target.Value)
		a.SetContent(n, target.Content...)
	}
	n.Anchor = ""
	for _, child := range n.Content {
		a.Explode(child)
	}
	if n.IsMap() && n.HasMerge() {
		a.SetContent(n, a.flatten(n).Content...)
	}
}

// flatten returns the entries of a mapping whose children are exploded.
func (a *Arena) flatten(n *Node) *Node {
	flat := a.Map()
	for key, item := range n.Pairs {
		if key.Tag != Merge {
			a.Put(flat, key, item)
			continue
		}
		sources := Merged(item)
		if !a.MergeToSpec {
			slices.Reverse(sources)
		}
		for _, source := range sources {
			for name, merged := range source.Pairs {
				own, known := a.Find(n, name.Value) != nil, a.Find(flat, name.Value) != nil
				if known && !a.MergeToSpec || !known && !own {
					a.Put(flat, name, merged)
				}
			}
		}
	}
	return flat
}

// Walk calls visit for n and all that is under it, and for keys too if asked.
func (a *Arena) Walk(n *Node, keys bool, visit func(*Node)) {
	a.Enter()
	defer a.Leave()
	visit(n)
	for _, child := range n.Content {
		if keys || !child.IsKey {
			a.Walk(child, keys, visit)
		}
	}
}
