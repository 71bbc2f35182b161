package yarntest

import (
	"encoding/xml"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/yarnkit/yarnkit/yarntest/internal/embedded"
)

// settings is what a real cluster's operator would put in the clients' site files.
func (c *Cluster) settings(config embedded.Config, extra map[string]string) map[string]string {
	settings := map[string]string{
		"yarn.node-labels.enabled":                 strconv.FormatBool(len(config.Partitions) > 0),
		"yarn.nodemanager.vmem-check-enabled":      "false",
		"yarn.resourcemanager.am.max-attempts":     strconv.Itoa(config.MaxAttempts),
		"yarn.scheduler.minimum-allocation-mb":     strconv.FormatInt(config.MinResource.MemoryMB, 10),
		"yarn.scheduler.minimum-allocation-vcores": strconv.FormatInt(config.MinResource.VCores, 10),
		"yarnkit.node-platform":                    runtime.GOOS + "/" + runtime.GOARCH,
		"yarnkit.staging-dir":                      "none",
	}
	if c.dir != "" {
		settings["yarnkit.staging-dir"] = filepath.Join(c.dir, "staging")
	}
	for i, m := range c.daemons.Managers() {
		suffix := ""
		if config.HA {
			suffix = fmt.Sprintf(".rm%d", i+1)
			settings["yarn.resourcemanager.ha.enabled"], settings["yarn.resourcemanager.ha.rm-ids"] = "true", "rm1,rm2"
		}
		settings["yarn.resourcemanager.address"+suffix] = m.Client
		settings["yarn.resourcemanager.scheduler.address"+suffix] = m.Scheduler
		settings["yarn.resourcemanager.webapp.address"+suffix] = m.Web
	}
	if len(config.Types) > 0 {
		settings["yarn.resource-types"] = strings.Join(slices.Sorted(maps.Keys(config.Types)), ",")
	}
	for name, unit := range config.Types {
		settings["yarn.resource-types."+name+".units"] = string(unit)
	}
	maps.Copy(settings, extra)
	return settings
}

// writeSiteFiles puts YARN's settings in yarn-site.xml, and the rest in core-site.xml.
func writeSiteFiles(dir string, settings map[string]string) error {
	type property struct {
		Name  string `xml:"name"`
		Value string `xml:"value"`
	}
	type configuration struct {
		Properties []property `xml:"property"`
	}
	var core, yarn configuration
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		file := &core
		if strings.HasPrefix(key, "yarn") {
			file = &yarn
		}
		file.Properties = append(file.Properties, property{key, settings[key]})
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	for name, file := range map[string]configuration{"core-site.xml": core, "yarn-site.xml": yarn} {
		text, err := xml.MarshalIndent(file, "", "  ")
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, name), append(text, '\n'), 0o600); err != nil {
			return err
		}
	}
	return nil
}
