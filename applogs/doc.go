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
// nodes move them to a shared file system a moment after the application ends. A
// call then goes on from there, at the byte that it had reached. Aggregated files
// must be TFile, plain or gz; IFile is refused with an error that matches
// [errors.ErrUnsupported].
//
// YARN lists only the containers that are running. An ApplicationMaster that uses
// amrmclient keeps a list of all of its own in its log folder, which this package
// reads. For other applications it finds the containers that run while it looks, and
// all that have been aggregated.
//
// For HTTPS with a private certificate authority, set the configuration key
// yarnkit.tls.ca-file to its PEM file.
package applogs
