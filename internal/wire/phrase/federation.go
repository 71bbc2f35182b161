package phrase

// What a federation's Router says where a ResourceManager would have used an exception of its own.
var (
	// NoHomeSubCluster is the answer of the federation's state store. The Router's own words, "does
	// not exist in FederationStateStore", prove nothing: it also says them when the store is down.
	NoHomeSubCluster = Phrase{" does not exist", "2.10.2"}.precededBy(`FederationStateStoreException: Application application_\w+`)
	// NoSubClusterLeft follows a submission that every sub-cluster has refused, for whatever reason.
	NoSubClusterLeft = Phrase{"No active SubCluster available", "2.10.2"}
	ProfilesDisabled = Phrase{"Resource profile is not enabled", "3.3.6"}
)
