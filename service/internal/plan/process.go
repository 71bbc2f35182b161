package plan

import "time"

// A Process is what a supervisor runs in its container. Its texts still hold their placeholders.
type Process struct {
	Command string            `json:"command"`
	Env     map[string]string `json:"env,omitempty"`
	// Placeholders has the values that are the same for the whole service, such as SERVICE_NAME.
	Placeholders map[string]string `json:"placeholders,omitempty"`
	Configs      []Config          `json:"configs,omitempty"`
	// Ports are the names of the free ports to pick.
	Ports []string `json:"ports,omitempty"`
	// With no Readiness, a process is ready once it has outlived its first moment. With no Liveness, it
	// is never taken to hang.
	Readiness *Check `json:"readiness,omitempty"`
	Liveness  *Check `json:"liveness,omitempty"`
}

// A Config is a file that the supervisor writes into the folder conf.
type Config struct {
	Name   string       `json:"name"`
	Format ConfigFormat `json:"format"`
	// Source is the name of one of the container's files, or empty.
	Source     string            `json:"source,omitempty"`
	Properties map[string]string `json:"properties,omitempty"`
}

// A ConfigFormat says how a Config is written.
type ConfigFormat string

// The formats. Only SiteXML and Template can have a Source.
const (
	SiteXML    ConfigFormat = "HADOOP_XML"
	Properties ConfigFormat = "PROPERTIES"
	JSON       ConfigFormat = "JSON"
	YAML       ConfigFormat = "YAML"
	Template   ConfigFormat = "TEMPLATE"
)

// A Check is an HTTP request if it has a Path or a URL, and otherwise a connection.
type Check struct {
	// Port is one of the names in Process.Ports, or a number. It is empty if there is a URL.
	Port string `json:"port,omitempty"`
	Path string `json:"path,omitempty"`
	// URL may hold ${THIS_HOST}.
	URL       string `json:"url,omitempty"`
	MinStatus int    `json:"min_status,omitempty"`
	MaxStatus int    `json:"max_status,omitempty"`

	Timeout  time.Duration `json:"timeout"`
	Interval time.Duration `json:"interval"`
	// Failures is how many must fail in a row before a ready instance counts as unready, or as hung.
	Failures int `json:"failures"`
}

// An Assignment tells a supervisor which instance it is to run.
type Assignment struct {
	Identity Identity `json:"identity"`
	Process  Process  `json:"process"`
	// Peers has the placeholders for the instances that this one depends on, such as DB-0_HOST.
	Peers map[string]string `json:"peers,omitempty"`
	// StopGrace applies when the supervisor stops the process by itself.
	StopGrace time.Duration `json:"stop_grace,omitempty"`
	// Deadline is how long a process with a liveness check may take to get ready.
	Deadline time.Duration `json:"deadline"`
}

// An Identity says what a container runs. Its supervisor repeats it to each new ApplicationMaster,
// since YARN cannot tell.
type Identity struct {
	Component  string `json:"component"`
	Number     int    `json:"number"`
	Definition string `json:"definition"`
	// Change is the number of the service's latest change when the container was asked for, and Version
	// the service's version then.
	Change  int    `json:"change"`
	Version string `json:"version,omitempty"`
}
