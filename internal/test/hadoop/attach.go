//go:build hadoop

package hadoop

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

const descriptionFile = "cluster.json"

// Publish lets other processes use the cluster, by setting
// YARNKIT_HADOOP_ATTACH to its folder. They cannot kill its daemons.
func (c *Cluster) Publish() error {
	description, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(c.Dir, descriptionFile), description, 0o644)
}

// attach returns the published cluster, or nil if none of this name and
// version is on offer.
func attach(name, version string) (*Cluster, error) {
	dir := os.Getenv("YARNKIT_HADOOP_ATTACH")
	if dir == "" {
		return nil, nil
	}
	description, err := os.ReadFile(filepath.Join(dir, descriptionFile))
	if err != nil {
		return nil, fmt.Errorf("YARNKIT_HADOOP_ATTACH names no running cluster: %w", err)
	}
	c := new(Cluster)
	if err := json.Unmarshal(description, c); err != nil || c.Name != name || c.Version != version {
		return nil, err
	}
	for _, d := range c.Daemons() {
		d.cluster = c
	}
	if len(c.NameNodes) > 0 {
		c.NameNode, c.DataNode = c.NameNodes[0], c.DataNodes[0]
	}
	return c, nil
}
