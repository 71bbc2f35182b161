package caller

import "errors"

// ErrNoClient is the error of a function that was given a nil *client.Client.
var ErrNoClient = errors.New("the client is nil: get one from client.New")
