//go:build hadoop

package hadoop

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"
)

// ownerVariable marks a process as a cluster's. Its value is a path in the
// cluster's folder.
const ownerVariable = "YARNKIT_HADOOP_OWNER"

// killOwned kills the processes that belong to the folder $1. Containers leave
// their NodeManager's session and do not inherit its environment, but their
// LOCAL_DIRS gives them away.
const killOwned = `
while owned=$(grep -lszF -e "` + ownerVariable + `=$1/" -e "LOCAL_DIRS=$1/" /proc/[0-9]*/environ | cut -d/ -f3); [ -n "$owned" ]; do
	kill -KILL $owned 2>/dev/null
	sleep 0.1
done
`

const reap = `read -r _` + killOwned + `
[ -n "$YARNKIT_HADOOP_KEEP" ] || { chmod -R u+w "$1"; rm -rf "$1"; }
`

// reaper is a shell that clears a cluster away when its standard input closes,
// which happens however this process ends.
type reaper struct {
	cmd   *exec.Cmd
	stdin io.Closer
}

// startReaper also hands the reaper the lock, so that the next cluster
// waits until this one is gone.
func startReaper(dir string, lock *os.File) (*reaper, error) {
	cmd := exec.Command("bash", "-c", reap, "reaper", dir)
	cmd.SysProcAttr = ownSession()
	cmd.ExtraFiles = []*os.File{lock}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	return &reaper{cmd, stdin}, cmd.Start()
}

func (r *reaper) reap() error {
	return errors.Join(r.stdin.Close(), r.cmd.Wait())
}

// ownSession keeps a terminal's Ctrl-C away from a child.
func ownSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
