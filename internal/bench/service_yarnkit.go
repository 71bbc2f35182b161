//go:build hadoop

package main

import (
	"fmt"
	"slices"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/service"
	"github.com/yarnkit/yarnkit/yarn"
)

// yarnkitServices is the command line. What is ready is read from the status, as any client would.
func (b *bench) yarnkitServices(rm *client.Client) framework {
	return framework{
		start: func(_, file string) command { return b.yarnkit(cliPackage, "service", "start", file) },
		scale: func(name, component string, count int) command {
			return b.yarnkit(cliPackage, "service", "scale", name, fmt.Sprint(component, "=", count))
		},
		ready: func(name string, containers []yarn.ContainerID) (bool, error) {
			s, err := service.Attach(b.ctx, rm, name, service.Options{})
			if err != nil {
				return false, err
			}
			status, err := s.Status(b.ctx)
			ready := 0
			for _, component := range status.Components {
				for _, instance := range component.Instances {
					if instance.State == service.StateReady && slices.Contains(containers, instance.Container) {
						ready++
					}
				}
			}
			return ready == len(containers), err
		},
	}
}
