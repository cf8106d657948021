package api

import (
	"bytes"
	"context"
	"encoding/json"
	"reflect"
	"strings"

	"assay/orchestrator/access"
	"assay/results/report"
)

var _ = define("GET /openapi.json", "Read this description", func(context.Context, *Service, None) (json.RawMessage, error) {
	return OpenAPI()
})

//go:generate go test -run TestTheDescriptionIsCurrent -update

type object = map[string]any

// OpenAPI describes the routes, from the types that they take and give.
func OpenAPI() ([]byte, error) {
	schemas, paths := report.Schemas{}, map[string]object{}
	content := func(t reflect.Type) object {
		if t == reflect.TypeFor[Upload]() || t == reflect.TypeFor[Download]() {
			return object{"application/octet-stream": object{}}
		}
		return object{"application/json": object{"schema": schemas.Of(t)}}
	}
	for _, r := range routes {
		operation := object{"summary": r.summary, "responses": object{
			"200":     object{"description": "Done", "content": content(r.out)},
			"default": object{"$ref": "#/components/responses/problem"},
		}}
		var parameters []object
		for _, p := range r.parameters() {
			place := map[bool]string{true: "path", false: "query"}[p.inPath]
			parameters = append(parameters, object{"name": p.name, "in": place, "required": p.inPath, "schema": schemas.Of(p.Type)})
		}
		if len(parameters) > 0 {
			operation["parameters"] = parameters
		}
		if r.hasBody() && r.in != reflect.TypeFor[RunRef]() {
			operation["requestBody"] = object{"content": content(r.in)}
		}
		if access.Needed(r.method) == access.Operator {
			operation["description"] = "It needs the full token."
		}
		if paths[r.path] == nil {
			paths[r.path] = object{}
		}
		paths[r.path][strings.ToLower(r.method)] = operation
	}
	var text bytes.Buffer
	err := report.JSON(&text, object{
		"openapi": "3.1.0", "info": object{"title": "Assay", "version": "1"}, "paths": paths, "security": []object{{"token": []string{}}},
		"components": object{
			"responses":       object{"problem": object{"description": "Refused or failed", "content": content(reflect.TypeFor[Problem]())}},
			"securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}},
			"schemas":         schemas,
		},
	})
	return bytes.ReplaceAll(text.Bytes(), []byte("#/$defs/"), []byte("#/components/schemas/")), err
}
