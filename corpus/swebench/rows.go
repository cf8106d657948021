package swebench

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"assay/internal/fault"
)

// Place is where a row starts.
type Place struct {
	Path string
	Line int
}

func (p Place) String() string { return fmt.Sprintf("%s:%d", p.Path, p.Line) }

// Errorf reports a fault in the row.
func (p Place) Errorf(format string, args ...any) error {
	return fault.Inputf("%s: %w", p, fmt.Errorf(format, args...))
}

// row is a JSON object or a line of a table. Its values are text: a list stays in JSON's notation.
type row struct {
	Place
	values map[string]string
}

const idKey = "instance_id"

// maxRows keeps a file of short rows from taking many times its size in memory.
const maxRows = 100_000

func appendRow(rows []row, r row) ([]row, error) {
	if len(rows) == maxRows {
		return nil, r.Errorf("the file has more than the limit of 100,000 rows; split it")
	}
	return append(rows, r), nil
}

// plainKey reads "FAIL_TO_PASS" and "Fail to pass" alike.
func plainKey(key string) string {
	return underscores.Replace(strings.ToLower(strings.TrimSpace(key)))
}

var underscores = strings.NewReplacer(" ", "_", "-", "_")

func (r row) value(key string) string { return r.values[plainKey(key)] }

// require refuses a row that lacks one of the keys. Their values may be empty.
func (r row) require(what string, keys ...string) error {
	for _, key := range keys {
		if _, ok := r.values[plainKey(key)]; !ok {
			return r.Errorf("%s needs %s; this one has only: %.300s", what, key, strings.Join(slices.Sorted(maps.Keys(r.values)), ", "))
		}
	}
	if strings.TrimSpace(r.value(idKey)) == "" {
		return r.Errorf("%s needs an %s, and this one's is empty", what, idKey)
	}
	return nil
}

func isJSON(text []byte) bool {
	text = bytes.TrimSpace(text)
	return len(text) > 0 && (text[0] == '{' || text[0] == '[')
}

func readRows(path string, text []byte) (rows []row, err error) {
	if isJSON(text) {
		rows, err = (&jsonFile{path: path, text: text, line: 1}).rows()
	} else {
		rows, err = tableRows(path, text)
	}
	if err == nil && len(rows) == 0 {
		err = Place{path, 1}.Errorf("the file has no rows")
	}
	return rows, err
}

// jsonFile is objects one after another, or in a list, or in an object under their ids.
type jsonFile struct {
	path       string
	text       []byte
	seen, line int
}

// at is the place of the first value from an offset on. Offsets must not go back.
func (f *jsonFile) at(offset int64) Place {
	start := len(f.text) - len(bytes.TrimLeft(f.text[max(int(offset), f.seen):], " \t\r\n,:"))
	f.line, f.seen = f.line+bytes.Count(f.text[f.seen:start], []byte("\n")), start
	return Place{f.path, f.line}
}

func (f *jsonFile) rows() (rows []row, err error) {
	for decoder := json.NewDecoder(bytes.NewReader(f.text)); ; {
		at := f.at(decoder.InputOffset())
		var value json.RawMessage
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			if syntax := new(json.SyntaxError); errors.As(json.Unmarshal(f.text[f.seen:], &value), &syntax) && !errors.Is(err, io.ErrUnexpectedEOF) {
				at.Line += bytes.Count(f.text[f.seen:f.seen+max(0, int(syntax.Offset)-1)], []byte("\n"))
			}
			return nil, at.Errorf("not valid JSON: %v; check the commas, quotes and brackets, and that the file is whole", err)
		}
		var one row
		if value[0] != '[' {
			one, err = objectRow(at, value)
			if err != nil {
				return nil, err
			}
		}
		switch list := one.wrapped(); {
		case list != nil && bytes.Contains(value, list):
			f.at(int64(f.seen + bytes.Index(value, list)))
			rows, err = f.appendInner(rows, list)
		case value[0] == '[' || one.containsRows():
			rows, err = f.appendInner(rows, value)
		default:
			rows, err = appendRow(rows, one)
		}
		if err != nil {
			return nil, err
		}
	}
}

// wrapped returns the list of rows that an object has under a usual name, if it is no row itself.
func (r row) wrapped() []byte {
	for _, key := range []string{"instances", "predictions", "tasks", "data"} {
		if list := []byte(r.values[key]); r.values[idKey] == "" && bytes.HasPrefix(list, []byte("[")) && json.Valid(list) {
			return list
		}
	}
	return nil
}

