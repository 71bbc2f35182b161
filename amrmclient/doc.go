// Package amrmclient is an ApplicationMaster's side of its talk with the ResourceManager: it
// registers, asks for containers, hears how they ended, and unregisters.
//
// # The life of an ApplicationMaster
//
// Make a [Client] with a [Handler], call [Client.Register], ask for containers with
// [Client.Request], and call [Client.Run]. Start what is granted with package nmclient. When the
// work is done, call [Client.Unregister]; Run then returns nil.
//
// # Callbacks
//
// This client and its nmclient share one queue, and Run delivers from it on the caller's
// goroutine, so handlers need no locks. [Client.Post] lets timers and servers join that queue.
// Heartbeats never wait for it. Any method but Run may be called inside a callback, or from any
// other goroutine.
//
// Each container's story is: allocated; then started or error, if a start was issued; then
// exactly one completion.
//
// # Faults
//
// Lost replies, ResourceManager failovers and key rolls need no code. The client asks again only
// for a grant that it never delivered. A delivered one counts against its request for good, so to
// replace a container that was lost, make a new request; [yarn.ExitCause.Blame] says when.
package amrmclient
