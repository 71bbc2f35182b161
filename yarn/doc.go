// Package yarn holds the values that yarnkit's clients take and return. It does no I/O.
//
// # Naming things
//
// [ApplicationID], [AttemptID], [ContainerID] and [NodeID] are comparable, and parse and print as
// Hadoop's do.
//
// # Sizing and placing containers
//
// A [Resource] is an amount of memory, CPU and any other type that the cluster counts. A
// [Partition] names the nodes that carry one label, and a [Constraint] places containers relative
// to each other or by node attribute.
//
// # Running something
//
// A [Launch] says what a [Container] runs and which files it needs. A [ContainerStatus] says how
// that went; its [ExitCause] knows whether the task or the cluster is to blame.
//
// # Submitting and reporting
//
// A [SubmissionContext] is all that starts an application. [ApplicationReport], [AttemptReport],
// [ContainerReport], [NodeReport] and [QueueReport] are what the ResourceManager says of each thing.
//
// # Connecting
//
// A [Token] proves who is calling, and never prints its [Secret]. A [Dialer] opens a client's
// connections, and a [Tracer] observes each of its calls.
//
// # Handling errors
//
// A daemon's refusal is a [*RemoteError]. Test for a kind of failure with [errors.Is] and a sentinel
// such as [ErrApplicationNotFound]. A call that no daemon answers matches [ErrUnreachable]. In every
// package of yarnkit, a call that its context cuts short matches both the context's Err and its
// [context.Cause].
package yarn
