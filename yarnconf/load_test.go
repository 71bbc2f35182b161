package yarnconf

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSiteFiles(t *testing.T) {
	for name, value := range caseEnvironment {
		t.Setenv(name, value)
	}
	for _, c := range siteCases {
		t.Run(c.name, func(t *testing.T) {
			conf, err := LoadDir(writeFiles(t, c.files))
			if c.fault != "" {
				require.ErrorContains(t, err, c.fault)
				assert.NotErrorIs(t, err, ErrNotFound)
				return
			}
			require.NoError(t, err)
			for key, want := range c.want {
				assert.Equal(t, want, outcome(conf, key), key)
			}
		})
	}
}

func TestLimitsAndCyclesAreRefusedByName(t *testing.T) {
	deep := files{yarnSite: site(include("0.xml"))}
	for i := range 33 {
		deep[fmt.Sprint(i, ".xml")] = site(include(fmt.Sprint(i+1, ".xml")))
	}
	laughs := `<!DOCTYPE c [<!ENTITY e0 "">`
	for i := range 10 {
		laughs += fmt.Sprintf(`<!ENTITY e%d "%s">`, i+1, strings.Repeat(fmt.Sprintf("&e%d;", i), 10))
	}
	for fault, content := range map[string]files{
		"cycle: ":                          {yarnSite: site(include("a.xml")), "a.xml": site(include("./yarn-site.xml"))},
		"nest more than 32 deep":           deep,
		"past the limit of 16 MiB":         only(strings.Repeat(" ", 16<<20) + site()),
		"more than 100000 includes":        only(laughs + "]>" + site(prop("a", "&e10;"))),
		"is not a regular file":            {yarnSite: site(include("sub")), "sub/a": ""},
		"only local files can be included": only(site(include("http://127.0.0.1:1/a.xml"))),
	} {
		_, err := LoadDir(writeFiles(t, content))
		assert.ErrorContains(t, err, fault)
	}
}

func TestSourceNamesTheFileThatSetAValue(t *testing.T) {
	dir := writeFiles(t, files{yarnSite: site(prop("a", "1"), include("more.xml")), "more.xml": site(prop("b", "2"))})
	conf, err := LoadDir(dir)
	require.NoError(t, err)
	assert.Equal(t, filepath.Join(dir, yarnSite), conf.Source("a"))
	assert.Equal(t, filepath.Join(dir, "more.xml"), conf.Source("b"))
	assert.Equal(t, SourceDefault, conf.Source("fs.defaultFS"))
	assert.Equal(t, SourceProgram, conf.With("a", "3").Source("a"))
	assert.Empty(t, conf.Source("c"))
}

func setEnvironment(t *testing.T, env values) {
	for _, name := range []string{"HADOOP_CONF_DIR", "YARN_CONF_DIR", "HADOOP_HOME", "HADOOP_PREFIX", containerIDVariable} {
		t.Setenv(name, "")
	}
	for name, value := range env {
		t.Setenv(name, value)
	}
}

func TestSearchOrder(t *testing.T) {
	hadoop := writeFiles(t, files{"core-site.xml": site(prop("core", "hadoop"))})
	yarn := writeFiles(t, files{"core-site.xml": site(prop("core", "yarn")), yarnSite: site(prop("yarn", "yarn"))})
	home := writeFiles(t, files{"etc/hadoop/core-site.xml": site(prop("core", "home"))})
	system := writeFiles(t, files{"core-site.xml": site(prop("core", "system")), yarnSite: site(prop("yarn", "system"))})
	for want, env := range map[string]values{
		"hadoop/":       {"HADOOP_CONF_DIR": hadoop, "HADOOP_HOME": home},
		"hadoop/yarn":   {"HADOOP_CONF_DIR": hadoop, "YARN_CONF_DIR": yarn},
		"yarn/yarn":     {"YARN_CONF_DIR": yarn},
		"home/":         {"HADOOP_HOME": home},
		"system/system": {"HADOOP_HOME": t.TempDir()},
	} {
		setEnvironment(t, env)
		conf, err := loadSiteFiles([]string{system})
		require.NoError(t, err)
		assert.Equal(t, want, conf.Get("core")+"/"+conf.Get("yarn"))
	}
}

