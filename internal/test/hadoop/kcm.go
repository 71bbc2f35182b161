//go:build hadoop

package hadoop

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

// KCM is a private server of ticket caches, as Red Hat's systems run one by default.
type KCM struct {
	// Config is the path of a krb5.conf whose default cache is in this server. It is
	// for kinit and for Go programs: Java cannot read such a cache.
	Config string

	kdc *KDC
}

// kcmConf has the layout of SSSD's: an included file comes first, and so beats the default below it.
const kcmConf = `includedir %[1]s/conf.d
[libdefaults]
	default_ccache_name = FILE:%[1]s/unused
include %[2]s
`

const kcmSnippet = `[libdefaults]
	default_ccache_name = KCM:
	kcm_socket = %s
`

// StartKCM starts Heimdal's cache server (Debian: heimdal-kcm), which ends with the KDC.
func (k *KDC) StartKCM() (*KCM, error) {
	return k.startKCM(`exec kcm --config-file=/dev/null`)
}

// StartSSSD is like [KDC.StartKCM] with SSSD's server, the one that Red Hat ships. Installing that would
// change how the machine logs people in, so .ci/shapes only unpacks it, into the user's cache folder.
func (k *KDC) StartSSSD() (*KCM, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	root := filepath.Join(cache, "yarnkit", "sssd")
	if _, err := os.Stat(root); err != nil {
		return nil, fmt.Errorf("run .ci/shapes to unpack SSSD: %w", err)
	}
	return k.startKCM(`
		mount -t tmpfs none /var/lib; mkdir -p /var/lib/sss/db /var/lib/sss/secrets /var/lib/sss/pipes/private
		lib=$(echo "$1"/usr/lib/*-linux-*)
		LD_LIBRARY_PATH=$lib:$lib/sssd LDB_MODULES_PATH=$lib/samba/ldb exec "$1/usr/libexec/sssd/sssd_kcm" --uid 0 --gid 0`, root)
}

// startKCM runs a script that serves on the machine's default socket, since KCM servers can be
// told no other. So the script runs where /run is a folder of our own.
func (k *KDC) startKCM(script string, args ...string) (*KCM, error) {
	dir := filepath.Join(k.Dir, "kcm")
	socket := filepath.Join(dir, ".heim_org.h5l.kcm-socket")
	kcm := &KCM{Config: filepath.Join(dir, "krb5.conf"), kdc: k}
	if err := errors.Join(
		replaceFile(kcm.Config, fmt.Sprintf(kcmConf, dir, k.Config)),
		replaceFile(filepath.Join(dir, "conf.d", "kcm_default_ccache"), fmt.Sprintf(kcmSnippet, socket)),
	); err != nil {
		return nil, err
	}
	server := k.command("unshare", slices.Concat(asRoot(), []string{"--mount", "--net", "sh", "-ec", `mount --bind "$0" /run; ` + script, dir}, args)...)
	return kcm, k.serve(server, "unix", socket)
}

// asRoot returns the flags with which unshare lets a plain user make namespaces.
func asRoot() []string {
	if os.Geteuid() == 0 {
		return nil
	}
	return []string{"--map-root-user"}
}

// Command returns one of MIT's tools, such as klist or kdestroy, with this server's as its default cache.
func (m *KCM) Command(program string, args ...string) *exec.Cmd {
	cmd := m.kdc.command(program, args...)
	cmd.Env = append(cmd.Env, "KRB5_CONFIG="+m.Config)
	return cmd
}

// Kinit puts a principal's ticket in the default cache.
func (m *KCM) Kinit(t testing.TB, principal string) {
	t.Helper()
	must(t, run(m.Command("kinit", m.kdc.kinitArgs(principal)...)))
}
