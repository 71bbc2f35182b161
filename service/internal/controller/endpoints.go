package controller

import (
	"fmt"
	"net"
	"slices"
	"strconv"

	"github.com/yarnkit/yarnkit/internal/text"
)

// Endpoints returns the host:port of each ready instance of a component. An empty port is its first.
func (s *Snapshot) Endpoints(component, port string) ([]string, error) {
	var names []string
	// While an update renames a port or a component, the old instances still serve.
	if old := s.Wanted.Good.Component(component); old != nil {
		names = old.Process.Ports
	}
	spec, err := s.Wanted.Plan.Find(component)
	switch {
	case err == nil:
		names = slices.Concat(spec.Process.Ports, names)
	case s.Wanted.Good.Component(component) == nil:
		return nil, err
	}
	if port != "" {
		if !slices.Contains(names, port) {
			return nil, fmt.Errorf("the component %s has no port %q%s", component, port, text.DidYouMean(port, names))
		}
		names = []string{port}
	}
	endpoints := []string{}
	for _, in := range s.Component(component).Instances {
		if number := in.port(names, port == ""); in.Phase == Ready && number != 0 {
			endpoints = append(endpoints, net.JoinHostPort(in.Host, strconv.Itoa(number)))
		}
	}
	return endpoints, nil
}

// port returns the first of the named ports that the instance has. If orOnly is set, an instance with
// a single port gives that, whatever its name.
func (in *Instance) port(names []string, orOnly bool) int {
	for _, name := range names {
		if number, ok := in.Ports[name]; ok {
			return number
		}
	}
	if orOnly && len(in.Ports) == 1 {
		for _, number := range in.Ports {
			return number
		}
	}
	return 0
}

// Component returns the state of a component, which is zero if there is none.
func (s *Snapshot) Component(name string) Component {
	if i := slices.IndexFunc(s.Components, func(c Component) bool { return c.Name == name }); i >= 0 {
		return s.Components[i]
	}
	return Component{}
}
