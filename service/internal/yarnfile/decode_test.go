package yarnfile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type tree struct {
	Name     string            `json:"name"`
	Age      int               `json:"age,omitempty"`
	Alive    bool              `json:"alive"`
	Labels   map[string]string `json:"labels"`
	Branches []tree            `json:"branches"`
	Hidden   string            `json:"-"`
}

func TestJSONAndYAMLGiveTheSame(t *testing.T) {
	want := tree{Name: "1.10", Age: 8, Alive: true, Branches: []tree{{Labels: map[string]string{"a": "/*x*/", "b": ""}}}}
	for _, file := range []string{
		`/* a comment */ {"name": 1.10, "age": "8", "alive": "true", "labels": {}, "branches": [{"labels": {"a": "\/*x*/", "b": null}}]} // more`,
		"---\nname: 1.10\nage: 08\nalive: yes\nbranches:\n- labels:\n    a: /*x*/\n    b:\n---\n",
		`{name: "1.10", age: 8.0, alive: True, branches: [{labels: {a: /*x*/, b: ""}}]}`,
		"x-a: &a {age: 8, name: no}\nx-b: &b {age: 9, alive: on}\n<<: [*a, *b]\nname: 1.10\nbranches: [{labels: {a: /*x*/, b: ~}}]",
	} {
		var got tree
		require.Empty(t, Decode([]byte(file), &got, nil).Faults, file)
		assert.Equal(t, want, got, file)
	}
}

func TestReportKnowsLines(t *testing.T) {
	report := Decode([]byte("{\n/* two\nlines */ \"age\": null,\n\"branches\": [\n{},\n{\n\"age\": 0}]}"), new(tree), nil)
	assert.False(t, report.Has("age"))
	assert.True(t, report.Has("branches[1].age"))
	assert.Equal(t, 7, report.Line("branches[1].age"))
	assert.Equal(t, 5, report.Line("branches[0].labels.a"))
	assert.Zero(t, report.Line("name"))
}

func TestFaults(t *testing.T) {
	laughs := "x-0: &n0 {name: ha}\n"
	for i := range 15 {
		laughs += fmt.Sprintf("x-%d: &n%[1]d {<<: [*n%d, *n%[2]d, *n%[2]d]}\n", i+1, i)
	}
	for file, want := range map[string]string{
		"":                                "the file is empty",
		"# nothing\n":                     "the file is empty",
		"[1]":                             "line 1: want a map, not a list",
		"name: a\n---\nname: b":           "line 2: a second document starts here",
		"name: a\nname: b":                `line 2: "name" is given twice, first on line 1`,
		"{\"age\": 1,\n\"age\": 2}":       `line 2: "age" is given twice, first on line 1`,
		"{\"age\": 1\n\"name\": 2}":       "line 2: invalid JSON",
		"{\"age\": 1}\n{}":                "line 2: invalid JSON",
		"{\"age\": 1}\n/*/":               "line 2: invalid JSON",
		"name: a\n\tage: 1":               "line 2: invalid YAML",
		"age: 1\nname: caf\xe9":           "line 2: this is not UTF-8",
		"age: 1.5":                        `line 1: age: want a whole number, not "1.5"`,
		"age: 99999999999999999999":       "out of range",
		"alive: 2":                        "want true or false",
		"name: [a]":                       "name: want a single value, not a list",
		"labels: {a: {{B}}}":              "labels.a: want a single value, not a map",
		"'-': a":                          `unknown field "-"`,
		"branches:\n- Name: a":            `line 2: branches[0]: unknown field "Name" (did you mean "name"?)`,
		"labels: {\"\\e[2J\": []}":        `labels.\x1b[2J: want`,
		laughs + "<<: *n15":               "aliases expand the file beyond the limit",
		"&a {branches: [*a]}":             "nested too deeply",
		"labels:\n\ta: b":                 "line 2 has a tab in its indentation",
		"age: 1\nname:\u00a0a\nalive: no": "line 2 has a no-break space",
		"```yaml\nage: 1\n```":            "line 1 has a Markdown fence",
		"branches: [" + strings.Repeat("{},", maxItems+1) + "]": "10001 items are above the limit",
		"<<: 1":                            "only maps can be merged",
		"&a {<<: *a}":                      "form a cycle",
		`{"a":` + strings.Repeat("[", 1e5): "invalid JSON",
		"#" + strings.Repeat(" ", MaxSize): "above the limit of 1 MiB",
	} {
		faults := Decode([]byte(file), new(tree), nil).Faults
		require.Len(t, faults, 1, want)
		assert.Contains(t, faults[0].In(""), want)
	}
}

func TestFaultsAreLimited(t *testing.T) {
	assert.Len(t, Decode([]byte("branches: ["+strings.Repeat("1,", 100)+"]"), new(tree), nil).Faults, MaxFaults)
}

// Looking for the end anew from each opening would take time in the square of the file's size.
func TestWhatIsNeverClosedIsPassedOverOnce(t *testing.T) {
	for _, piece := range []string{`/* "" `, `\"/**/`} {
		text := strings.Repeat(piece, 1000)
		require.Equal(t, [][]int{{strings.IndexAny(text, `/"`), len(text)}}, stringOrComment.FindAllStringIndex(text, 2), piece)
		var got tree
		require.Empty(t, Decode([]byte("name: "+text+"x"), &got, nil).Faults)
		assert.Equal(t, text+"x", got.Name)
	}
}
