// Package instancename is the file that says which instance of a service a container ran. It lies in the
// container's log folder, so it lasts as long as the logs, long after the service has forgotten the container.
package instancename

import (
	"os"
	"path/filepath"
)

// FileName is the file's name. Its content is one line, such as "web-0".
const FileName = "yarnkit-instance"

// Write puts the file into logDir.
func Write(logDir, name string) error {
	return os.WriteFile(filepath.Join(logDir, FileName), []byte(name+"\n"), 0o644) // The NodeManager must read it.
}
