// Package client talks to the ResourceManager as a submitter does: it submits applications, reports
// on them, controls them, and describes the cluster. It is the counterpart of Java's YarnClient.
//
//	conf, err := yarnconf.Load()
//	rm, err := client.New(conf, client.Options{})
//	defer rm.Close()
//	running, err := rm.Applications(ctx, client.Filter{States: []yarn.AppState{yarn.AppRunning}})
//
// # Submitting
//
// Most programs submit through package appsubmit, which also stages their files. [Client.Submit] is
// the layer below it. For an ApplicationMaster that runs outside the cluster, submit with Unmanaged
// set, then fetch its [Client.MasterToken].
//
// # Watching and controlling
//
// [Client.Application], [Client.Attempts] and [Client.Containers] report. [Client.Kill],
// [Client.Move], [Client.SetPriority], [Client.SetExpiry], [Client.FailAttempt] and [Client.Signal]
// control. [Client.Explain] says why an application waits. [Client.FindApplication] also finds
// one that the ResourceManager has forgotten.
//
// # Learning what the cluster offers
//
// See [Client.Nodes], [Client.Queue], [Client.Partitions], [Client.ResourceTypes] and
// [Client.NodeAttributes]. [Client.CheckPartition] and [Client.CheckResource] say why a request
// could not be served, before it is made. [Client.Reserve] books capacity ahead.
//
// # Failures
//
// A client finds the active ResourceManager by itself, and repeats a call across a failover where
// that is safe. A refusal is a [*yarn.RemoteError]; test for its kind with [errors.Is] and the
// sentinels of package yarn.
//
// Every call returns once its context has ended. A change that it had already sent, such as a
// kill, may still take effect.
package client
