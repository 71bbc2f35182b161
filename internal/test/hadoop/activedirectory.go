//go:build hadoop

package hadoop

import (
	"encoding/base64"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// ActiveDirectory is Samba's domain controller for [Realm], of which only the KDC runs
// (Debian: samba, samba-ad-dc, samba-ad-provision and ldb-tools).
type ActiveDirectory struct {
	// KDC serves for its files, [KDC.Kinit] and [KDC.StartKCM]. It has no [KDC.Admin].
	*KDC
}

// AccountPassword is what each account's password is at first.
const AccountPassword = "First-password-1"

// StartActiveDirectory starts a domain for one test, and points KRB5_CONFIG at it. It needs [Isolate].
// The domain has no users yet, but knows the daemons of the master and of the first node.
func StartActiveDirectory(t testing.TB) ActiveDirectory {
	t.Helper()
	if !isolated() {
		t.Fatal("Samba needs a call of hadoop.Isolate in TestMain")
	}
	dir := shortTempDir(t)
	k := &KDC{Dir: dir, Address: FreeAddress(masterName), Config: filepath.Join(dir, "krb5.conf"), spawn: spawnFor(t)}
	// Unlike the MIT KDC's clients, these try UDP first, for which replies with a list of groups are too long.
	must(t, replaceFile(k.Config, strings.Replace(fmt.Sprintf(krb5Conf, k.Address), "udp_preference_limit = 1", "", 1)))
	must(t, replaceFile(filepath.Join(dir, "etc", "smb.conf"), ""))
	_, port, _ := strings.Cut(k.Address, ":")
	must(t, run(k.privately("samba-tool", "domain", "provision", "--configfile", filepath.Join(dir, "etc", "smb.conf"), "--targetdir", dir,
		"--realm", Realm, "--domain", "YARNKIT", "--server-role", "dc", "--dns-backend", "NONE", "--host-name", "controller",
		"--option", "krb5 port="+port, "--option", "log file="+dir+"/log", "--option", "vfs objects=dfs_samba4 acl_xattr xattr_tdb",
		"--option", "kdc default domain supported enctypes=aes256-cts-hmac-sha1-96,aes128-cts-hmac-sha1-96")))
	must(t, k.serve(k.privately("samba", "--foreground", "--no-process-group", "--model", "single",
		"--configfile", filepath.Join(dir, "etc", "smb.conf"), "--option", "server services=kdc"), "tcp", k.Address))
	t.Setenv("KRB5_CONFIG", k.Config)
	d := ActiveDirectory{k}
	for _, service := range services {
		must(t, errors.Join(d.AddAccount(service+masterName), d.AddAccount(service+hostName(1))))
	}
	return d
}

// privately returns a command that sees empty folders where Samba keeps the machine's own state.
func (k *KDC) privately(program string, args ...string) *exec.Cmd {
	const script = `for dir in /run /var/lib/samba /var/log/samba; do mount -t tmpfs none $dir; done; exec "$0" "$@"`
	return k.command("unshare", append([]string{"--mount", "sh", "-ec", script, program}, args...)...)
}

// AddAccount adds a user, or a service such as yarn/host. Its keytab is made from
// the password by ktutil, as people make them, and so states a wrong key version.
func (d ActiveDirectory) AddAccount(name string) error {
	service := ""
	if strings.Contains(name, "/") {
		service = "servicePrincipalName: " + name
	}
	ktutil := d.command("ktutil")
	ktutil.Stdin = strings.NewReader(fmt.Sprintf("addent -password -p %s@%s -k 7 -e aes256-cts\n%s\nwkt %s\n", name, Realm, AccountPassword, d.Keytab(name)))
	const enabled = 512
	return errors.Join(run(ktutil), d.change(name, fmt.Sprintf(
		"changetype: add\nobjectClass: user\nsAMAccountName: %s\nuserPrincipalName: %s@%s\nuserAccountControl: %d\n%s\n%s",
		accountName(name), name, Realm, enabled, passwordLine(AccountPassword), service)))
}

// SetPassword gives an account new keys, of the next version.
func (d ActiveDirectory) SetPassword(t testing.TB, name, password string) {
	t.Helper()
	must(t, d.change(name, "changetype: modify\nreplace: unicodePwd\n"+passwordLine(password)))
}

// Secure is like the function [Secure], with this domain in place of an MIT KDC. The
// cluster must have [Options.Hosts] and one node.
func (d ActiveDirectory) Secure(c *Cluster) error { return c.secureWith(d.KDC) }

func (d ActiveDirectory) change(name, record string) error {
	ldbmodify := d.command("ldbmodify", "--url", filepath.Join(d.Dir, "private", "sam.ldb"))
	ldbmodify.Env = append(ldbmodify.Env, "SMB_CONF_PATH="+filepath.Join(d.Dir, "etc", "smb.conf"))
	ldbmodify.Stdin = strings.NewReader(fmt.Sprintf("dn: CN=%s,CN=Users,DC=yarnkit,DC=test\n%s\n", accountName(name), record))
	return run(ldbmodify)
}

func accountName(principal string) string {
	return strings.NewReplacer("/", "-", domain, "").Replace(principal)
}

func passwordLine(password string) string {
	quoted, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(`"` + password + `"`)
	return "unicodePwd:: " + base64.StdEncoding.EncodeToString([]byte(quoted))
}
