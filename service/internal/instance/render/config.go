package render

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"go.yaml.in/yaml/v3"

	"github.com/yarnkit/yarnkit/internal/format/sitexml"
	"github.com/yarnkit/yarnkit/service/internal/plan"
)

const maxTemplate = 16 << 20

// WriteConfigs writes each file into the folder conf of dir, where their sources are. Only the owner
// can read them, since they may hold secrets.
func (s *Scope) WriteConfigs(dir string, configs []plan.Config) error {
	if len(configs) == 0 {
		return nil
	}
	folder := filepath.Join(dir, "conf")
	// A link leads into the node's cache, which other containers share.
	if info, err := os.Lstat(folder); err == nil && !info.IsDir() {
		return errors.New("configuration files go in the folder conf, but another of the component's files has that name")
	}
	for _, config := range configs {
		if err := s.writeConfig(dir, folder, config); err != nil {
			return fmt.Errorf("writing conf/%s: %w", config.Name, err)
		}
	}
	return nil
}

func (s *Scope) writeConfig(dir, folder string, config plan.Config) error {
	if !filepath.IsLocal(config.Name) {
		return fs.ErrInvalid
	}
	content, err := s.content(dir, config)
	if err != nil {
		return err
	}
	name := filepath.Join(folder, config.Name)
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	return os.WriteFile(name, content, 0o600)
}

func (s *Scope) content(dir string, config plan.Config) ([]byte, error) {
	values := map[string]string{}
	for key, value := range config.Properties {
		values[key] = s.Fill(value)
	}
	switch config.Format {
	case plan.SiteXML:
		return s.siteXML(dir, config.Source, values)
	case plan.Properties:
		return asProperties(values), nil
	case plan.JSON:
		return asJSON(values)
	case plan.YAML:
		return asYAML(values)
	case plan.Template:
		if config.Source != "" {
			return s.templateFile(filepath.Join(dir, config.Source))
		}
		return s.inlineTemplate(config.Properties["content"], values), nil
	}
	return nil, fmt.Errorf("the format %q is unknown", config.Format)
}

func (s *Scope) templateFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxTemplate+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxTemplate {
		return nil, fmt.Errorf("its template is above the limit of %d MiB", maxTemplate>>20)
	}
	return []byte(s.Fill(string(text))), nil
}

var templateField = regexp.MustCompile(`\$\{([^${}]+)\}|\{\{([^${}]+)\}\}`)

// inlineTemplate also fills ${key} and {{key}} from the file's other properties.
func (s *Scope) inlineTemplate(content string, values map[string]string) []byte {
	return []byte(templateField.ReplaceAllStringFunc(content, func(match string) string {
		key := strings.Trim(match, "${}")
		if value, ok := values[key]; ok && key != "content" {
			return value
		}
		return s.Fill(match)
	}))
}

type siteProperty struct {
	Name  string `xml:"name"`
	Value string `xml:"value"`
	Final bool   `xml:"final,omitempty"`
}

// notXML matches what XML has no way to write.
var notXML = regexp.MustCompile(`[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]`)

// siteXML lays values over the properties of source, if there is one.
func (s *Scope) siteXML(dir, source string, values map[string]string) ([]byte, error) {
	properties := map[string]siteProperty{}
	if source != "" {
		err := sitexml.Read(filepath.Join(dir, source), []string{dir}, func(p sitexml.Property) {
			if !properties[p.Name].Final && (p.HasValue || p.Final) {
				properties[p.Name] = siteProperty{p.Name, s.Fill(p.Value), p.Final}
			}
		})
		if err != nil {
			return nil, err
		}
	}
	for name, value := range values {
		properties[name] = siteProperty{name, value, properties[name].Final}
	}
	var site struct {
		XMLName    xml.Name       `xml:"configuration"`
		Properties []siteProperty `xml:"property"`
	}
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if notXML.MatchString(name + properties[name].Value) {
			return nil, fmt.Errorf("the property %q holds a control character, which XML cannot", name)
		}
		site.Properties = append(site.Properties, properties[name])
	}
	body, err := xml.MarshalIndent(site, "", "  ")
	return []byte(xml.Header + string(body) + "\n"), err
}

func asJSON(values map[string]string) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(values)
	return out.Bytes(), err
}

// plainYAML matches text that needs no quotes, unless it is one of yamlWords.
var (
	plainYAML = regexp.MustCompile(`^[A-Za-z_/][\w./-]*$`)
	yamlWords = strings.Fields("y n yes no on off true false null")
)

// asYAML quotes whatever a parser of any version of YAML might take for more than a string.
func asYAML(values map[string]string) ([]byte, error) {
	mapping := yaml.Node{Kind: yaml.MappingNode}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		for _, text := range []string{key, values[key]} {
			node := &yaml.Node{Kind: yaml.ScalarNode, Value: text}
			if !plainYAML.MatchString(text) || slices.Contains(yamlWords, strings.ToLower(text)) {
				node.Style = yaml.DoubleQuotedStyle
			}
			mapping.Content = append(mapping.Content, node)
		}
	}
	return yaml.Marshal(&mapping)
}

// asProperties writes ASCII, which Java reads the same way in either of its encodings.
func asProperties(values map[string]string) []byte {
	var out []byte
	for _, key := range slices.Sorted(maps.Keys(values)) {
		out = append(appendProperty(out, key, " =:#!"), '=')
		out = append(appendProperty(out, values[key], ""), '\n')
	}
	return out
}

func appendProperty(out []byte, text, special string) []byte {
	for i, unit := range utf16.Encode([]rune(text)) {
		switch r := rune(unit); {
		case r == '\n':
			out = append(out, `\n`...)
		case r < ' ' || r > '~':
			out = fmt.Appendf(out, `\u%04X`, r)
		case r == '\\' || r == ' ' && i == 0 || strings.ContainsRune(special, r):
			out = append(out, '\\', byte(r))
		default:
			out = append(out, byte(r))
		}
	}
	return out
}
