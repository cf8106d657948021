package report

import (
	"encoding/json"
	"reflect"
)

// Schemas collects the JSON Schemas of structs, by the names under which others refer to them in #/$defs.
type Schemas definitions

// Of returns a type's schema, and collects those of the structs in it.
func (s Schemas) Of(t reflect.Type) any {
	if t == reflect.TypeFor[json.RawMessage]() {
		return &schema{}
	}
	return definitions(s).of(t)
}
