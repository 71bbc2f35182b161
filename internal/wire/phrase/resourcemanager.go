package phrase

// What a ResourceManager says when it refuses a call.
var (
	AlreadyRegistered = Phrase{"already registered", "2.10.2"}
	// AttemptNotCached answers the heartbeat of an attempt that is over.
	AttemptNotCached = Phrase{"doesn't exist in cache", "2.10.2"}
	UnknownQueue     = Phrase{"unknown queue", "2.10.2"}
)

// Why a ResourceManager aborted a container. All four have the exit code -100.
var (
	Released         = Phrase{"released by application", "2.10.2"}
	NodeLost         = Phrase{"*lost* node", "2.10.2"}
	ExpiredUnused    = Phrase{"expired since it was unused", "2.10.2"}
	ApplicationEnded = Phrase{"completed application", "2.10.2"}
)

// Why a scheduler holds an ApplicationMaster back, in the application's diagnostics.
var (
	QueueMasterLimitExceeded = Phrase{"Queue's AM resource limit exceeded", "2.10.2"}
	UserMasterLimitExceeded  = Phrase{"User's AM resource limit exceeded", "2.10.2"}
	FairMasterShareExceeded  = Phrase{"exceeds maximum AM resource allowed", "2.10.2"}

	// The first group of each of these is a number of megabytes.
	QueueMasterLimit = Phrase{"Queue Resource Limit for AM = ", "2.10.2"}.followedBy(megabytes)
	UserMasterLimit  = Phrase{"User AM Resource Limit of the queue = ", "2.10.2"}.followedBy(megabytes)
	QueueMasterUsage = Phrase{"Queue AM Resource Usage = ", "2.10.2"}.followedBy(megabytes)
)

const megabytes = `<memory:(\d+)`
