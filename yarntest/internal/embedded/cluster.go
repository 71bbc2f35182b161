package embedded

import (
	"crypto/rand"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest/internal/embedded/scheduler"
)

// A Cluster is a running set of daemons. Its methods are safe for concurrent use.
type Cluster struct {
	// These do not change after Start.
	config    Config
	types     typeTable
	secret    string // signs the tokens
	managers  []manager
	nodes     []*node
	nodesByID map[yarn.NodeID]*node
	endpoints map[string]*endpoint

	work sync.WaitGroup

	mu        sync.Mutex
	closed    bool
	timers    map[*timer]struct{}
	faults    []*Fault
	observers []func(proto.Message)
	keys      keyring

	// The ResourceManager's books.
	up        bool
	active    int   // index of the manager that is active, or will be next
	epoch     int32 // restarts and failovers so far
	started   int64 // when this ResourceManager started, in Unix milliseconds
	lastApp   int32
	apps      map[yarn.ApplicationID]*application
	live      []*application // those that can hold containers, oldest first
	scheduler *scheduler.Scheduler
	maximum   scheduler.Amounts
	stale     bool // something has changed since the scheduler last ran
	holds     int  // while above zero, nothing is granted

	// The nodes' books.
	launches map[yarn.ContainerID]*launch
	history  []yarn.ContainerID // a ring of the launches that are over and done with
	oldest   int                // where the ring starts
}

// Start starts the daemons.
func Start(config Config) (*Cluster, error) {
	c := &Cluster{
		config:    config,
		types:     newTypeTable(config.Types),
		secret:    rand.Text(),
		nodesByID: map[yarn.NodeID]*node{},
		endpoints: map[string]*endpoint{},
		timers:    map[*timer]struct{}{},
		apps:      map[yarn.ApplicationID]*application{},
		launches:  map[yarn.ContainerID]*launch{},
	}
	var nonExclusive []string
	for name, exclusive := range config.Partitions {
		if !exclusive {
			nonExclusive = append(nonExclusive, name)
		}
	}
	c.scheduler = scheduler.New(len(c.types), config.Dominant, nonExclusive)

	c.mu.Lock()
	err := c.boot()
	c.mu.Unlock()
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Cluster) boot() error {
	if err := c.addManagers(); err != nil {
		return err
	}
	for i, config := range c.config.Nodes {
		if err := c.addNode(i, config); err != nil {
			return err
		}
	}
	c.updateMaximum()
	c.startManager(0)
	return nil
}

// Close kills every container and stops the daemons. It returns once they are gone.
func (c *Cluster) Close() {
	c.mu.Lock()
	c.closed = true
	for t := range c.timers {
		c.cancel(t)
	}
	for _, e := range c.endpoints {
		c.shut(e)
		if e.listener != nil {
			_ = e.listener.Close()
		}
	}
	for _, l := range c.launches {
		l.kill(exitKilledByManager, killedByManager)
	}
	c.mu.Unlock()
	c.work.Wait()
}

// lock takes the mutex and brings the scheduler's decisions up to date.
func (c *Cluster) lock() {
	c.mu.Lock()
	c.schedule()
}

// unlock releases the mutex. The scheduler runs when somebody next looks, which
// spares a large cluster a pass for each container that ends. Only an
// ApplicationMaster that waits to be launched cannot be left until then.
func (c *Cluster) unlock() {
	for _, app := range c.live {
		if app.current().awaitsMaster() {
			c.schedule()
			break
		}
	}
	c.mu.Unlock()
}

type timer struct{ clock *time.Timer }

// after runs f under the mutex once d has passed, unless it is cancelled first.
func (c *Cluster) after(d time.Duration, f func()) *timer {
	if c.closed {
		return nil
	}
	t := &timer{}
	c.timers[t] = struct{}{}
	t.clock = time.AfterFunc(d, func() {
		c.lock()
		defer c.unlock()
		if _, wanted := c.timers[t]; wanted {
			delete(c.timers, t)
			f()
		}
	})
	return t
}

// nowOrAfter is like after, but does not put off what is due at once.
func (c *Cluster) nowOrAfter(d time.Duration, f func()) *timer {
	if d <= 0 {
		f()
		return nil
	}
	return c.after(d, f)
}

func (c *Cluster) cancel(t *timer) {
	if t != nil {
		t.clock.Stop()
		delete(c.timers, t)
	}
}

// millis gives a time as the wire has it, where zero means never.
func millis(t time.Time) *int64 {
	if t.IsZero() {
		return new(int64(0))
	}
	return new(t.UnixMilli())
}
