// Package yarntest runs a YARN cluster inside the calling process, for tests and
// for a first run without Hadoop.
//
// It speaks Hadoop's wire protocol, checks tokens, and runs containers through
// the same two shells as a NodeManager. One conformance suite checks that it and
// real Hadoop give the same answers.
//
// # Testing an ApplicationMaster in process
//
// [Cluster.NewAttempt] submits an application and lets the test be its
// ApplicationMaster:
//
//	cluster := yarntest.Start(t, yarntest.Options{})
//	attempt := cluster.NewAttempt(t, yarntest.Application{})
//	rm, err := amrmclient.New(attempt.Config, handler, amrmclient.Options{
//		Credentials: attempt.Credentials,
//		Dial:        cluster.Dial,
//	})
//
// # Testing a whole application
//
// Submit to [Cluster.Config] as to any cluster. With [StandIn], the test binary
// serves as the program that the application ships. Other programs find the
// cluster through [Cluster.ConfigDir].
//
// # Virtual time and scale
//
// With [Options.InMemory] the same bytes go over pipes and containers are calls
// of [Options.Run]. There is no listener, file or process, so the cluster works
// inside a testing/synctest bubble. Clients connect through [Cluster.Dial], and an
// application's own servers listen through [Cluster.Listen].
//
// # Faults and observations
//
// [Cluster.Restart], [Cluster.FailOver], [Cluster.LoseNode], [Cluster.RestartNode],
// [Cluster.AnnouncePreemption], [Cluster.Preempt], [Cluster.CrashMaster],
// [Cluster.RollKeys], [Cluster.HoldGrants], [Cluster.Disconnect] and
// [Cluster.Inject] make things go wrong.
// [Cluster.Pending], [Cluster.Held], [Cluster.Outcome] and [Record] show what the
// daemons saw, and [Cluster.AwaitRunning] waits for containers to aim a fault at.
// [NewFileSystem] returns a file system that can be made to fail too.
//
// # What is not modelled
//
// These fail with an error that matches [yarn.ErrNotSupported]:
//
//   - moving an application, and updating its priority or timeout;
//   - reservations, resource profiles, node attributes and delegation tokens;
//   - re-initializing and restarting a container, localizing into a
//     running one, and a NodeManager's retry policy.
//
// Resizing, promoting and demoting a container end in an update error that says so.
//
// These are answered as by a cluster that has them switched off: placement
// constraints and auxiliary services are refused, opportunistic requests get
// guaranteed containers, priorities of applications are capped at 0, and logs are
// not aggregated. Nodes fetch file:// URLs only.
//
// These are absent: Kerberos and ACLs; nested queues, queue capacities and user
// limits; the locality delay; memory and CPU limits on processes; web pages.
// Applications are served in the order of their submission.
//
// On macOS, which has one loopback address, all nodes share the host 127.0.0.1
// unless the cluster is in memory. On Windows, containers can only be functions.
package yarntest
