//go:build hadoop

package hadoop

import "maps"

// AddTimelineServer adds a Timeline Server of version 1, to which the ResourceManager reports
// every application and container. It keeps them in memory, and also serves aggregated logs.
// Call it from [Options.Prepare], before [Secure].
func (c *Cluster) AddTimelineServer() {
	const prefix = "yarn.timeline-service."
	host := c.Host
	if host == loopback {
		host = "localhost" // Java's SPNEGO takes the principal's host from the URL as it stands.
	}
	d := c.newDaemon("timeline", host,
		serverPackage+"applicationhistoryservice.ApplicationHistoryServer", "Instantiating AHSWebApp at")
	d.Settings[prefix+"store-class"] = serverPackage + "timeline.MemoryTimelineStore"
	maps.Copy(c.Settings, Settings{
		prefix + "enabled":                      "true",
		prefix + "address":                      d.Address,
		prefix + "webapp.address":               d.WebAddress,
		"yarn.system-metrics-publisher.enabled": "true",
	})
	c.TimelineServer = d
}
