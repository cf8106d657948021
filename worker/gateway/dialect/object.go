package dialect

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
)

// Object is a JSON object of a request. Unlike a struct it matches keys exactly, as the API does. Its values stay
// as they were written, since the order of a schema's keys reaches the model.
type Object map[string]json.RawMessage

// Parse reads a request's body, which must be for one of the models.
func Parse(body []byte, models []string) (o Object, err error) {
	if err := json.Unmarshal(body, &o); err != nil {
		return nil, fmt.Errorf("the body is not a JSON object: %w", err)
	}
	if model := o.String("model"); !slices.Contains(models, model) {
		return nil, fmt.Errorf("this arm may not call the model %q", model)
	}
	return o, nil
}

// Has reports whether a key has a value other than null.
func (o Object) Has(key string) bool { return o[key] != nil && string(o[key]) != "null" }

// True reports whether a key's value is true.
func (o Object) True(key string) bool { return string(o[key]) == "true" }

// String returns a key's value if that is a string.
func (o Object) String(key string) (value string) {
	_ = json.Unmarshal(o[key], &value)
	return value
}

// Object returns a key's value if that is an object.
func (o Object) Object(key string) (value Object) {
	_ = json.Unmarshal(o[key], &value)
	return value
}

// List returns a key's list of objects. An absent one is empty.
func (o Object) List(key string) (list []Object, err error) {
	if o.Has(key) && json.Unmarshal(o[key], &list) != nil {
		return nil, fmt.Errorf("%s is not a list of objects", key)
	}
	return list, nil
}

// Parts returns content, which is a list of parts, or a string that stands for one part of text.
func (o Object) Parts(key string) ([]Object, error) {
	if bytes.HasPrefix(o[key], []byte(`"`)) {
		return []Object{{"type": json.RawMessage(`"text"`), "text": o[key]}}, nil
	}
	return o.List(key)
}

// Set gives a key a value.
func (o Object) Set(key string, value any) { o[key] = Encode(value) }

// Encode writes JSON that was read, or plain values.
func Encode(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes())
}
