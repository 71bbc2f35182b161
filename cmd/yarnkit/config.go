package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/yarnkit/yarnkit/internal/text"
)

func (c *cli) configCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "config KEY",
		Short: "Print the value of a setting",
		Long: "Print the value of a setting, with its variables resolved. With --json, also print the file that set it.\n" +
			"Of Hadoop's defaults, only those that concern a client are known.",
		Example: `  yarnkit config yarn.resourcemanager.address
  yarnkit config fs.defaultFS --json | jq -r .Source`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: c.completeKey,
		RunE: func(_ *cobra.Command, args []string) error {
			conf, err := c.config()
			if err != nil {
				return err
			}
			key := args[0]
			source := conf.Source(key)
			if source == "" {
				return &codedError{exitNotFound, fmt.Errorf("%q is not set%s", key, text.DidYouMean(key, conf.Keys()))}
			}
			value, err := conf.Expand(key)
			switch {
			case err != nil:
				return err
			case c.json:
				return c.out.json(struct{ Key, Value, Source string }{key, value, source})
			case c.out.terminal:
				return c.out.line(value)
			}
			_, err = fmt.Fprintln(c.out, value)
			return err
		},
	}
}

func (c *cli) completeKey(_ *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	conf, err := c.config()
	if err != nil || len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return slices.DeleteFunc(conf.Keys(), func(key string) bool { return !strings.HasPrefix(key, prefix) }), cobra.ShellCompDirectiveNoFileComp
}
