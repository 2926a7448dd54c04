package server

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"
)

// schemaOf describes a type's JSON, which here never holds null.
func schemaOf[T any]() *jsonschema.Schema {
	schema, err := jsonschema.For[T](nil)
	if err != nil {
		panic(err) // nothing here depends on input
	}
	dropNull(schema)
	return schema
}

// dropNull leaves each value one type, since some models' APIs accept no list of them.
func dropNull(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	if len(s.Types) == 2 && s.Types[0] == "null" {
		s.Type, s.Types = s.Types[1], nil
	}
	for _, inner := range slices.AppendSeq([]*jsonschema.Schema{s.Items, s.AdditionalProperties}, maps.Values(s.Properties)) {
		dropNull(inner)
	}
}

// input reads an action's input from a request, and holds it to its schema.
type input[In any] struct{ schema *jsonschema.Schema }

func decoder[In any]() input[In] { return input[In]{schemaOf[In]()} }

func (d input[In]) json(body []byte) (in In, err error) {
	if body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\uFEFF"))); len(body) == 0 {
		body = []byte("{}")
	}
	if !utf8.Valid(body) { // decoding would change it silently
		return in, problemf(http.StatusBadRequest, "the body is not UTF-8")
	}
	var fields map[string]json.RawMessage
	if err = json.Unmarshal(body, &in); err == nil {
		err = json.Unmarshal(body, &fields)
	}
	if err != nil {
		return in, problemf(http.StatusBadRequest, "bad input: %.300v", err)
	}
	for name := range fields {
		if d.schema.Properties[name] == nil {
			return in, problemf(http.StatusBadRequest, "unknown field %.80q; there are %q", name, slices.Sorted(maps.Keys(d.schema.Properties)))
		}
	}
	for _, name := range d.schema.Required {
		if value := fields[name]; value == nil || string(value) == "null" {
			return in, problemf(http.StatusBadRequest, "the field %q is missing", name)
		}
	}
	return in, nil
}

func (d input[In]) query(r *http.Request) (in In, err error) {
	values, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return in, problemf(http.StatusBadRequest, "bad query: %v", err)
	}
	fields := map[string]any{}
	for name, list := range values {
		if len(list) > 1 || !utf8.ValidString(list[0]) {
			return in, problemf(http.StatusBadRequest, "the parameter %.80q must come once, in UTF-8", name)
		}
		fields[name] = list[0]
		if n, err := strconv.Atoi(list[0]); err == nil && d.schema.Properties[name] != nil && d.schema.Properties[name].Type == "integer" {
			fields[name] = n
		}
	}
	body, err := json.Marshal(fields)
	if err != nil {
		return in, err
	}
	return d.json(body)
}
