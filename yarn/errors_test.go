package yarn_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/yarnkit/yarnkit/yarn"
)

func TestARemoteErrorMatchesItsSentinelOnly(t *testing.T) {
	err := fmt.Errorf("wrapped: %w", &yarn.RemoteError{Class: "org.apache.hadoop.security.token.SecretManager$InvalidToken"})
	assert.ErrorIs(t, err, yarn.ErrInvalidToken)
	assert.NotErrorIs(t, err, yarn.ErrAccessDenied)

	inner := &yarn.RemoteError{Class: "org.apache.hadoop.yarn.exceptions.YarnException", Message: "org.apache.hadoop.security.AccessControlException: no"}
	assert.ErrorIs(t, inner, yarn.ErrAccessDenied)
	assert.NotErrorIs(t, &yarn.RemoteError{Class: "java.io.IOException"}, yarn.ErrAccessDenied)
}

func TestARemoteErrorIsOneSafeLineWithAdviceAndNoStack(t *testing.T) {
	err := &yarn.RemoteError{
		Method:  "getApplicationReport",
		Class:   "org.apache.hadoop.yarn.exceptions.ApplicationNotFoundException",
		Message: "no such\n\x1b[2Japplication",
		Stack:   "\tat org.apache",
	}
	assert.EqualError(t, err, `getApplicationReport: no such \x1b[2Japplication (ApplicationNotFoundException): check the id; a ResourceManager also forgets old applications`)
}

func TestNotSupportedIsAlsoTheStandardLibrarysUnsupported(t *testing.T) {
	for _, err := range []error{
		yarn.ErrNotSupported,
		&yarn.RemoteError{Class: "org.apache.hadoop.ipc.RpcNoSuchMethodException"},
		&yarn.RemoteError{Class: "YarnException", Message: "java.lang.UnsupportedOperationException: no"},
	} {
		assert.ErrorIs(t, err, yarn.ErrNotSupported)
		assert.ErrorIs(t, err, errors.ErrUnsupported)
	}
	assert.NotErrorIs(t, &yarn.RemoteError{Class: "AccessControlException"}, errors.ErrUnsupported)
}
