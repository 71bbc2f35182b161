package service

// A Spec defines a service. It is a Yarnfile as a Go value: [Load] reads one, and its JSON is one.
// Only Name, and each component's Name, Count and Command, are needed.
// docs/yarnfile.md is the reference.
type Spec struct {
	// Name is a lower-case letter followed by such letters, digits and hyphens.
	Name string `json:"name"`
	// Version is a label for people. Changing it restarts nothing.
	Version     string      `json:"version,omitempty"`
	Description string      `json:"description,omitempty"`
	Components  []Component `json:"components"`

	// Artifact and Resource apply to each component that has none of its own.
	Artifact Artifact `json:"artifact,omitzero"`
	Resource Resource `json:"resource,omitzero"`
	// Configuration is merged into each component's, key by key. The component's values win.
	Configuration Configuration `json:"configuration,omitzero"`

	Queue string `json:"queue,omitempty"`
	// Lifetime is how long after its start YARN kills the service. The default is the queue's.
	Lifetime Duration `json:"lifetime,omitempty"`
	// Kerberos lets the service outlive its tokens.
	Kerberos Kerberos `json:"kerberos_principal,omitzero"`
	// Links maps labels to URLs, which the status shows.
	Links map[string]string `json:"quicklinks,omitempty"`
	// Dependencies names other services, which must be stable before this one starts its instances.
	Dependencies []string `json:"dependencies,omitempty"`

	// Dir is the folder in which sources that start with ./ or ../ are found. [Load] sets it to the
	// Yarnfile's folder. Empty means the working directory.
	Dir string `json:"-"`
	// Warnings names the fields that [Load] or [Parse] accepted but that have no effect. Starting or
	// updating the service logs them.
	Warnings []string `json:"-"`
}

// A Component is a number of instances of one command. They are called NAME-0, NAME-1 and so on.
type Component struct {
	// Name has the same form as a service's.
	Name  string `json:"name"`
	Count int    `json:"number_of_containers"`
	// Command is a shell command. Placeholders such as ${COMPONENT_ID} are replaced in it first.
	Command       string        `json:"launch_command,omitempty"`
	Artifact      Artifact      `json:"artifact,omitzero"`
	Resource      Resource      `json:"resource,omitzero"`
	Configuration Configuration `json:"configuration,omitzero"`
	// Dependencies names components whose instances must all be ready before this one's start.
	Dependencies []string `json:"dependencies,omitempty"`
	// Restart says which endings of an instance lead to a new one. The default is [RestartAlways].
	Restart   RestartPolicy `json:"restart_policy,omitempty"`
	Placement Placement     `json:"placement_policy,omitzero"`

	// Ports names the free ports that each instance gets: "http" is given as $PORT_HTTP.
	Ports []string `json:"ports,omitempty"`
	// Readiness says when an instance is among the endpoints. The default is Liveness if that is set,
	// and otherwise a connection to the first of Ports.
	Readiness Check `json:"readiness_check,omitzero"`
	// Liveness says when an instance hangs, and must be replaced. The default is no check.
	Liveness Check `json:"liveness_check,omitzero"`
	// Drain is the time from an instance leaving the endpoints until its SIGTERM. The default is 2
	// seconds for a component with a port, and otherwise none.
	Drain Duration `json:"drain,omitempty"`
	// StopGrace is the time from SIGTERM until SIGKILL. The default is 10 seconds.
	StopGrace Duration     `json:"stop_grace,omitempty"`
	Update    UpdatePolicy `json:"update,omitzero"`

	// Decommissioned names instances, such as "web-1", whose numbers are skipped.
	Decommissioned []string `json:"decommissioned_instances,omitempty"`
	// Privileged asks for a privileged Docker container.
	Privileged bool `json:"run_privileged_container,omitempty"`
	// Links names those of the service's links that belong to this component.
	Links []string `json:"quicklinks,omitempty"`
}

// A RestartPolicy says which endings of an instance lead to a new one.
type RestartPolicy string

// The restart policies.
const (
	RestartAlways    RestartPolicy = "ALWAYS"
	RestartOnFailure RestartPolicy = "ON_FAILURE"
	RestartNever     RestartPolicy = "NEVER"
)

// An UpdatePolicy says how a component's instances are replaced when its definition changes.
//
// If MaxSurge and MaxUnavailable are both zero, one new instance at a time starts beside the old
// ones. The exception is a component that is checked on a fixed port: two copies of it cannot share
// a host, so one old instance at a time stops first.
type UpdatePolicy struct {
	// MaxSurge is how many instances may run beyond the component's count.
	MaxSurge int `json:"max_surge,omitempty"`
	// MaxUnavailable is how many fewer than the count may be ready.
	MaxUnavailable int `json:"max_unavailable,omitempty"`
	// MinReady is how long a new instance must stay ready to replace an old one. The default is 3 seconds.
	MinReady Duration `json:"min_ready,omitempty"`
	// Deadline is how long a new instance may take to get ready before the update is rolled back. The
	// default is 5 minutes.
	Deadline Duration `json:"deadline,omitempty"`
}

// A Check tests an instance from its own node.
type Check struct {
	// Type may be left out: it is [CheckHTTP] if there is a Path or a URL, and otherwise [CheckPort].
	Type CheckType `json:"type,omitempty"`
	// Port is one of the component's Ports, by default the first, or a number.
	Port string `json:"port,omitempty"`
	// Path is what [CheckHTTP] asks for. The default is "/".
	Path string `json:"path,omitempty"`

	// Timeout limits one try. The default is 1 second for readiness, and 5 for liveness.
	Timeout Duration `json:"timeout,omitempty"`
	// Interval is the time between tries. The default is 2 seconds for readiness, and 5 for liveness.
	Interval Duration `json:"interval,omitempty"`
	// Failures is how many tries must fail in a row. The default is 2 for readiness, and 3 for liveness.
	Failures int `json:"failures,omitempty"`

	// Properties is Hadoop's form: url, port, timeout (in milliseconds), min.success and max.success.
	Properties map[string]string `json:"properties,omitempty"`
}

// A CheckType says how an instance is tested.
type CheckType string

// The types of check.
const (
	CheckDefault CheckType = "DEFAULT" // the same as setting no check
	CheckHTTP    CheckType = "HTTP"    // a GET request must give a status from 200 to 299
	CheckPort    CheckType = "PORT"    // a TCP connection must be accepted
)

// Kerberos is the identity with which the ApplicationMaster gets new tokens.
type Kerberos struct {
	// Principal may hold _HOST, which stands for the ApplicationMaster's host.
	Principal string `json:"principal_name,omitempty"`
	// Keytab is a file: URL for a file that every node has, a local path that starts with ./ or ../, or
	// a location in the cluster's file system.
	Keytab string `json:"keytab,omitempty"`
}
