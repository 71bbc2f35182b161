// Package plan is a service's definition once it has been checked: defaults are filled in, inherited
// settings are merged, and files have URLs. The client makes a plan, the ApplicationMaster follows it,
// and package store keeps it, so the JSON names here are part of a stored format.
package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/yarn"
)

// MaxInstances is the most instances that a service may have in all.
const MaxInstances = 10_000

// A Service is what should run.
type Service struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
	// Spec is the JSON of the public Spec that this was made from. Its counts go out of date.
	Spec json.RawMessage `json:"spec"`
	// Needs names services that must be stable before this one starts its instances.
	Needs []string `json:"needs,omitempty"`
	// Links are the Yarnfile's quicklinks, with their placeholders filled.
	Links       map[string]string `json:"links,omitempty"`
	Application Application       `json:"application"`
	Components  []Component       `json:"components"`
}

// An Application holds what is fixed when the service is started. Zero values are the defaults.
type Application struct {
	Queue          string        `json:"queue,omitempty"`
	Lifetime       time.Duration `json:"lifetime,omitempty"`
	MasterMemoryMB int64         `json:"master_memory_mb,omitempty"`
	MaxAttempts    int           `json:"max_attempts,omitempty"`
	AttemptWindow  time.Duration `json:"attempt_window,omitempty"`
	// Principal may hold _HOST.
	Principal string `json:"principal,omitempty"`
	// At most one of these is set. NodeKeytab is a path on every node, LocalKeytab an absolute path on
	// the machine that starts the service, and ClusterKeytab a URL.
	NodeKeytab    string `json:"node_keytab,omitempty"`
	LocalKeytab   string `json:"local_keytab,omitempty"`
	ClusterKeytab string `json:"cluster_keytab,omitempty"`
}

// A Component is a number of like instances.
type Component struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
	// Skip lists the numbers that no instance gets.
	Skip []int `json:"skip,omitempty"`
	// DependsOn names components. The plan lists those before this one.
	DependsOn []string      `json:"depends_on,omitempty"`
	Restart   RestartPolicy `json:"restart"`
	// EndsService makes the service end when this component has.
	EndsService bool   `json:"ends_service,omitempty"`
	Update      Update `json:"update"`
	// Drain is the time between an instance leaving the endpoints and its SIGTERM, and StopGrace that
	// between SIGTERM and SIGKILL.
	Drain     time.Duration `json:"drain,omitempty"`
	StopGrace time.Duration `json:"stop_grace,omitempty"`

	// A change in either of these replaces the instances.
	Container Container `json:"container"`
	Process   Process   `json:"process"`

	// RestartAt is the number of the latest change that restarts all instances, and RestartOneAt has
	// the same for single ones. Package store sets them.
	RestartAt    int         `json:"restart_at,omitempty"`
	RestartOneAt map[int]int `json:"restart_one_at,omitempty"`
}

// Definition is equal for two components if an instance of one will do for the other.
func (c *Component) Definition() string {
	hash := sha256.New()
	encoder := json.NewEncoder(hash)
	_, _ = encoder.Encode(c.Container), encoder.Encode(c.Process) // Plain data always encodes.
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

// Numbers returns the numbers of the wanted instances, in order.
func (c *Component) Numbers() []int {
	numbers := make([]int, 0, c.Count)
	for n := 0; len(numbers) < c.Count; n++ {
		if !slices.Contains(c.Skip, n) {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

// Component returns the component of that name, or nil. A nil Service has none.
func (s *Service) Component(name string) *Component {
	for i := 0; s != nil && i < len(s.Components); i++ {
		if s.Components[i].Name == name {
			return &s.Components[i]
		}
	}
	return nil
}

// A RestartPolicy says which endings of an instance are final.
type RestartPolicy string

// The policies.
const (
	Always    RestartPolicy = "ALWAYS"
	OnFailure RestartPolicy = "ON_FAILURE"
	Never     RestartPolicy = "NEVER"
)

// Update says how instances are replaced. MaxSurge and MaxUnavailable are never both zero.
type Update struct {
	MaxSurge       int `json:"max_surge,omitempty"`
	MaxUnavailable int `json:"max_unavailable,omitempty"`
	// MinReady is how long a new instance must stay ready before it counts as a replacement.
	MinReady time.Duration `json:"min_ready,omitempty"`
	// Deadline is how long an instance may take from its first request until it is ready. It is never zero.
	Deadline time.Duration `json:"deadline"`
}

// A Container is what YARN is asked for.
type Container struct {
	Resource  yarn.Resource  `json:"resource"`
	Partition yarn.Partition `json:"partition,omitempty"`
	// Tags is set only where some component's constraint refers to this one.
	Tags []string `json:"tags,omitempty"`
	// Constraints must all hold.
	Constraints []Constraint `json:"constraints,omitempty"`
	// Env is what the NodeManager itself reads, such as the Docker image. The values are literal.
	Env   map[string]string `json:"env,omitempty"`
	Files []File            `json:"files,omitempty"`
}

// A File is fetched by the NodeManager.
type File struct {
	Name       string          `json:"name"`
	URL        string          `json:"url"`
	Unpack     bool            `json:"unpack,omitempty"`
	Visibility yarn.Visibility `json:"visibility,omitempty"`
	// Stamp differs if the content does, so that an update notices a file that was replaced.
	Stamp string `json:"stamp"`
}
