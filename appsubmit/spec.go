package appsubmit

import (
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/yarn"
)

// Spec describes an application. Only Master is required.
type Spec struct {
	// Name defaults to the name of the executable.
	Name string
	// Key makes submission safe to repeat. If the user has a live application with this key, Submit
	// returns that one and starts none. If several submissions race, the application with the lowest id
	// stays. The others are killed, usually before they run, and their Apps then refer to the one that
	// stayed. The key takes up one of the application's tags.
	Key string
	// Master is the ApplicationMaster.
	Master Master
	// Unmanaged says that the caller runs the ApplicationMaster itself, outside
	// the cluster, with [App.MasterCredentials]. Of Master, only Executable may
	// then be set, to stage it for workers.
	Unmanaged bool
	// Files appear in the ApplicationMaster's working directory, and it can
	// pass them on to workers.
	Files []File

	// These fields go into the application submission context as they are;
	// [yarn.SubmissionContext] describes them.
	Type                 string
	Tags                 []string
	Queue                string
	Priority             int32
	Partition            yarn.Partition
	Reservation          yarn.ReservationID
	MaxAttempts          int
	AttemptWindow        time.Duration
	KeepContainers       bool
	Lifetime             time.Duration
	Logs                 yarn.LogAggregation
	SchedulingProperties map[string]string

	// Access says who else may view or change the application.
	Access yarn.Access

	// StagingDir is the folder in which the application gets a private folder
	// of its own: a URL, or an absolute path on fs.defaultFS. The default is
	// the setting yarnkit.staging-dir, or else .yarnkit-staging in the user's
	// home folder on fs.defaultFS.
	StagingDir string
	// FileSystem, if set, is staged on in place of the built-in ones, and
	// StagingDir is a path on it. The caller closes it, after the App's last use.
	// Unlike a scheme given to [hadoopfs.Register], it is not known in containers.
	FileSystem hadoopfs.FS
	// BoundedCache puts the Cached files in a cache of their own, which does not grow for ever. When
	// it has more than 32 files, Submit keeps the 16 newest and those that an application still uses.
	// It suits a program that is often rebuilt.
	BoundedCache bool
	// OnUpload is called with the progress of all uploads together: at the start, about ten times a
	// second, and at the end. Calls come one at a time, from any goroutine, and never after Submit has
	// returned. Only the first and the last call hold up the submission.
	OnUpload func(Upload)

	// Keytab lets the ApplicationMaster log in to Kerberos, and so outlive the
	// tokens from submission. Workers are not given it.
	Keytab Keytab
	// TokensFor lists the URLs of further file systems that containers use. On
	// a cluster with Kerberos, Submit fetches a delegation token for each, as it
	// does for those that hold staging and Files, and fails if it cannot. It also
	// tries fs.defaultFS, the log folder and the ResourceManager, but there a
	// failure is only a warning.
	TokensFor []string
	// KeepTokens stops the ResourceManager from cancelling the application's
	// tokens when it ends. It is implied if the client's credentials already
	// hold tokens, since whoever supplied those may still need them.
	KeepTokens bool
}

// Self is the [Master.Executable] that stands for the running program.
const Self = "<self>"

// Master says how to run the ApplicationMaster.
type Master struct {
	// Executable is the program to stage and run: [Self], a local path, or the
	// URL of a file that the nodes can read. If it is empty, nothing is staged
	// for it and Args starts with a program on the node or among the Files.
	Executable string
	// Cached is [File.Cached] for the executable.
	Cached bool
	// Stripped uploads only the part of a local Linux executable that is loaded to run it, which for a
	// Go program is a third less. Stack traces and Go's profiles stay as they are, but a debugger finds
	// no symbols. Any other file, or an executable with data appended, is uploaded whole.
	Stripped bool
	// Args are the program's arguments. They arrive literally.
	Args []string
	// Script is a line of bash to run instead of Args, as in [yarn.Launch].
	Script string
	// Env holds variables that arrive literally, and ExpandEnv those that are
	// expanded on the node, as in [yarn.Launch].
	Env, ExpandEnv map[string]string

	// Resource is the size of the container. Memory defaults to 1024 MB, because a node that limits
	// virtual memory kills a Go program in a much smaller one.
	Resource yarn.Resource
	// Profile names one of the cluster's resource profiles. The amounts in
	// Resource that are not zero override it.
	Profile string
	// Partition overrides the application's partition for this container.
	Partition yarn.Partition
}

// File is a file that containers find in their working directory.
type File struct {
	// Path is a local file, which is uploaded, or a URL such as
	// hdfs:///data/model.bin, which is used in place and must not change while
	// the application runs. As in Hadoop, a URL is not percent-encoded.
	// A local folder is shipped whole, with its symbolic links as they are.
	Path string
	// Content is uploaded if Path is empty.
	Content []byte
	// Name is the relative path at which containers find it. The default is
	// the last element of Path.
	Name string
	// Unpack makes Name a folder with the content of a .zip, .jar, .tar,
	// .tar.gz or .tgz archive.
	Unpack bool
	// Visibility lets nodes cache a file that is used in place for later
	// applications. An uploaded file cannot be public.
	Visibility yarn.Visibility
	// Cached keeps the upload for the user's later applications, under the hash
	// of its content, and makes its visibility private. It is then uploaded once,
	// and each node downloads it once. Nothing removes it, except under [Spec.BoundedCache].
	Cached bool
	// WorkersOnly keeps the file out of the ApplicationMaster's own container, which then starts sooner.
	// The ApplicationMaster can still pass it on to workers.
	WorkersOnly bool
}

// Keytab is a Kerberos principal and the local file that holds its keys.
type Keytab struct {
	Principal, Path string
}

// Upload is the progress of staging, in bytes. A file found in the cache counts as sent.
type Upload struct {
	Sent, Total int64
}

// submissionContext fills in what needs no I/O.
func (s Spec) submissionContext(master yarn.Launch) yarn.SubmissionContext {
	tags := s.Tags
	if s.Key != "" {
		tags = append(slices.Clip(tags), keyTag(s.Key))
	}
	return yarn.SubmissionContext{
		Name: s.Name, Type: s.Type, Tags: tags,
		Queue: s.Queue, Priority: s.Priority, Partition: s.Partition, Reservation: s.Reservation,
		Master: master, MasterResource: s.Master.Resource, MasterPartition: s.Master.Partition, Unmanaged: s.Unmanaged,
		MaxAttempts: s.MaxAttempts, AttemptWindow: s.AttemptWindow, KeepContainers: s.KeepContainers, Lifetime: s.Lifetime,
		Logs: s.Logs, SchedulingProperties: s.SchedulingProperties,
	}
}
