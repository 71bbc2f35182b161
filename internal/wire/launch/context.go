// Package launch turns a [yarn.Launch] into the context that a NodeManager runs, and refuses
// beforehand what would fail there without a useful word.
package launch

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// Context validates l and returns its wire form. tokenFile becomes the container's credentials.
// An error matches [yarn.ErrInvalidRequest].
func Context(l yarn.Launch, tokenFile []byte) (*protocol.ContainerLaunchContext, error) {
	command, commandErr := commandLine(l)
	env, envErr := environment(l)
	files, filesErr := Files(l.Files)
	if err := errors.Join(invalid(commandErr), invalid(envErr), invalid(checkTotal(l)), filesErr); err != nil {
		return nil, err
	}
	context := &protocol.ContainerLaunchContext{
		Command:               []string{command},
		Environment:           env,
		LocalResources:        files,
		ApplicationAcls:       accessLists(l.Access),
		ContainerRetryContext: retryContext(l.Retry),
	}
	// Java reads a field that is present but empty as a truncated file.
	if len(tokenFile) > 0 {
		context.Tokens = tokenFile
	}
	for _, service := range slices.Sorted(maps.Keys(l.ServiceData)) {
		context.ServiceData = append(context.ServiceData, &protocol.StringBytesMap{Key: &service, Value: slices.Clone(l.ServiceData[service])})
	}
	return context, nil
}

func invalid(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", yarn.ErrInvalidRequest, err)
}

func accessLists(access yarn.Access) []*protocol.ApplicationACLMap {
	var lists []*protocol.ApplicationACLMap
	add := func(kind protocol.ApplicationAccessType, acl yarn.ACL) {
		if len(acl.Users)+len(acl.Groups) > 0 {
			text := strings.Join(acl.Users, ",") + " " + strings.Join(acl.Groups, ",")
			lists = append(lists, &protocol.ApplicationACLMap{AccessType: &kind, Acl: &text})
		}
	}
	add(protocol.ApplicationAccessType_APPACCESS_VIEW_APP, access.View)
	add(protocol.ApplicationAccessType_APPACCESS_MODIFY_APP, access.Modify)
	return lists
}

func retryContext(retry yarn.RetryPolicy) *protocol.ContainerRetryContext {
	if retry.MaxRetries == 0 {
		return nil
	}
	context := &protocol.ContainerRetryContext{
		RetryPolicy:   protocol.ContainerRetryPolicy_RETRY_ON_ALL_ERRORS.Enum(),
		MaxRetries:    new(int32(max(-1, min(math.MaxInt32, retry.MaxRetries)))),
		RetryInterval: new(int32(min(math.MaxInt32, retry.Interval.Milliseconds()))),
	}
	for _, code := range retry.ExitCodes {
		context.RetryPolicy = protocol.ContainerRetryPolicy_RETRY_ON_SPECIFIC_ERROR_CODES.Enum()
		context.ErrorCodes = append(context.ErrorCodes, int32(code))
	}
	if retry.Window > 0 {
		context.FailuresValidityInterval = new(retry.Window.Milliseconds())
	}
	return context
}
