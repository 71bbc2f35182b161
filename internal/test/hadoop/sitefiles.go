//go:build hadoop

package hadoop

import (
	"encoding/xml"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const log4j = `log4j.rootLogger=%s,console
log4j.appender.console=org.apache.log4j.ConsoleAppender
log4j.appender.console.Target=System.err
log4j.appender.console.layout=org.apache.log4j.PatternLayout
log4j.appender.console.layout.ConversionPattern=%%d{ABSOLUTE} %%p %%c{1}: %%m%%n
`

// homes says which file takes a key: the first whose prefix it has.
var homes = []struct{ prefix, file string }{
	{"yarn.scheduler.capacity.", "capacity-scheduler.xml"},
	{"yarn.resource-types", "resource-types.xml"},
	{"yarn.", "yarn-site.xml"},
	{"dfs.", "hdfs-site.xml"},
	{"", "core-site.xml"},
}

type siteFile struct {
	XMLName    xml.Name   `xml:"configuration"`
	Properties []property `xml:"property"`
}

type property struct {
	Name  string `xml:"name"`
	Value string `xml:"value"`
}

// writeSettings writes the XML files of a configuration folder. Later layers
// beat earlier ones.
func writeSettings(dir string, layers ...Settings) error {
	settings := Settings{"test.conf.dir": dir}
	for _, layer := range layers {
		maps.Copy(settings, layer)
	}
	for _, home := range homes {
		var file siteFile
		for _, key := range slices.Sorted(maps.Keys(settings)) {
			if strings.HasPrefix(key, home.prefix) {
				file.Properties = append(file.Properties, property{key, settings[key]})
				delete(settings, key)
			}
		}
		text, err := xml.MarshalIndent(file, "", "  ")
		if err != nil {
			return err
		}
		if err := replaceFile(filepath.Join(dir, home.file), string(text)); err != nil {
			return err
		}
	}
	return nil
}

// replaceFile writes an executable file in one step, since a running daemon
// may read it at any moment.
func replaceFile(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(path+".new", []byte(content), 0o755); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}
