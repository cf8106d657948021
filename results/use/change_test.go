package use

import "testing"

func TestAnAnswerNamesAFileOfTheChange(t *testing.T) {
	c := newChange([]string{"src/Café.cs", "Program.cs"}, []string{"/work"})
	for answer, want := range map[string]int{
		"src/Café.cs":                          1,
		"see ./SRC/Cafe\u0301.cs.":             1,
		"/work/src/Café.cs(3,1): error":        1,
		"file:///work/src/Café.cs#L3":          1,
		`C:\index\src\Café.cs:12`:              1,
		`{"text": "found\nsrc\\Caf\u00e9.cs"}`: 1,
		"+++ b/Program.cs":                     1,
		"lib/Program.cs, `Program.cs`":         1,
		"Café.cs":                              0,
		"src/Café.csproj src/Café.cs.bak":      0,
		"/work/tests/src/Café.cs":              0,
		"lib/Program.cs MyProgram.cs":          0,
	} {
		if checked, named := c.search(answer, `{"query": "x"}`); checked != 1 || named != want {
			t.Errorf("%s: checked %d, named %d", answer, checked, named)
		}
	}
	if _, named := c.search("src/Café.cs is fine", `{"file": "/work/src/Café.cs"}`); named != 0 {
		t.Error("a path from the arguments counts")
	}
	if checked, _ := newChange(nil, nil).search("Program.cs", ""); checked != 0 {
		t.Error("checked without files")
	}
}
