package service

// A Resource is the size of an instance's container.
type Resource struct {
	// MemoryMB is 1024 by default.
	MemoryMB int64 `json:"memory,omitempty,string"`
	// VCores is 1 by default.
	VCores int64 `json:"cpus,omitempty"`
	// Additional has the cluster's other resource types, such as yarn.io/gpu.
	Additional map[string]Amount `json:"additional,omitempty"`
}

// An Amount is a quantity of one resource type.
type Amount struct {
	Value int64 `json:"value"`
	// Unit is one of YARN's, such as "Gi". Empty means the cluster's unit for the type.
	Unit string `json:"unit,omitempty"`
}

// An Artifact is the software that a component runs.
type Artifact struct {
	// ID is an archive's location, an image, or a service's name.
	ID string `json:"id"`
	// Type is [ArtifactDocker] by default, as in Hadoop.
	Type ArtifactType `json:"type,omitempty"`
}

// An ArtifactType says what an artifact's ID refers to.
type ArtifactType string

// The types of artifact.
const (
	ArtifactTarball ArtifactType = "TARBALL" // an archive, unpacked as lib/
	ArtifactDocker  ArtifactType = "DOCKER"  // an image to run the command in
	ArtifactService ArtifactType = "SERVICE" // a saved service, whose components replace this one
)

// A Configuration is what an instance finds around it.
type Configuration struct {
	// Properties holds settings for yarnkit, such as docker.network. The command does not see them.
	Properties map[string]string `json:"properties,omitempty"`
	// Env holds environment variables. The shell expands their values.
	Env   map[string]string `json:"env,omitempty"`
	Files []File            `json:"files,omitempty"`
}

// A File is put into each instance's working directory.
type File struct {
	Type FileType `json:"type"`
	// Name has no folder in it, and Type says where the file lands. Only a static file or an archive in
	// a Docker container may have an absolute path, where it is then mounted.
	Name string `json:"dest_file"`
	// Source is a local path if it starts with ./ or ../, and the file is then uploaded. Anything else
	// is a URL or a path in the cluster's file system, where a relative one is under the user's home.
	Source string `json:"src_file,omitempty"`
	// Properties is the content of a generated file.
	Properties map[string]string `json:"properties,omitempty"`
	// Visibility says who shares the node's copy of Source. The default is the application.
	Visibility Visibility `json:"visibility,omitempty"`
}

// A Visibility says which containers on a node share one copy of a file.
type Visibility string

// The visibilities.
const (
	VisibilityApplication Visibility = "APPLICATION" // those of this service
	VisibilityPrivate     Visibility = "PRIVATE"     // those of this user
	VisibilityPublic      Visibility = "PUBLIC"      // all; everyone must be able to read the source
)

// A FileType says how a File is made. All but the first two land in conf/, with placeholders filled.
type FileType string

// The types of file.
const (
	FileStatic     FileType = "STATIC"     // Source as it is
	FileArchive    FileType = "ARCHIVE"    // Source, unpacked into a folder
	FileTemplate   FileType = "TEMPLATE"   // Source, or else the property "content"
	FileHadoopXML  FileType = "HADOOP_XML" // Properties in Hadoop's site format, laid over Source if there is one
	FileXML        FileType = "XML"        // Properties in Hadoop's site format
	FileProperties FileType = "PROPERTIES" // Properties in Java's format
	FileJSON       FileType = "JSON"       // Properties as a flat object
	FileYAML       FileType = "YAML"       // Properties as a flat map
)

// A Placement says where a component's instances may run.
type Placement struct {
	// Constraints must all hold.
	Constraints []Constraint `json:"constraints,omitempty"`
}

// A Constraint places instances in relation to other instances, node attributes or a partition.
// Unless it has only Partitions, the ResourceManager needs a placement constraint handler.
type Constraint struct {
	// Name is a label for people.
	Name string         `json:"name,omitempty"`
	Type ConstraintType `json:"type,omitempty"`
	// Scope is [ScopeNode] by default.
	Scope Scope `json:"scope,omitempty"`
	// Tags names components of this service.
	Tags []string `json:"target_tags,omitempty"`
	// Attributes maps node attributes to values. The node must have one of them, or with
	// [AntiAffinity] and no Tags, none.
	Attributes map[string][]string `json:"node_attributes,omitempty"`
	// Partitions holds the one partition (node label) to run in.
	Partitions []string `json:"node_partitions,omitempty"`
	// Min and Max are for [Cardinality]. They count the instances of Tags that are there already.
	// A Max of zero is no limit.
	Min int `json:"min_cardinality,omitempty"`
	Max int `json:"max_cardinality,omitempty"`
}

// A ConstraintType says whether a constraint attracts or repels.
type ConstraintType string

// The types of constraint.
const (
	Affinity     ConstraintType = "AFFINITY"
	AntiAffinity ConstraintType = "ANTI_AFFINITY"
	Cardinality  ConstraintType = "AFFINITY_WITH_CARDINALITY"
)

// A Scope is the set of nodes over which a constraint counts instances.
type Scope string

// The scopes.
const (
	ScopeNode Scope = "node"
	ScopeRack Scope = "rack"
)
