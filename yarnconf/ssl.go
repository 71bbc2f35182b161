package yarnconf

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"strings"

	"github.com/yarnkit/yarnkit/internal/format/sitexml"
)

// sslFile is the outcome of reading ssl-client.xml. Its fault must not stop a program that uses no HTTPS.
type sslFile struct {
	settings map[string]setting // nil if there is no such file
	err      error
}

// SSLClient returns the settings that name the stores for HTTPS, such as
// ssl.client.truststore.location. As in Hadoop, they are those of ssl-client.xml
// beside the site files, or of the file that hadoop.ssl.client.conf names. Only
// if there is no such file are they c's own. What the program set overrides the file.
func (c *Config) SSLClient() (*Config, error) {
	if c.ssl.err != nil {
		return nil, c.ssl.err
	}
	if c.ssl.settings == nil {
		return c, nil
	}
	ssl := newConfig()
	maps.Copy(ssl.settings, c.ssl.settings)
	for key, s := range c.settings {
		if s.source == SourceProgram && strings.HasPrefix(key, "ssl.client.") {
			ssl.settings[key] = s
		}
	}
	return ssl, nil
}

func (c *Config) readSSLFile(dirs []string) sslFile {
	name := cmp.Or(c.Get("hadoop.ssl.client.conf"), "ssl-client.xml")
	if filepath.IsAbs(name) {
		dirs = []string{""}
	}
	path, found := sitexml.Find(dirs, name)
	if !found {
		return sslFile{}
	}
	ssl := newConfig()
	if err := sitexml.Read(path, dirs, ssl.applier()); err != nil {
		return sslFile{err: fmt.Errorf("read Hadoop's HTTPS configuration: %w", err)}
	}
	return sslFile{settings: ssl.settings}
}
