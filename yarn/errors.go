package yarn

import (
	"errors"
	"strings"

	"github.com/yarnkit/yarnkit/internal/text"
)

// Kinds of failure, for [errors.Is]. An error matches the same one whether the daemon refused the
// call or the client noticed the fault before sending it.
var (
	ErrApplicationNotFound = errors.New("application not found")
	ErrAttemptNotFound     = errors.New("application attempt not found")
	ErrContainerNotFound   = errors.New("container not found")
	ErrQueueNotFound       = errors.New("queue not found")
	ErrInvalidRequest      = errors.New("invalid request")
	ErrInvalidPartition    = errors.New("invalid partition")
	ErrUnknownResource     = errors.New("unknown resource type")
	ErrAccessDenied        = errors.New("access denied")
	ErrInvalidToken        = errors.New("invalid token")
)

// ErrNotSupported is matched by a call that this cluster is too old for, or has switched off.
// Whatever matches it also matches [errors.ErrUnsupported].
var ErrNotSupported error = notSupportedError{}

type notSupportedError struct{}

func (notSupportedError) Error() string { return "not supported by this cluster" }
func (notSupportedError) Unwrap() error { return errors.ErrUnsupported }

// ErrUnreachable is matched by a call that got no answer, over RPC or HTTP: the daemon is down or
// silent, the connection broke, or no member of a highly available set is active. The call may
// still have taken effect. A refusal does not match it, nor does a call whose context ended.
var ErrUnreachable = errors.New("no daemon answers")

// RemoteError is an exception that a Hadoop daemon sent back.
type RemoteError struct {
	// Method is the call that failed, as in "getApplicationReport".
	Method string
	// Class is the exception's full Java class name.
	Class string
	// Message is the daemon's own words, without the stack trace.
	Message string
	// Stack is the Java stack trace, if one came.
	Stack string
}

type remoteFacts struct {
	kind   error
	advice string
}

// remoteClasses is keyed by simple class name, as Hadoop has moved classes between packages.
var remoteClasses = map[string]remoteFacts{
	"ApplicationNotFoundException":             {ErrApplicationNotFound, "check the id; a ResourceManager also forgets old applications"},
	"ApplicationAttemptNotFoundException":      {ErrAttemptNotFound, "the attempt is over, or never existed"},
	"ContainerNotFoundException":               {ErrContainerNotFound, "the ResourceManager knows live containers only"},
	"InvalidResourceRequestException":          {ErrInvalidRequest, ""},
	"InvalidResourceBlacklistRequestException": {ErrInvalidRequest, ""},
	"InvalidContainerReleaseException":         {ErrInvalidRequest, ""},
	"SchedulerInvalidResourceRequestException": {ErrInvalidRequest, ""},
	"InvalidAuxServiceException":               {ErrInvalidRequest, "check the launch's ServiceData against yarn.nodemanager.aux-services"},
	"InvalidLabelResourceRequestException":     {ErrInvalidPartition, ""},
	"ResourceNotFoundException":                {ErrUnknownResource, ""},
	"AccessControlException":                   {ErrAccessDenied, ""},
	"AuthorizationException":                   {ErrAccessDenied, ""},
	"InvalidToken":                             {ErrInvalidToken, "the token has expired, was cancelled, or belongs to an attempt that is over"},
	"SaslException":                            {ErrInvalidToken, "the daemon did not accept these credentials"},
	"YARNFeatureNotEnabledException":           {ErrNotSupported, "the cluster's operator can switch this on"},
	"UnsupportedOperationException":            {ErrNotSupported, ""},
	"RpcNoSuchMethodException":                 {ErrNotSupported, "this version of Hadoop is too old for the call"},
}

// Exception returns the class name without its package or outer class, as in "InvalidToken".
func (e *RemoteError) Exception() string { return e.Class[strings.LastIndexAny(e.Class, ".$")+1:] }

// Error gives the method, the daemon's words and, where it is known, what to do next. The text is
// one line and safe for a terminal.
func (e *RemoteError) Error() string {
	message := e.Message + " (" + e.Exception() + ")"
	if e.Method != "" {
		message = e.Method + ": " + message
	}
	if advice := remoteClasses[e.Exception()].advice; advice != "" {
		message += ": " + advice
	}
	return text.Line(message)
}

// Is reports whether the exception is of the kind that a sentinel of this package stands for.
func (e *RemoteError) Is(target error) bool {
	if facts, known := remoteClasses[e.Exception()]; known {
		return errors.Is(facts.kind, target)
	}
	// The daemons wrap some exceptions in a plain YarnException, whose message starts with their name.
	wrapped, _, _ := strings.Cut(e.Message, ":")
	facts, known := remoteClasses[(&RemoteError{Class: wrapped}).Exception()]
	return known && errors.Is(facts.kind, target)
}
