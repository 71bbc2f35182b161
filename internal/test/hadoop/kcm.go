//go:build hadoop

package hadoop

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// KCM is a private server of ticket caches, as Red Hat's systems run one by default.
// It is Heimdal's (Debian: heimdal-kcm).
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

// StartKCM starts a cache server that ends with the KDC.
func (k *KDC) StartKCM() (*KCM, error) {
	return k.startKCM(`exec kcm --config-file=/dev/null`)
}

// startKCM runs a script that serves on the machine's default socket, since KCM servers can be
// told no other. So the script runs where /run is a folder of our own.
func (k *KDC) startKCM(script string) (*KCM, error) {
	dir := filepath.Join(k.Dir, "kcm")
	socket := filepath.Join(dir, ".heim_org.h5l.kcm-socket")
	kcm := &KCM{Config: filepath.Join(dir, "krb5.conf"), kdc: k}
	if err := errors.Join(
		replaceFile(kcm.Config, fmt.Sprintf(kcmConf, dir, k.Config)),
		replaceFile(filepath.Join(dir, "conf.d", "kcm_default_ccache"), fmt.Sprintf(kcmSnippet, socket)),
	); err != nil {
		return nil, err
	}
	server := k.command("unshare", append(asRoot(), "--mount", "--net", "sh", "-ec", `mount --bind "$0" /run; `+script, dir)...)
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
