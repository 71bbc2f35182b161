package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

func (c *cli) localCommand() *cobra.Command {
	var (
		node   yarntest.Node
		queues []string
		dir    string
	)
	cmd := &cobra.Command{
		Use:   "local",
		Short: "Run the embedded cluster in the foreground",
		Long: "Run the embedded cluster on loopback until interrupted, and print its configuration folder.\n" +
			"Other programs use the cluster by setting HADOOP_CONF_DIR to that folder, which is removed at the end.\n\n" +
			"Containers run as you, and every user of this machine can submit one.",
		Example: `  yarnkit local --dir /tmp/local-yarn &
  HADOOP_CONF_DIR=/tmp/local-yarn yarnkit nodes`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	cmd.Flags().IntVar(&node.Count, "nodes", 2, "the `number` of nodes")
	cmd.Flags().TextVar(&node.Resource, "size", yarn.Resource{MemoryMB: 8192, VCores: 8}, "the `resources` of each node")
	cmd.Flags().StringSliceVar(&queues, "queues", []string{"default"}, "the `names` of the queues")
	cmd.Flags().StringVar(&dir, "dir", "", "write the configuration to this new `folder`, not to a temporary one")
	cobra.CheckErr(cmd.MarkFlagDirname("dir"))

	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if node.Count < 1 {
			return usageError(fmt.Errorf("--nodes is %d, and a cluster needs at least one", node.Count))
		}
		options := yarntest.Options{Nodes: []yarntest.Node{node}}
		for _, name := range queues {
			options.Queues = append(options.Queues, yarntest.Queue{Name: name})
		}
		cluster, err := yarntest.New(options)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, cluster.Close()) }()

		confDir := cluster.ConfigDir()
		if dir != "" {
			if confDir, err = filepath.Abs(dir); err != nil {
				return err
			}
			// Mkdir refuses a folder that exists, so nobody's site files are replaced or removed.
			if err := os.Mkdir(confDir, 0o700); err != nil {
				return fmt.Errorf("--dir must name a new folder: %w", err)
			}
			defer func() { err = errors.Join(err, os.RemoveAll(confDir)) }()
			if err := os.CopyFS(confDir, os.DirFS(cluster.ConfigDir())); err != nil {
				return err
			}
		}

		c.note("The embedded cluster is running; Ctrl-C stops it. To use it, set HADOOP_CONF_DIR to:")
		if c.json {
			err = c.out.json(struct{ ConfigDir string }{confDir})
		} else {
			err = c.out.line(confDir)
		}
		if err == nil {
			<-cmd.Context().Done()
		}
		return err
	}
	return cmd
}
