//go:build hadoop

package hadoop

// Settings are Hadoop settings. Each goes to the file where Hadoop looks for
// it: capacity-scheduler.xml, resource-types.xml, or a site file.
//
// Values may use ${test.cluster.dir}, which is [Cluster.Dir], and
// ${test.conf.dir}, the folder that holds the reader's own configuration.
type Settings map[string]string

// Options describe a cluster.
type Options struct {
	// Name tells this kind of cluster from others.
	Name string
	// Version is the release. The default is [Version].
	Version string
	// Nodes has an entry for each NodeManager.
	Nodes []Node
	// HDFS adds a NameNode and a DataNode, and makes them the default file system.
	HDFS bool
	// DataNodes, with HDFS, has an entry for each DataNode. The default is one. Their default
	// Host is [Cluster.Host], since a NameNode gives out the address that a DataNode calls it from.
	DataNodes []Node
	// NameNodeHA, with HDFS, runs the NameNodes nn1 and nn2 as [NameService]. The first starts
	// active, and only [Cluster.ActivateNameNode] changes that.
	NameNodeHA bool
	// NoYARN leaves out the ResourceManager, for tests of storage alone.
	NoYARN bool
	// HA runs two ResourceManagers and a ZooKeeper server.
	HA bool
	// ZooKeeper runs a ZooKeeper server beside a single ResourceManager.
	ZooKeeper bool
	// Hosts gives each node a network namespace, a name and a hosts file of its own:
	// node1.yarnkit.test, and so on. The other daemons stay with the test, on
	// master.yarnkit.test. All see the same files. It needs [Isolate].
	Hosts bool
	// Federation, with Hosts, gives each node a ResourceManager of its own, and runs a
	// Router and a ZooKeeper server. Version must be [ShellVersion].
	Federation bool
	// Settings go to every daemon and to clients.
	Settings Settings
	// ResourceManager holds what only the ResourceManagers get.
	ResourceManager Extras
	// Prepare runs once every address and folder is chosen and before any file
	// is written. It may edit [Cluster.Settings] and each daemon's [Extras], and
	// start further servers with [Cluster.Spawn].
	Prepare func(*Cluster) error
	// Setup runs once the daemons are up.
	Setup func(*Cluster) error
}

// Node describes a NodeManager. Unless its settings say otherwise it offers
// 8192 MB and 8 vcores.
type Node struct {
	// Host is a loopback address, or "localhost". The default is 127.0.0.2 for
	// the first node, 127.0.0.3 for the second, and so on. [Options.Hosts]
	// overrides it.
	Host string
	// LoopbackName makes the node's own hosts file give 127.0.1.1 for its name, as
	// Debian's does. It needs [Options.Hosts].
	LoopbackName bool
	// Rack is the name that the ResourceManager resolves Host to, such as "/east".
	Rack string
	Extras
}

// Extras is what one daemon has beyond what all share.
type Extras struct {
	// Settings beat the cluster's.
	Settings Settings
	// Files maps names in the configuration folder to contents. They are executable.
	Files map[string]string
	// Sources are Java files whose classes go first on the classpath.
	Sources []string
	// Jars are the paths of further jars for the classpath. See [Jar].
	Jars []string
	// Flags are JVM flags.
	Flags []string
	// Env holds environment variables, as KEY=value.
	Env []string
}

// Basic describes the plainest useful cluster: HDFS, and two nodes on the
// racks /east and /west.
func Basic() Options {
	return Options{Name: "basic", HDFS: true, Nodes: []Node{{Rack: "/east"}, {Rack: "/west"}}}
}
