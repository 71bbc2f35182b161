package service

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"time"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/service/internal/plan"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// sources is what making a plan needs from outside.
type sources interface {
	// locate finds a URL, or a path on fs.defaultFS. A relative path is under the user's home.
	locate(ctx context.Context, location string) (url string, info hadoopfs.FileInfo, err error)
	// upload copies a file into the service's folder. The URL holds the content's hash and keeps the base name.
	upload(ctx context.Context, localPath string) (url string, err error)
	// saved returns the definition of another service.
	saved(ctx context.Context, service string) (Spec, error)
}

// surroundings is the cluster for which a plan is made.
type surroundings struct {
	conf             *yarnconf.Config
	user, serviceURL string
	types            yarn.ResourceTypes
	sources          sources
}

var namePattern = regexp.MustCompile(`^[a-z][a-z0-9-]{0,62}$`)

func checkName(name string) error {
	if !namePattern.MatchString(name) {
		return fmt.Errorf("%q is not a valid name", name)
	}
	return nil
}

func (s Spec) check() error { return checkName(s.Name) }

// makePlan's warnings include s.Warnings.
func (s Spec) makePlan(_ context.Context, _ surroundings) (p plan.Service, warnings []string, err error) {
	if err := s.check(); err != nil {
		return p, nil, err
	}
	p = plan.Service{Name: s.Name, Version: s.Version}
	for _, c := range s.Components {
		p.Components = append(p.Components, plan.Component{
			Name: c.Name, Count: c.Count, Restart: plan.Always, StopGrace: c.StopGrace.or(10 * time.Second),
			Update:    plan.Update{MaxSurge: 1, Deadline: 5 * time.Minute},
			Container: plan.Container{Resource: yarn.Resource{MemoryMB: 1024, VCores: 1}},
			Process:   plan.Process{Command: c.Command, Env: c.Configuration.Env, Ports: c.Ports},
		})
	}
	p.Spec, err = json.Marshal(s)
	return p, s.Warnings, err
}
