// Package amrmclient connects an ApplicationMaster to the ResourceManager. It registers, asks for
// containers, reports how they ended, and unregisters.
//
// # The life of an ApplicationMaster
//
// Make a [Client] with a [Handler], call [Client.Register], ask for containers with
// [Client.Request], and call [Client.Run]. Start what is granted with package nmclient. When the
// work is done, call [Client.Unregister]; Run then returns nil.
//
// # Callbacks
//
// This client and its nmclient put their callbacks in one queue. Run calls them one at a time on its
// caller's goroutine, so handlers need no locks. With [Client.Post], timers and servers can run a
// function in that queue too. Heartbeats never wait for a callback. Any method but Run may be called
// inside a callback, or from any other goroutine.
//
// The callbacks for one container come in this order: allocated; then started or error, if you
// started it; then exactly one completion.
//
// # Faults
//
// The client recovers by itself from lost replies, ResourceManager failovers and key rolls. If a
// container is lost before you have been given it, the client asks for another. Once you have been
// given it, that part of the request is fulfilled: to replace it, make a new request.
// [yarn.ExitCause.Blame] says whether that is worthwhile.
package amrmclient
