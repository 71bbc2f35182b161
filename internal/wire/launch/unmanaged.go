package launch

import (
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// Unmanaged returns the context of an ApplicationMaster that no NodeManager will run. The
// ResourceManager still reads the application's access lists and tokens from it.
func Unmanaged(access yarn.Access, tokenFile []byte) *protocol.ContainerLaunchContext {
	context := &protocol.ContainerLaunchContext{ApplicationAcls: accessLists(access)}
	if len(tokenFile) > 0 {
		context.Tokens = tokenFile
	}
	return context
}
