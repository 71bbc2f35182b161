package embedded

import (
	"fmt"

	"github.com/yarnkit/yarnkit/yarn"
)

// An exception is the name of a Java class that daemons throw.
type exception string

const (
	yarnPackage = "org.apache.hadoop.yarn.exceptions."

	yarnException        exception = yarnPackage + "YarnException"
	applicationNotFound  exception = yarnPackage + "ApplicationNotFoundException"
	attemptNotFound      exception = yarnPackage + "ApplicationAttemptNotFoundException"
	containerNotFound    exception = yarnPackage + "ContainerNotFoundException"
	notRegistered        exception = yarnPackage + "ApplicationMasterNotRegisteredException"
	invalidMasterRequest exception = yarnPackage + "InvalidApplicationMasterRequestException"
	invalidRequest       exception = yarnPackage + "InvalidResourceRequestException"
	invalidLabel         exception = yarnPackage + "InvalidLabelResourceRequestException"
	invalidBlacklist     exception = yarnPackage + "InvalidResourceBlacklistRequestException"
	invalidRelease       exception = yarnPackage + "InvalidContainerReleaseException"
	invalidContainer     exception = yarnPackage + "InvalidContainerException"
	invalidAuxService    exception = yarnPackage + "InvalidAuxServiceException"
	invalidToken         exception = "org.apache.hadoop.security.token.SecretManager$InvalidToken"
	nullPointer          exception = "java.lang.NullPointerException"
	illegalArgument      exception = "java.lang.IllegalArgumentException"
	unsupportedOperation exception = "java.lang.UnsupportedOperationException"
)

func (e exception) with(format string, args ...any) *yarn.RemoteError {
	return &yarn.RemoteError{Class: string(e), Message: fmt.Sprintf(format, args...)}
}

// notModelled is the answer to whatever a real cluster does and this one does not.
func notModelled(what string) *yarn.RemoteError {
	return unsupportedOperation.with("%s is not supported by the embedded cluster", what)
}

// The exit statuses that YARN itself gives, and the words that go with them.
const (
	exitAborted          = -100
	exitPreempted        = -102
	exitKilledByMaster   = -105
	exitKilledByManager  = -106
	exitApplicationEnded = -107

	releasedByApplication = "Container released by application"
	releasedOnLostNode    = "Container released on a *lost* node"
	preemptedByScheduler  = "Container preempted by scheduler"
	expiredUnused         = "Container expired since it was unused"
	ofEndedApplication    = "Container of a completed application"
	killedByMaster        = "Container killed by the ApplicationMaster."
	killedByManager       = "Container Killed by ResourceManager"
)
