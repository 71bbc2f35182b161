//go:build unix

package render

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/yarnkit/yarnkit/internal/format/sitexml"
	"github.com/yarnkit/yarnkit/service/internal/plan"
)

// write returns the path and the content of the file made from config and, if there is one, source.
func write(t *testing.T, config plan.Config, source string) (name, content string) {
	t.Helper()
	dir := t.TempDir()
	if config.Name = "out"; source != "" {
		config.Source = "in"
		require.NoError(t, os.WriteFile(filepath.Join(dir, "in"), []byte(source), 0o600))
	}
	require.NoError(t, newScope().WriteConfigs(dir, []plan.Config{config}))
	name = filepath.Join(dir, "conf", "out")
	data, err := os.ReadFile(name)
	require.NoError(t, err)
	return name, string(data)
}

func readSite(t *testing.T, name string) (values map[string]string, final []string) {
	values = map[string]string{}
	require.NoError(t, sitexml.Read(name, nil, func(p sitexml.Property) {
		if values[p.Name] = p.Value; p.Final {
			final = append(final, p.Name)
		}
	}))
	return values, final
}

func TestEachFormatReadsBackTheSame(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	values := map[string]string{}
	for range 1000 {
		if key := sitexml.Trim(hardText(r)); key != "" {
			values[key] = hardText(r)
		}
	}
	for format, parse := range map[plan.ConfigFormat]func([]byte, any) error{plan.JSON: json.Unmarshal, plan.YAML: yaml.Unmarshal} {
		_, content := write(t, plan.Config{Format: format, Properties: values}, "")
		var got map[string]string
		require.NoError(t, parse([]byte(content), &got), format)
		assert.Equal(t, values, got, format)
	}
	name, _ := write(t, plan.Config{Format: plan.SiteXML, Properties: values}, "")
	got, _ := readSite(t, name)
	assert.Equal(t, values, got)
}

func TestWhatEachFormatWrites(t *testing.T) {
	for _, c := range []struct {
		format       plan.ConfigFormat
		properties   map[string]string
		source, want string
	}{
		{plan.Properties, map[string]string{"#a b=": " x=\\\n", "db": "${DB-0_HOST} é🧶"}, "", `\#a\ b\==\ x=\\\n` + "\n" + `db=db.example \u00E9\uD83E\uDDF6` + "\n"},
		{plan.YAML, map[string]string{"a.b": "${DB-0_HOST}", "id": "${COMPONENT_ID}", "ok": "No"}, "", "a.b: db.example\nid: \"2\"\nok: \"No\"\n"},
		{plan.YAML, nil, "", "{}\n"},
		{plan.JSON, map[string]string{"a": "${UNKNOWN} <LOG_DIR>"}, "", "{\n  \"a\": \"${UNKNOWN} <LOG_DIR>\"\n}\n"},
		{plan.Template, map[string]string{"content": "${k} {{k}} ${COMPONENT_ID} {{COMPONENT_ID}} ${content}", "k": "${DB-0_HOST}"}, "",
			"db.example db.example 2 {{COMPONENT_ID}} ${content}"},
		{plan.Template, map[string]string{"k": "v"}, "${COMPONENT_ID} ${k} $COMPONENT_ID \xff", "2 ${k} $COMPONENT_ID \xff"},
	} {
		name, content := write(t, plan.Config{Format: c.format, Properties: c.properties}, c.source)
		assert.Equal(t, c.want, content)
		info, err := os.Stat(name)
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o600), info.Mode())
	}
}

func TestPropertiesAreLaidOverASiteFile(t *testing.T) {
	const source = "\ufeff<configuration>\r\n" +
		"<property><name>kept</name><value><![CDATA[${DB-0_HOST}&${other}]]></value><final>true</final></property>\r\n" +
		"<property><name>changed</name><value>old</value></property></configuration>\r\n"
	name, _ := write(t, plan.Config{Format: plan.SiteXML, Properties: map[string]string{"changed": "new", "added": "${COMPONENT_ID}"}}, source)
	values, final := readSite(t, name)
	assert.Equal(t, map[string]string{"kept": "db.example&${other}", "changed": "new", "added": "2"}, values)
	assert.Equal(t, []string{"kept"}, final)
}

func TestAFileThatCannotBeWrittenSaysWhy(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "huge"), []byte(strings.Repeat("x", maxTemplate+1)), 0o600))
	for want, config := range map[string]plan.Config{
		"conf/a: its template is above the limit": {Name: "a", Format: plan.Template, Source: "huge"},
		"no such file":                  {Name: "a", Format: plan.SiteXML, Source: "missing"},
		`"k" holds a control character`: {Name: "a", Format: plan.SiteXML, Properties: map[string]string{"k": "\x01"}},
		"conf/../a: invalid":            {Name: "../a", Format: plan.JSON},
	} {
		assert.ErrorContains(t, newScope().WriteConfigs(dir, []plan.Config{config}), want)
	}
	require.NoError(t, os.Symlink(t.TempDir(), filepath.Join(dir, "conf")))
	assert.ErrorContains(t, newScope().WriteConfigs(dir, []plan.Config{{Name: "a", Format: plan.JSON}}), "has that name")
}
