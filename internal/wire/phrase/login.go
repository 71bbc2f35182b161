package phrase

// NoMatchingRule is in the error page of a web server that cannot map the caller's principal to a user.
var NoMatchingRule = Phrase{"NoMatchingRule", "2.10.2"}
