package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/yarn"
)

func (c *cli) nodesCommand() *cobra.Command {
	return c.forCluster(&cobra.Command{
		Use:   "nodes",
		Short: "List the nodes, with use against capacity",
		Example: `  yarnkit nodes
  yarnkit nodes --json | jq -r '.[] | select(.State != "RUNNING") | .ID'`,
	}, func(ctx context.Context, rm *client.Client) error {
		nodes, err := rm.Nodes(ctx)
		if err != nil {
			return err
		}
		if c.json {
			return c.out.json(orEmpty(nodes))
		}
		rows := [][]any{{"NODE", coloured{plain, "STATE"}, "RACK", "PARTITION", "CONTAINERS", "MEMORY MB", "VCORES", "OTHER"}}
		for _, node := range nodes {
			state := coloured{red, node.State.String()}
			if node.State == yarn.NodeRunning {
				state.colour = green
			}
			use := func(name string) string { return fmt.Sprintf("%d/%d", node.Used.Get(name), node.Capacity.Get(name)) }
			var other []string
			for name := range node.Capacity.All() {
				if name != yarn.ResourceMemory && name != yarn.ResourceVCores {
					other = append(other, name+" "+use(name))
				}
			}
			if node.State == yarn.NodeUnhealthy {
				other = append(other, node.Health)
			}
			rows = append(rows, []any{
				node.ID, state, node.Rack, cmp.Or(node.Partition.Label(), "-"), node.Containers,
				use(yarn.ResourceMemory), use(yarn.ResourceVCores), cmp.Or(strings.Join(other, ", "), "-"),
			})
		}
		return c.out.table(rows)
	})
}
