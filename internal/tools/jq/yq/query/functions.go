package query

import (
	"strings"

	"github.com/whelk-sh/whelk/internal/tools/jq/yq/tree"
)

// function is a named operator. It has one of whole and each.
type function struct {
	names       string // in canonical spelling, between spaces
	least, most int    // arguments
	whole       operator
	each        mapping
}

func (f *function) run(q *Query, s scope, e *Expr) []*tree.Node {
	if f.whole != nil {
		return f.whole(q, s, e)
	}
	return q.each(s, e, f.each)
}

// eval is apart from the table, since it parses and so reads that.
func functionNamed(name string) *function {
	if name == "eval" {
		return &function{least: 1, most: 1, whole: evalText}
	}
	for i := range functions {
		for known := range strings.SplitSeq(functions[i].names, " ") {
			if known == name {
				return &functions[i]
			}
		}
	}
	return nil
}

var functions = [...]function{
	{names: "select", least: 1, most: 1, each: selectNodes},
	{names: "length", each: length},
	{names: "keys", each: keys},
	{names: "has", least: 1, most: 1, each: has},
	{names: "contains", least: 1, most: 1, whole: contains},
	{names: "del", least: 1, most: 1, whole: del},
	{names: "map", least: 1, most: 1, each: mapItems},
	{names: "mapvalues", least: 1, most: 1, each: mapValues},
	{names: "filter", least: 1, most: 1, each: filter},
	{names: "first", most: 1, each: firstItem},
	{names: "pick omit", least: 1, most: 1, each: pick},
	{names: "any all", each: quantify},
	{names: "anyc allc", least: 1, most: 1, each: quantify},
	{names: "toentries", each: toEntries},
	{names: "fromentries", each: fromEntries},
	{names: "withentries", least: 1, most: 1, each: withEntries},
	{names: "arraytomap", each: arrayToMap},
	{names: "flatten", most: 1, each: flatten},
	{names: "reverse shuffle", each: reorder},
	{names: "sort", each: sortItems},
	{names: "sortby", least: 1, most: 1, each: sortItems},
	{names: "sortkeys", least: 1, most: 1, each: sortKeys},
	{names: "unique", each: unique},
	{names: "uniqueby", least: 1, most: 1, each: unique},
	{names: "groupby", least: 1, most: 1, each: groupBy},
	{names: "min max", each: extreme},
	{names: "pivot", each: pivot},

	{names: "with", least: 2, most: 2, whole: with},
	{names: "error", most: 1, whole: raise},
	{names: "explode", least: 1, most: 1, each: explode},
	{names: "key", each: keyOf},
	{names: "path", each: pathOf},
	{names: "parent", most: 1, each: parent},
	{names: "parents", each: parents},
	{names: "setpath", least: 2, most: 2, each: setPath},
	{names: "delpaths", least: 1, most: 1, whole: deletePaths},
	{names: "splitdoc", whole: splitDocuments},
	{names: "not root iskey line column kind di documentindex fi fileindex filename", each: fact},
	{names: "tag type style anchor alias linecomment headcomment footcomment", whole: getAttribute},

	{names: "upcase asciiupcase downcase asciidowncase", each: changeCase},
	{names: "trim", each: trim},
	{names: "tostring", each: toString},
	{names: "tonumber", each: toNumber},
	{names: "join", least: 1, most: 1, each: join},
	{names: "split", least: 1, most: 1, each: split},
	{names: "sub", least: 2, most: 2, each: substitute},
	{names: "test match capture", least: 1, most: 2, whole: search},
	{names: "envsubst", whole: envsubst},

	{names: "@sh", each: quoteForShell},
	{names: "toyaml tojson toxml", most: 1, each: encode},
	{names: "toprops tocsv totsv @yaml @json @xml @props @csv @tsv @base64 @uri", each: encode},
	{names: "fromyaml fromjson fromxml fromprops fromcsv fromtsv", each: decode},
	{names: "@yamld @jsond @xmld @propsd @csvd @tsvd @base64d @urid", each: decode},
	{names: "load loadstr strload loadxml loadprops loadbase64", least: 1, most: 1, each: load},

	{names: "now", whole: now},
	{names: "withdtf", least: 2, most: 2, whole: withLayout},
	{names: "tz formatdatetime", least: 1, most: 1, each: convertTime},
	{names: "fromunix tounix", each: convertTime},
}