func TestNothingGuessesACluster(t *testing.T) {
	empty, system := t.TempDir(), writeFiles(t, only(site()))

	setEnvironment(t, values{"HADOOP_CONF_DIR": empty})
	_, err := loadSiteFiles([]string{system})
	require.ErrorIs(t, err, ErrNotFound, "a named folder rules out the usual ones")
	assert.ErrorContains(t, err, empty)

	setEnvironment(t, values{"HADOOP_HOME": empty})
	_, err = loadSiteFiles([]string{filepath.Join(empty, "system")})
	require.ErrorIs(t, err, ErrNotFound)
	for _, text := range []string{filepath.Join(empty, "etc", "hadoop"), filepath.Join(empty, "system"), "set HADOOP_CONF_DIR"} {
		assert.ErrorContains(t, err, text)
	}

	withoutYARN, err := LoadDir(writeFiles(t, files{"core-site.xml": site()}))
	require.NoError(t, err)
	for _, conf := range []*Config{New(nil), withoutYARN} {
		_, err = conf.ResourceManagers(ServiceClient)
		assert.ErrorIs(t, err, ErrNotFound)
	}

	singleNode, err := LoadDir(system)
	require.NoError(t, err)
	managers, err := singleNode.With("a", "b").ResourceManagers(ServiceClient)
	require.NoError(t, err)
	assert.Equal(t, []ResourceManager{{Address: "0.0.0.0:8032"}}, managers)
}

func FuzzSiteFile(f *testing.F) {
	for _, c := range siteCases {
		f.Add([]byte(c.files[yarnSite]))
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text []byte) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, yarnSite), text, 0o600))
		conf, err := LoadDir(dir)
		if err != nil {
			require.ErrorContains(t, err, yarnSite)
			return
		}
		for _, key := range conf.Keys() {
			require.NotEmpty(t, conf.Source(key), "key %q", key)
			_ = conf.Get(key)
			_, _ = conf.Duration(key, 0, 1)
			_, _ = conf.Int(key, 0)
			_, _ = conf.address(key, "1")
		}
	})
}

func TestAListOfFoldersIsReadAsAClassPath(t *testing.T) {
	first := writeFiles(t, files{"core-site.xml": site(prop("core", "first")), "some.jar": ""})
	second := writeFiles(t, files{
		"core-site.xml": site(prop("core", "second"), prop("shadowed", "second")), yarnSite: site(prop("yarn", "second")),
		"ssl-client.xml": site(prop("ssl.client.truststore.password", "hunter2")),
	})
	list := strings.Join([]string{"", filepath.Join(first, "missing"), filepath.Join(first, "some.jar"), first, second, ""}, string(os.PathListSeparator))
	setEnvironment(t, values{"HADOOP_CONF_DIR": list})
	for _, load := range []func() (*Config, error){Load, func() (*Config, error) { return LoadDir(list) }} {
		conf, err := load()
		require.NoError(t, err)
		assert.Equal(t, []string{"first", "", "second"}, []string{conf.Get("core"), conf.Get("shadowed"), conf.Get("yarn")})
		ssl, err := conf.SSLClient()
		require.NoError(t, err)
		assert.Equal(t, "hunter2", ssl.Get("ssl.client.truststore.password"))
		assert.Empty(t, conf.Get("ssl.client.truststore.password"))
	}

	conf, err := LoadDir(filepath.Join(writeFiles(t, files{"12:30/" + yarnSite: site(prop("a", "1"))}), "12:30"))
	require.NoError(t, err, "a folder's own name may hold the separator")
	assert.Equal(t, "1", conf.Get("a"))
}
