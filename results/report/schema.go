package report

import (
	"cmp"
	"encoding/json"
	"io"
	"reflect"
	"strings"
	"time"

	"assay/results"
)

// Schema writes the JSON Schema of a scorecard, derived from the types that [JSON] encodes.
// Its objects are open, since fields are added without raising [results.Format].
func Schema(w io.Writer) error {
	defs := Schemas{}
	root := defs.object(reflect.TypeFor[results.Scorecard]())
	root.Properties["format"].Const = results.Format
	root.Schema, root.Title, root.Defs = "https://json-schema.org/draft/2020-12/schema", "Assay scorecard", defs
	return JSON(w, root)
}

type schema struct {
	Schema     string             `json:"$schema,omitempty"`
	Title      string             `json:"title,omitempty"`
	Ref        string             `json:"$ref,omitempty"`
	Type       string             `json:"type,omitempty"`
	Const      any                `json:"const,omitempty"`
	Format     string             `json:"format,omitempty"`
	AnyOf      []*schema          `json:"anyOf,omitempty"`
	Items      *schema            `json:"items,omitempty"`
	Values     *schema            `json:"additionalProperties,omitempty"`
	Required   []string           `json:"required,omitempty"`
	Properties map[string]*schema `json:"properties,omitempty"`
	Defs       Schemas            `json:"$defs,omitempty"`
}

// Schemas collects the JSON Schemas of structs, by the names under which others refer to them in #/$defs.
// The schema library repeats them at every use, and requires the fields of an embedded pointer, which JSON leaves out when it is nil.
type Schemas map[string]*schema

func (d Schemas) of(t reflect.Type) *schema {
	switch zero := reflect.Zero(t); {
	case t == reflect.TypeFor[time.Time]():
		return &schema{Type: "string", Format: "date-time"}
	case t.Kind() == reflect.Pointer:
		return d.of(t.Elem())
	case t == reflect.TypeFor[[]byte]():
		return &schema{Type: "string", Format: "byte"}
	case t.Kind() == reflect.Slice:
		return &schema{Type: "array", Items: d.of(t.Elem())}
	case t.Kind() == reflect.Map:
		return &schema{Type: "object", Values: d.of(t.Elem())}
	case t.Kind() == reflect.Struct:
		name := strings.TrimPrefix(strings.TrimPrefix(t.String(), "results."), "suites.")
		if d[name] == nil {
			d[name] = &schema{} // a type may contain itself
			d[name] = d.object(t)
		}
		return &schema{Ref: "#/$defs/" + name}
	case t.Kind() == reflect.Bool:
		return &schema{Type: "boolean"}
	case t.Kind() == reflect.String:
		return &schema{Type: "string"}
	case zero.CanFloat():
		return &schema{Type: "number"}
	case zero.CanInt() || zero.CanUint():
		return &schema{Type: "integer"}
	}
	return &schema{}
}

func (d Schemas) object(t reflect.Type) *schema {
	s := &schema{Type: "object", Properties: map[string]*schema{}}
	d.addFields(s, t, false)
	return s
}

func (d Schemas) addFields(s *schema, t reflect.Type, optional bool) {
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		pointer, omitted := field.Type.Kind() == reflect.Pointer, strings.Contains(options, "omit")
		switch {
		case name == "-" || !field.IsExported():
		case field.Anonymous && name == "" && pointer:
			d.addFields(s, field.Type.Elem(), true)
		case field.Anonymous && name == "":
			d.addFields(s, field.Type, optional)
		default:
			name = cmp.Or(name, field.Name)
			s.Properties[name] = d.of(field.Type)
			if pointer && !omitted {
				s.Properties[name] = &schema{AnyOf: []*schema{s.Properties[name], {Type: "null"}}}
			}
			if !omitted && !optional {
				s.Required = append(s.Required, name)
			}
		}
	}
}

// Of returns a type's schema, and collects those of the structs in it.
func (d Schemas) Of(t reflect.Type) any {
	if t == reflect.TypeFor[json.RawMessage]() {
		return &schema{}
	}
	return d.of(t)
}
