package phrase

import "regexp"

// What a NameNode says where the class of its exception misleads.
var (
	// NotADirectory comes as an AccessControlException, for a path below a file.
	NotADirectory = Phrase{"(is not a directory)", "2.10.2"}
	// NotAFile comes as a FileNotFoundException, for reading a folder.
	NotAFile = Phrase{"Path is not a file", "2.10.2"}
	// NoDataNodeLeft ends the IOException for a block that has nowhere to go.
	NoDataNodeLeft = Phrase{" node(s) are excluded in this operation", "2.10.2"}
)

// What a Router says of an outage of its NameNodes, with a class of exception that does not ask for a retry.
// Both must start the message, since other messages quote file names.
var (
	// NoNameNodeAnswered comes until the Router notices the outage. A NameNode may have died after it took the call.
	NoNameNodeAnswered = Phrase{"No namenode available to invoke ", "2.10.2"}.precededBy(`^`)
	// UnknownBlockPool comes from then on, for a call about a block.
	UnknownBlockPool = regexp.MustCompile(`^` + Phrase{"Cannot locate a registered namenode for ", "2.10.2"}.followedBy(`BP-`).String())
)
