package yarn

import "time"

// SubmissionContext is the application submission context: all that the ResourceManager needs to
// start an application. Only Master is required, and not even that if Unmanaged is set.
type SubmissionContext struct {
	// ID is an id that the ResourceManager has issued. If it is zero, one is fetched.
	ID   ApplicationID
	Name string
	// Type groups applications in lists, in at most 20 characters. It defaults to "YARN".
	Type string
	// Tags label the application for searches. They are stored in lower case, and a cluster takes
	// 10 tags of 100 ASCII characters by default.
	Tags []string

	// Queue defaults to "default". The cluster's placement rules may choose another.
	Queue string
	// Priority ranks the application in its queue; higher goes first. Zero means the queue's
	// default. The cluster caps it, at 0 by default.
	Priority int32
	// Partition is inherited by the ApplicationMaster, and by each request that names none.
	Partition Partition
	// Reservation runs the application in reserved capacity. Queue must then be the full path of the
	// reservable queue.
	Reservation ReservationID

	// Master starts the ApplicationMaster. Its Access holds for the whole application.
	Master Launch
	// MasterResource is the size of its container. A zero MemoryMB means 1024, and zero VCores 1.
	MasterResource Resource
	// MasterPartition overrides Partition for the ApplicationMaster's container. YARN cannot override a
	// label with [DefaultPartition], so that is refused. To run only the workers on labelled nodes,
	// leave Partition empty and name the label in each request.
	MasterPartition Partition
	// Unmanaged says that the submitter runs the ApplicationMaster itself, outside the cluster. Of
	// the Master fields, only Master.Access then counts.
	Unmanaged bool

	// TokenFile holds the tokens that the ApplicationMaster is given, as auth.TokenFile writes them.
	// On a cluster with Kerberos, the ResourceManager renews them while the application runs.
	TokenFile Secret
	// KeepTokens stops the ResourceManager from cancelling those tokens when the application ends.
	// Set it if another application shares them.
	KeepTokens bool

	// MaxAttempts is how often the ApplicationMaster may be started. Zero, or a number above the
	// cluster's cap, means the cluster's value: 2 by default. Submit warns of a number above the cap.
	MaxAttempts int
	// AttemptWindow makes failed attempts older than this stop counting. Zero counts them for ever.
	AttemptWindow time.Duration
	// KeepContainers lets running containers outlive a failed attempt, for the next one to adopt.
	KeepContainers bool
	// Lifetime has the ResourceManager kill the application this long after its submission, rounded
	// up to a second. Zero means the queue's default, which is normally no limit.
	Lifetime time.Duration

	// Logs picks the log files that are kept, where the cluster aggregates logs.
	Logs LogAggregation
	// SchedulingProperties are passed to the scheduler's plug-ins.
	SchedulingProperties map[string]string
}

// LogAggregation picks the files that NodeManagers copy to the shared file system. The patterns are
// Java regular expressions, searched for in each file's name. The zero value copies every file when
// the application ends.
type LogAggregation struct {
	// Include and Exclude pick the files that are copied at the end. An empty Include means all.
	Include, Exclude string
	// RollingInclude and RollingExclude pick the files that are copied, and then deleted, while the
	// application runs. An empty RollingInclude means none.
	RollingInclude, RollingExclude string
	// Policy is the Java class that picks the containers whose logs are copied, and
	// PolicyParameters is its argument. An empty Policy means the NodeManager's own.
	Policy, PolicyParameters string
}
