package yarnconf

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/yarnkit/yarnkit/internal/format/manifest"
	"github.com/yarnkit/yarnkit/internal/format/sitexml"
)

// ErrNotFound is matched by the error for a missing configuration.
var ErrNotFound = errors.New("no Hadoop configuration found")

// Load finds and reads core-site.xml, hdfs-site.xml and yarn-site.xml.
//
// HADOOP_CONF_DIR and YARN_CONF_DIR each name a folder, or a list of them as in
// PATH. If either is set, each file comes from the first of those folders that
// has it, and no other folder is tried. Otherwise the files come
// from the first folder that has any, out of etc/hadoop and conf under
// HADOOP_HOME and HADOOP_PREFIX, /etc/hadoop/conf and /etc/hadoop. With no file
// the error matches [ErrNotFound] and lists those places.
//
// In a container of an application that appsubmit started, the submitter's
// settings override the node's files, and are enough without them.
func Load() (*Config, error) {
	shipped, err := readManifest()
	if err != nil {
		return nil, err
	}
	c, err := loadSiteFiles(systemDirs)
	if shipped == nil {
		return c, err
	}
	if err != nil {
		c = New(nil) // A node's files need not be readable by the application's user.
	}
	c.setAll(shipped.Settings, manifest.Name)
	c.describesYARN = true
	return c, nil
}

// LoadDir reads the site files in dir, which like HADOOP_CONF_DIR may be a list
// of folders. If there are none, the error matches [ErrNotFound].
func LoadDir(dir string) (*Config, error) {
	return load(splitDirs(dir))
}

var systemDirs = []string{"/etc/hadoop/conf", "/etc/hadoop"}

func loadSiteFiles(systemDirs []string) (*Config, error) {
	if named := environmentDirs("HADOOP_CONF_DIR", "YARN_CONF_DIR"); len(named) > 0 {
		c, err := load(named)
		if errors.Is(err, ErrNotFound) {
			err = fmt.Errorf("%w; check HADOOP_CONF_DIR and YARN_CONF_DIR", err)
		}
		return c, err
	}
	var usual []string
	for _, home := range environmentDirs("HADOOP_HOME", "HADOOP_PREFIX") {
		usual = append(usual, filepath.Join(home, "etc", "hadoop"), filepath.Join(home, "conf"))
	}
	usual = append(usual, systemDirs...)
	for _, dir := range usual {
		if c, err := LoadDir(dir); !errors.Is(err, ErrNotFound) {
			return c, err
		}
	}
	return nil, fmt.Errorf("%w; set HADOOP_CONF_DIR to the folder that holds your cluster's files", notFoundIn(usual))
}

func environmentDirs(names ...string) []string {
	var dirs []string
	for _, name := range names {
		if dir := os.Getenv(name); dir != "" {
			dirs = append(dirs, splitDirs(dir)...)
		}
	}
	return dirs
}

// splitDirs returns the folders of a list. Hadoop puts the list on Java's class path,
// so it may also hold empty items and jars, which have no site files.
func splitDirs(list string) []string {
	items := filepath.SplitList(list)
	if _, err := os.Stat(list); err == nil || len(items) < 2 { // A folder's own name may hold the separator.
		return []string{list}
	}
	return slices.DeleteFunc(items, func(item string) bool {
		info, err := os.Stat(item)
		return item == "" || err == nil && !info.IsDir()
	})
}

func notFoundIn(dirs []string) error {
	return fmt.Errorf("%w: looked for yarn-site.xml, core-site.xml and hdfs-site.xml in %s", ErrNotFound, strings.Join(dirs, ", "))
}

// applier returns a function that gives c each property in turn, unless an earlier one was final.
func (c *Config) applier() func(sitexml.Property) {
	final := map[string]bool{}
	return func(p sitexml.Property) {
		name := currentName(p.Name)
		if p.HasValue && !final[name] {
			c.settings[name] = setting{p.Value, p.File}
		}
		if p.Final {
			final[name] = true
		}
	}
}

// load reads the site files from dirs, which play the part of Java's class path.
func load(dirs []string) (*Config, error) {
	c := newConfig()
	apply := c.applier()
	found := false
	for _, site := range siteFiles {
		for name, value := range site.defaults {
			apply(sitexml.Property{Name: name, Value: value, HasValue: true, File: SourceDefault})
		}
		path, ok := sitexml.Find(dirs, site.name)
		if !ok {
			continue
		}
		if err := sitexml.Read(path, dirs, apply); err != nil {
			return nil, fmt.Errorf("read Hadoop configuration: %w", err)
		}
		found, c.describesYARN = true, site.name == yarnSite
	}
	if !found {
		return nil, notFoundIn(dirs)
	}
	c.ssl = c.readSSLFile(dirs)
	return c, nil
}
