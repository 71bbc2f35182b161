//go:build hadoop

package hadoop

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// The realms of a [KDC]. The users of OtherRealm may use the services of Realm.
const (
	Realm      = "YARNKIT.TEST"
	OtherRealm = "OTHER.TEST"
)

// KDC is a private MIT Kerberos server. It demands pre-authentication of these principals:
//
//	alice             a user with AES SHA-1 keys
//	bob               a user with AES SHA-2 keys only
//	carol@OTHER.TEST  a user of the other realm
//	yarn/HOST, hdfs/HOST and HTTP/HOST, for localhost or for each host of the cluster
//
// Each has a keytab of its own.
type KDC struct {
	Dir     string
	Address string
	// Config is the path of a krb5.conf for clients.
	Config string

	spawn func(*exec.Cmd) error // starts a server that ends with the KDC
}

const (
	sha1Keys = "aes256-cts-hmac-sha1-96:normal,aes128-cts-hmac-sha1-96:normal"
	sha2Keys = "aes256-cts-hmac-sha384-192:normal"
	allKeys  = sha1Keys + "," + sha2Keys
)

// services start the names of the principals that each host has.
var services = []string{"yarn/", "hdfs/", "HTTP/"}

// principalKeys returns the key types of each principal, by realm.
func principalKeys(hosts []string) map[string]map[string]string {
	keys := map[string]string{"alice": sha1Keys, "bob": sha2Keys}
	for _, host := range hosts {
		for _, service := range services {
			keys[service+host] = allKeys
		}
	}
	return map[string]map[string]string{Realm: keys, OtherRealm: {"carol": sha1Keys}}
}

const krb5Conf = `[libdefaults]
	default_realm = ` + Realm + `
	dns_lookup_kdc = false
	dns_lookup_realm = false
	udp_preference_limit = 1
[realms]
	` + Realm + ` = {
		kdc = %[1]s
	}
	` + OtherRealm + ` = {
		kdc = %[1]s
	}
`

const kdcConf = `[kdcdefaults]
	kdc_listen = %[1]s
	kdc_tcp_listen = %[1]s
[logging]
	default = FILE:%[2]s/log
[realms]
	` + Realm + ` = {
		database_name = %[2]s/first
		key_stash_file = %[2]s/first.stash
	}
	` + OtherRealm + ` = {
		database_name = %[2]s/second
		key_stash_file = %[2]s/second.stash
	}
`

// StartKDC starts a KDC with no cluster for one test, and points KRB5_CONFIG at it.
func StartKDC(t testing.TB) *KDC {
	t.Helper()
	k, err := newKDC(shortTempDir(t), loopback, []string{"localhost"}, spawnFor(t))
	must(t, err)
	t.Setenv("KRB5_CONFIG", k.Config)
	return k
}

// shortTempDir is t.TempDir with a path short enough for Unix sockets.
func shortTempDir(t testing.TB) string {
	dir, err := os.MkdirTemp("", "kdc")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	return dir
}

// spawnFor returns a function that starts servers which end with the test.
func spawnFor(t testing.TB) func(*exec.Cmd) error {
	return func(cmd *exec.Cmd) error {
		cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
		if err := cmd.Start(); err != nil {
			return err
		}
		t.Cleanup(func() {
			must(t, cmd.Process.Kill())
			_ = cmd.Wait() // it reports the kill
		})
		return nil
	}
}

// newKDC starts a KDC that listens on host, and knows the daemons of serviceHosts.
func newKDC(dir, host string, serviceHosts []string, spawn func(*exec.Cmd) error) (*KDC, error) {
	k := &KDC{Dir: dir, Address: FreeAddress(host), Config: filepath.Join(dir, "krb5.conf"), spawn: spawn}
	if err := errors.Join(
		replaceFile(k.Config, fmt.Sprintf(krb5Conf, k.Address)),
		replaceFile(filepath.Join(dir, "kdc.conf"), fmt.Sprintf(kdcConf, k.Address, dir)),
	); err != nil {
		return nil, err
	}
	for realm, keys := range principalKeys(serviceHosts) {
		if err := k.createRealm(realm, keys); err != nil {
			return nil, err
		}
	}
	return k, k.serve(k.command("krb5kdc", "-n", "-r", Realm, "-r", OtherRealm), "tcp", k.Address)
}

// serve starts a server, and waits until it listens.
func (k *KDC) serve(server *exec.Cmd, network, address string) error {
	if err := k.spawn(server); err != nil {
		return err
	}
	const patience = time.Minute
	for start := time.Now(); time.Since(start) < patience; time.Sleep(20 * time.Millisecond) {
		if conn, err := net.Dial(network, address); err == nil {
			return conn.Close()
		}
	}
	return fmt.Errorf("%q did not start in %v: is it installed? See also %s/log", server.Args, patience, k.Dir)
}

func (k *KDC) createRealm(realm string, principals map[string]string) error {
	if err := run(k.command("kdb5_util", "-r", realm, "create", "-s", "-P", "master")); err != nil {
		return err
	}
	script := fmt.Sprintf("addprinc -pw trust krbtgt/%s@%s\n", Realm, OtherRealm)
	for name, keys := range principals {
		script += fmt.Sprintf("addprinc +requires_preauth -randkey -e %[1]s %[2]s@%[3]s\nktadd -norandkey -k %[4]s %[2]s@%[3]s\n", keys, name, realm, k.Keytab(name))
	}
	admin := k.command("kadmin.local", "-r", realm)
	admin.Stdin = strings.NewReader(script)
	return run(admin)
}

// Keytab returns the path of a principal's keytab. The name has no realm.
func (k *KDC) Keytab(name string) string {
	return filepath.Join(k.Dir, strings.ReplaceAll(name, "/", "-")+".keytab")
}

// Admin runs one command of kadmin in [Realm].
func (k *KDC) Admin(t testing.TB, args ...string) {
	t.Helper()
	must(t, run(k.command("kadmin.local", args...)))
}

// Kinit puts a principal's ticket in a cache, which is a file's path or a name such as
// DIR:/path. Flags go to kinit, as in "-l", "5s".
func (k *KDC) Kinit(t testing.TB, principal, cache string, flags ...string) {
	t.Helper()
	kinit := k.command("kinit", append(flags, k.kinitArgs(principal)...)...)
	kinit.Env = append(kinit.Env, "KRB5CCNAME="+cache)
	must(t, run(kinit))
}

func (k *KDC) kinitArgs(principal string) []string {
	name, _, _ := strings.Cut(principal, "@")
	return []string{"-k", "-t", k.Keytab(name), principal}
}

// command goes through env because the server's tools are in sbin, which not every PATH has.
func (k *KDC) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command("env", append([]string{program}, args...)...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH") + ":/usr/sbin", "KRB5_CONFIG=" + k.Config, "KRB5_KDC_PROFILE=" + filepath.Join(k.Dir, "kdc.conf")}
	return cmd
}
