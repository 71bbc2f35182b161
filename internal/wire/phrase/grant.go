package phrase

// EarlierManagersGrant is how a NodeManager refuses to start a container that was granted before the
// ResourceManager restarted.
var EarlierManagersGrant = Phrase{"allocated by a previous RM", "2.10.2"}