// containsRows tells an object of rows from a row.
func (r row) containsRows() bool {
	for key, value := range r.values {
		if key == idKey || !strings.HasPrefix(value, "{") {
			return false
		}
	}
	return true
}

// appendInner adds the rows in a valid list or object, which starts where the file was last looked at.
func (f *jsonFile) appendInner(rows []row, outer []byte) ([]row, error) {
	start, decoder := int64(f.seen), json.NewDecoder(bytes.NewReader(outer))
	for _, _ = decoder.Token(); decoder.More(); {
		var key json.Token
		if outer[0] == '{' {
			key, _ = decoder.Token()
		}
		at := f.at(start + decoder.InputOffset())
		var value json.RawMessage
		_ = decoder.Decode(&value)
		one, err := objectRow(at, value)
		if err != nil {
			return nil, err
		}
		if id, keyed := key.(string); keyed && one.value(idKey) == "" {
			one.values[idKey] = id
		}
		rows, err = appendRow(rows, one)
		if err != nil {
			return nil, err
		}
	}
	return rows, nil
}

func objectRow(at Place, object []byte) (row, error) {
	r := row{at, map[string]string{}}
	var fields map[string]json.RawMessage
	if json.Unmarshal(object, &fields) != nil {
		return r, at.Errorf("expected an object with an %s, not %.40s", idKey, object)
	}
	for key, raw := range fields {
		var text Text // null is empty
		if text.UnmarshalJSON(raw) != nil {
			text = Text(raw)
		}
		r.values[plainKey(key)] = string(text)
	}
	return r, nil
}

// headerWithin is how many lines may stand above a table's header, such as its title.
const headerWithin = 5

// findHeader returns the line that names the columns, counted from 0, its offset, and what separates them.
func findHeader(text []byte) (line, offset int, comma rune) {
	for header := range bytes.Lines(text) {
		for _, comma := range ",;\t|" {
			names := strings.Split(strings.ReplaceAll(string(header[:min(len(header), 4096)]), `"`, ""), string(comma))
			if len(names) > 1 && !isComment(header) && slices.ContainsFunc(names, func(name string) bool { return plainKey(name) == idKey }) {
				return line, offset, comma
			}
		}
		line, offset = line+1, offset+len(header)
		if line > headerWithin {
			break
		}
	}
	return 0, 0, 0
}

// isComment keeps a manifest that speaks of instances from being taken for a table of them.
func isComment(line []byte) bool { return bytes.Contains(line, []byte("# ")) }

func tableRows(path string, text []byte) (rows []row, err error) {
	if first, _, _ := bytes.Cut(text, []byte("\n")); bytes.ContainsRune(bytes.TrimSpace(first), '\r') { // lines end in CR alone
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	above, offset, comma := findHeader(text)
	if comma == 0 {
		return nil, Place{path, 1}.Errorf("expected JSON, JSON Lines, or CSV with a column called %s", idKey)
	}
	reader := csv.NewReader(bytes.NewReader(keepingReturns(text[offset:])))
	reader.Comma, reader.FieldsPerRecord = comma, -1
	var header []string
	for {
		cells, err := reader.Read()
		if bad := new(csv.ParseError); errors.As(err, &bad) {
			at := Place{path, above + bad.StartLine}
			return nil, at.Errorf(`not valid CSV: %v; write a quote within a value as "", and check that the file is whole`, bad.Err)
		} else if err != nil {
			return rows, nil
		}
		line, _ := reader.FieldPos(0)
		r := row{Place{path, above + line}, map[string]string{}}
		switch {
		case header == nil:
			header = cells
		case strings.TrimSpace(strings.Join(cells, "")) == "":
		case len(cells) < len(header) || strings.Join(cells[len(header):], "") != "":
			return nil, r.Errorf("this row has %d values and the header %d; quote each value that contains %q or a line break",
				len(cells), len(header), comma)
		default:
			for i, key := range header {
				r.values[plainKey(key)] = strings.ReplaceAll(cells[i], "\x00", "\r")
			}
			rows, err = appendRow(rows, r)
			if err != nil {
				return nil, err
			}
		}
	}
}

// keepingReturns hides the carriage returns in quoted values as NUL, which no text contains.
// The CSV reader would drop them, and in a patch they are content.
func keepingReturns(text []byte) []byte {
	kept, quoted := bytes.Clone(text), false
	for i, c := range kept {
		quoted = quoted != (c == '"')
		if quoted && c == '\r' {
			kept[i] = 0
		}
	}
	return kept
}
