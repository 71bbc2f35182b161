package phrase

// OutsideThePattern is how WebHDFS refuses a parameter, such as a user name, that does not match its pattern.
var OutsideThePattern = Phrase{"does not belong to the domain", "2.10.2"}

// A NameNode's web server wraps a failure to check a token in a SecurityException, whose message
// holds the name of the first exception's class.
var (
	WrappedInvalidToken = Phrase{"$InvalidToken", "2.10.2"}
	WrappedStandby      = Phrase{"StandbyException", "2.10.2"}
)
