package server

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

type object = map[string]any

// openAPI describes the routes. docs/openapi.json is a copy.
func openAPI(routes []route) object {
	paths := map[string]object{}
	for _, r := range routes {
		method, path, _ := strings.Cut(r.pattern, " ")
		if paths[path] == nil {
			paths[path] = object{}
		}
		paths[path][strings.ToLower(method)] = r.operation(path)
	}
	return object{
		"openapi":  "3.1.0",
		"info":     object{"title": "whelk", "version": "1", "description": "Sandboxed bash sessions. A change that was answered with success is in the store."},
		"security": []object{{"token": []string{}}},
		"paths":    paths,
		"components": object{
			"securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}},
			"responses": object{"error": object{
				"description": "The request failed. After 429 and 503 nothing was saved, and it can be sent again.",
				"content":     content(map[string]*jsonschema.Schema{typeJSON: schemaOf[errorOutput]()}),
			}},
		},
	}
}

func (r route) operation(path string) object {
	status := cmp.Or(r.status, http.StatusOK)
	success := object{"description": http.StatusText(status)}
	if r.answers != nil {
		success["content"] = content(r.answers)
	}
	operation := object{"operationId": r.name, "summary": r.summary, "responses": object{
		strconv.Itoa(status): success, "default": object{"$ref": "#/components/responses/error"},
	}}
	if path == pathHealth || path == pathReady {
		operation["security"] = []object{}
	}
	if r.body != nil {
		operation["requestBody"] = object{"required": true, "content": content(r.body)}
	}
	var parameters []object
	if strings.Contains(path, "{session}") {
		parameters = append(parameters, object{"name": "session", "in": "path", "required": true, "schema": object{"type": "string"}})
	}
	if r.query != nil {
		for _, name := range slices.Sorted(maps.Keys(r.query.Properties)) {
			parameters = append(parameters, object{"name": name, "in": "query", "required": slices.Contains(r.query.Required, name), "schema": r.query.Properties[name]})
		}
	}
	if parameters != nil {
		operation["parameters"] = parameters
	}
	return operation
}

func content(schemas map[string]*jsonschema.Schema) object {
	types := object{}
	for mediaType, schema := range schemas {
		types[mediaType] = object{"schema": schema}
	}
	return types
}
