package yarn

import "time"

// Launch says what a container runs. Exactly one of Args and Script is set. Standard output and
// standard error go to the files stdout and stderr in the container's log folder.
//
// All text must be UTF-8 without NUL. After quoting, the command and each environment variable
// may have 120 KiB, a little under what Linux allows one argument. Together they may have almost 2 MiB.
type Launch struct {
	// Args is the program and its arguments. They arrive literally, whatever they hold.
	Args []string
	// Script is a line of bash. YARN's portable markers work in it: <LOG_DIR> is the log folder,
	// <CPS> a colon, and {{NAME}} is ${NAME}.
	Script string

	// Env holds environment variables whose values arrive literally.
	Env map[string]string
	// ExpandEnv holds variables whose values are expanded on the node, as between double quotes
	// in bash and with the markers of Script: "$PWD/lib:$LD_LIBRARY_PATH".
	ExpandEnv map[string]string

	// Files are fetched by the NodeManager and linked into the working directory.
	Files []LocalFile

	// Retry has the NodeManager rerun a failed process in the same container.
	Retry RetryPolicy
	// Access says who, besides the owner, may see the container's logs.
	Access Access
	// ServiceData goes to the NodeManager's auxiliary services, by service name.
	ServiceData map[string][]byte
}

// LocalFile is a file on a shared file system that a NodeManager fetches for a container.
type LocalFile struct {
	// Name is the relative path of the link in the working directory.
	Name string
	// URL is the source, written as Hadoop writes paths: hdfs://ns1/my files/a.txt. Nothing in it
	// is percent-encoded.
	URL string
	// ModTime must be the source's modification time, to the millisecond, or the fetch fails.
	ModTime time.Time
	// Size only guides the node's choice of a disk.
	Size int64
	// Unpack extracts a source that ends in .zip, .jar, .tar, .tar.gz or .tgz into a folder.
	Unpack bool
	// Visibility says how widely the node shares its copy.
	Visibility Visibility
}

// Visibility says which containers on a node share one fetched copy of a file.
type Visibility int

const (
	// VisibilityApplication shares it within the application, and removes it afterwards.
	VisibilityApplication Visibility = iota
	// VisibilityPrivate caches it for all applications of the user.
	VisibilityPrivate
	// VisibilityPublic caches it for everyone. The source must be readable by everyone.
	VisibilityPublic
)

// RetryPolicy says when a NodeManager reruns a failed process. Only the last run is reported to the
// ApplicationMaster. The zero value never reruns.
type RetryPolicy struct {
	// MaxRetries is the number of reruns, or -1 for no limit.
	MaxRetries int
	// ExitCodes are the codes that cause a rerun. Empty means every failure.
	ExitCodes []int
	// Interval is the pause before a rerun. NodeManagers have a minimum, 1 s by default.
	Interval time.Duration
	// Window makes failures older than this stop counting. Zero counts them for ever.
	Window time.Duration
}

// Access lets users other than the owner and the administrators view or change an application. It
// has an effect only where yarn.acl.enable is set.
type Access struct {
	View, Modify ACL
}

// ACL lists users and groups. The user "*" is everyone.
type ACL struct {
	Users, Groups []string
}
