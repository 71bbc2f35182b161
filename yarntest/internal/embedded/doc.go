// Package embedded holds the daemons behind package yarntest: a
// ResourceManager and its NodeManagers, in one process.
//
// They share the wire code with yarnkit's clients and none of their logic.
// Each file models one call or subject, with the class names and telling
// phrases of Hadoop 3.5.0; package conformance holds both to the same answers.
//
// One mutex guards all state. Calls, timers and the ends of containers take it,
// and nothing blocks while holding it. The two sides keep separate books, as
// real daemons do: the ResourceManager has an allocation for each container,
// a node has a launch, and resync.go is all that passes between them. That is
// why a restart can forget a grant, or repeat a completion.
package embedded
