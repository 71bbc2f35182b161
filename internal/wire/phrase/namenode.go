package phrase

// What a NameNode says where the class of its exception misleads.
var (
	// NotADirectory comes as an AccessControlException, for a path below a file.
	NotADirectory = Phrase{"(is not a directory)", "2.10.2"}
	// NotAFile comes as a FileNotFoundException, for reading a folder.
	NotAFile = Phrase{"Path is not a file", "2.10.2"}
	// NoDataNodeLeft ends the IOException for a block that has nowhere to go.
	NoDataNodeLeft = Phrase{" node(s) are excluded in this operation", "2.10.2"}
)
