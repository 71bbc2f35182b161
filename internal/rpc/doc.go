// Package rpc speaks version 9 of Hadoop RPC under gRPC's generated stubs.
//
// A connection opens with seven bytes, a SASL login and a context that names the
// user. After that each frame is a four-byte length and some length-delimited
// protocol buffers, and replies come in any order. Under integrity or privacy
// that whole byte stream travels in pieces inside SASL frames.
//
// [Conn] is one client connection, with no retry. It runs a reader and a writer
// goroutine, and its one mutex is never held across I/O. [Server] is the other
// end, for the embedded cluster.
package rpc
