// Package applogs reads and follows the logs of an application's containers,
// whether they are still on the nodes or have been aggregated.
//
// # Reading
//
// [Reader.Read] delivers what has been written so far, and [Reader.Follow] goes on
// until the application has ended. Both hand a callback one [Chunk] after another,
// so memory does not grow with the logs. [Lines] cuts chunks into lines.
// [Reader.List] gives only names and sizes.
//
// A [Query] chooses containers and files, or only the end of each file.
//
// # Knowing that it is all there
//
// Each call returns a [Result]. A log that could not be delivered in full is not an
// error, since the others are still worth having: it is a [Gap] in the result, with
// its reason. Check [Result.Complete].
//
// # Where logs come from
//
// Logs are read from the NodeManagers' web servers. With log aggregation on, the
// nodes move them to a shared file system, the log store, a moment after the
// application ends. A call then goes on from there, at the byte that it had reached.
// Logs that rolling aggregation moves sooner are read from the store too.
//
// Every format in yarn.log-aggregation.file-formats is looked for. TFile and IFile are
// read, uncompressed or with gz. If the store cannot be reached, refuses the caller or
// holds another format, a history server is asked to read it: the one that
// yarn.log.server.web-service.url names, or else the Timeline Server.
//
// # Which containers are found
//
// The ResourceManager lists only the containers that are running. An ApplicationMaster
// that uses amrmclient keeps a list of all its containers in its log folder, and this
// package reads that. For other applications it finds the containers that run during
// the call, and all that have been aggregated.
//
// An application that the ResourceManager has forgotten is looked up in the Timeline
// Server. Without one, its aggregated logs are still found; see [Query.Owner].
package applogs
