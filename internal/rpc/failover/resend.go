package failover

// mayResend reports whether a call may be sent again when the first copy's fate is unknown.
// Of the calls that yarnkit makes to a NameNode, each is harmless to repeat or is known by its id.
func (t *target) mayResend(method string) bool {
	return resendable[method] || t.service == nameNodeProtocol && method != "cancelDelegationToken"
}

// resendable lists YARN's calls that may be sent again. Any call is sent again if that copy certainly had no effect.
var resendable = map[string]bool{
	// Reads.
	"getApplicationAttemptReport": true,
	"getApplicationAttempts":      true,
	"getApplicationReport":        true,
	"getApplications":             true,
	"getAttributesToNodes":        true,
	"getClusterMetrics":           true,
	"getClusterNodeAttributes":    true,
	"getClusterNodeLabels":        true,
	"getClusterNodes":             true,
	"getContainerReport":          true,
	"getContainerStatuses":        true,
	"getContainers":               true,
	"getLabelsToNodes":            true,
	"getLocalizationStatuses":     true,
	"getNodeToLabels":             true,
	"getNodesToAttributes":        true,
	"getQueueInfo":                true,
	"getQueueUserAcls":            true,
	"getResourceProfile":          true,
	"getResourceProfiles":         true,
	"getResourceTypeInfo":         true,
	"listReservations":            true,

	// A repeat wastes an id or a token that nobody has seen.
	"getDelegationToken": true,
	"getNewApplication":  true,
	"getNewReservation":  true,

	// A repeat changes nothing more.
	"finishApplicationMaster":     true,
	"forceKillApplication":        true,
	"moveApplicationAcrossQueues": true,
	"renewDelegationToken":        true,
	"stopContainers":              true,
	"submitApplication":           true,
	"submitReservation":           true,
	"updateApplicationPriority":   true,
	"updateApplicationTimeouts":   true,

	// The ResourceManager knows a repeat by its response id, and replays its reply.
	"allocate": true,

	// A repeat is refused in words that the caller knows to mean success.
	"registerApplicationMaster": true,
	"startContainers":           true,
}
