// Package nmclient starts, stops and inspects an ApplicationMaster's containers on their
// NodeManagers. It takes its tokens from an amrmclient, and delivers its four callbacks through
// that client's Run.
//
// # Launching
//
// Call [Client.StartAsync] for each container inside OnContainersAllocated. It returns at once;
// starts run in parallel, and a dead node delays no other. Then either OnContainerStarted or
// OnContainerError of the [Handler] is called. A container that fails to start is released, and like
// every other gets one completion from amrmclient.
//
// # Blocking forms
//
// Every operation has a blocking form, which fires no callback. Inside a callback it delays other
// callbacks, never heartbeats. Operations on one container reach its node in the order of the calls.
// If the context ends first, an operation that still waits its turn is dropped; one that was
// already sent may yet take effect.
//
// # Failures
//
// A failed operation is an [*Error]. A node that does not answer is retried for as long as
// yarn.client.nodemanager-connect.max-wait-ms says, which by default outlasts a NodeManager's
// restart. When that time is up, the operations still queued for the node fail too, with an error
// that matches [yarn.ErrUnreachable]. Any other failure affects only its own operation.
//
// # Changing a running container
//
// [Client.Localize] adds files, [Client.Signal] signals the process, and [Client.Reinitialize]
// replaces it without giving the container up. Resizing starts at the ResourceManager, and so is
// in amrmclient.
package nmclient
