//go:build hadoop

package hadoop

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
)

// The private network of a cluster with [Options.Hosts]. Host 0 is the master, where the test
// runs, and hosts 1 to maxNodes are nodes. The addresses are those reserved for documentation.
const (
	domain     = ".yarnkit.test"
	masterName = "master" + domain
	bridge     = "cluster0"
	maxNodes   = 8
)

func hostName(number int) string {
	if number == 0 {
		return masterName
	}
	return fmt.Sprint("node", number, domain)
}

func hostIP(number int) string  { return fmt.Sprint("198.51.100.", 10+number) }
func hostMAC(number int) string { return fmt.Sprintf("02:00:00:00:00:%02x", number) }

// Isolate runs the test binary again, in place of this process, in network, mount and host-name
// namespaces of its own. It returns only in that second run, or with an error. Call it first in
// TestMain of a package that uses [Options.Hosts].
//
// The new network has no way out, so Isolate first fetches the jars that such clusters use. The
// kernel removes the namespaces with their last process, however the test ends.
func Isolate() error {
	if isolated() {
		return nil
	}
	_, defaultErr := Jars(Version())
	_, shellErr := Jars(ShellVersion)
	_, routerErr := Jar(ShellVersion, routerJar)
	self, err := os.Executable()
	if err := errors.Join(defaultErr, shellErr, routerErr, err); err != nil {
		return err
	}
	script := "ip link add " + bridge + " type bridge\n" + hostSetup(0, bridge, false) + `exec "$@"`
	cmd := unshare(script, slices.Concat([]string{self}, os.Args[1:])...)
	if cmd.Err != nil {
		return cmd.Err
	}
	if os.Geteuid() != 0 {
		cmd.Args = slices.Insert(cmd.Args, 1, "--map-root-user")
	}
	return syscall.Exec(cmd.Path, cmd.Args, os.Environ())
}

func isolated() bool {
	name, err := os.Hostname()
	return err == nil && name == masterName
}

// unshare returns a command that runs a shell script in new namespaces.
func unshare(script string, args ...string) *exec.Cmd {
	return exec.Command("unshare", slices.Concat(
		[]string{"--net", "--mount", "--uts", "bash", "-ec", "PATH=$PATH:/usr/sbin\n" + script, "host"}, args)...)
}

// hostSetup returns the shell commands that give new namespaces a host's name, files and address.
func hostSetup(number int, device string, loopbackName bool) string {
	var script strings.Builder
	fmt.Fprintf(&script, `
hostname %[1]s
cover() { file=$(mktemp); echo "$2" >"$file"; chmod a+r "$file"; mount --bind "$file" "$1"; rm "$file"; }
cover /etc/hosts '%[2]s'
cover /etc/resolv.conf 'nameserver 127.0.0.1'
ip -batch - <<END
link set lo up
link set %[3]s address %[4]s up
address add %[5]s/24 dev %[3]s
`, hostName(number), hostsFile(number, loopbackName), device, hostMAC(number), hostIP(number))
	// Without fixed neighbours, the kernel would soon report "no route to host" for one that is cut off.
	for peer := range maxNodes + 1 {
		if peer != number {
			fmt.Fprintf(&script, "neighbour add %s lladdr %s dev %s nud permanent\n", hostIP(peer), hostMAC(peer), device)
		}
	}
	return script.String() + "END\n"
}

func hostsFile(own int, loopbackName bool) string {
	lines := []string{loopback + " localhost"}
	for number := range maxNodes + 1 {
		ip, name := hostIP(number), hostName(number)
		if number == own && loopbackName {
			ip = "127.0.1.1"
		}
		lines = append(lines, ip+" "+name+" "+strings.TrimSuffix(name, domain))
	}
	return strings.Join(lines, "\n")
}
