package appmaster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/appmaster/internal/statuspage"
	"github.com/yarnkit/yarnkit/internal/wire/launch"
	"github.com/yarnkit/yarnkit/internal/wire/phrase"
	"github.com/yarnkit/yarnkit/internal/workerlink"
	"github.com/yarnkit/yarnkit/internal/workerlink/pb"
	"github.com/yarnkit/yarnkit/yarn"
)

const (
	defaultTries        = 4
	defaultStartTimeout = 10 * time.Minute
)

// A group is a pool or a gang. Its methods are called with Master.mu held.
type group interface {
	groupName() string
	granted(amrmclient.Allocation)
	rejected(error)
	// adopt offers it a survivor that has said hello. It returns the container's new tenant, or nil
	// to dismiss it, or errTooEarly.
	adopt(yarn.Container) (tenant, error)
	tick(now time.Time)
	summary() statuspage.Group
}

// A tenant is the use of one container: a pool's worker, a gang's member, or a survivor.
// Its methods are called with Master.mu held.
type tenant interface {
	// attached offers a new stream. Unless that is refused, its reports follow, and then detached.
	attached(*link, *pb.Hello) error
	reported(*link, *pb.Report)
	detached(*link)
	// ended is the last call.
	ended(yarn.ContainerStatus)
	tick(now time.Time)
	// startingSince is when it was launched if it has yet to report in, and otherwise zero.
	startingSince() time.Time
	describe() (yarn.Container, statuspage.Worker)
}

func (m *Master) onAllocated(_ context.Context, allocations []amrmclient.Allocation) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, a := range allocations {
		m.hosts.saw(a.Container.Node)
		a.Value.(group).granted(a)
	}
}

func (m *Master) onRejected(_ context.Context, r amrmclient.Rejection) {
	m.mu.Lock()
	defer m.mu.Unlock()
	r.Value.(group).rejected(r.Err)
}

func (m *Master) onCompleted(_ context.Context, completions []amrmclient.Completion) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, c := range completions {
		// Neither the launch nor the node is at fault if a restart has voided the grant.
		if c.Status.Cause == yarn.ExitStartFailed && phrase.EarlierManagersGrant.In(c.Status.Diagnostics) {
			c.Status.Cause = yarn.ExitAborted
		}
		if t := m.tenants[c.Container.ID]; t != nil {
			delete(m.tenants, c.Container.ID)
			t.ended(c.Status)
		}
	}
}

// enrol adds a group. A gang may take the place of a failed one with the same name.
func (m *Master) enrol(g group) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.life.Err() != nil {
		return context.Cause(m.life)
	}
	old := m.group(g.groupName())
	if old == nil {
		m.groups = append(m.groups, g)
		return nil
	}
	earlier, wasGang := old.(*gang)
	later, isGang := g.(*gang)
	if !wasGang || !isGang || !earlier.failed {
		return fmt.Errorf("the name %q is taken: give each pool and gang a Name of its own", g.groupName())
	}
	later.record, m.groups[slices.Index(m.groups, old)] = earlier.record, g
	return nil
}

func (m *Master) group(name string) group {
	if i := slices.IndexFunc(m.groups, func(g group) bool { return g.groupName() == name }); i >= 0 {
		return m.groups[i]
	}
	return nil
}

// validName matches the names of groups, which are also used as file names.
var validName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)

// prepare completes a group's launch, and checks it and the name before either is used.
func (m *Master) prepare(name string, l yarn.Launch) (yarn.Launch, error) {
	if !validName.MatchString(name) {
		return l, fmt.Errorf("the name %.80q is not up to 64 letters, digits, dots, hyphens and underscores that start with a letter or digit", name)
	}
	if len(l.Args) == 0 && l.Script == "" {
		l.Args = m.Self("-worker").Args
	}
	if len(l.Args) > 0 && l.Args[0] == "" {
		return l, errors.New("no program was staged for workers: submit with Master.Executable, or say in Launch what to run")
	}
	if l.Files == nil {
		l.Files = m.options.Container.Files
	}
	l = withEnv(l, map[string]string{workerlink.EnvGroup: name, workerlink.EnvAddress: m.address, workerlink.EnvAddressFile: m.state.addressLocation()})
	_, err := launch.Context(l, nil)
	return l, err
}

// withEnv returns l with more variables, and leaves the caller's map as it is.
func withEnv(l yarn.Launch, env map[string]string) yarn.Launch {
	merged := make(map[string]string, len(l.Env)+len(env))
	maps.Copy(merged, l.Env)
	maps.Copy(merged, env)
	l.Env = merged
	return l
}
