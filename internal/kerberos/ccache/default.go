package ccache

import (
	"cmp"
	"os"
	"os/user"
	"runtime"
	"strconv"
	"strings"
)

// defaultName picks a cache as MIT's library does.
func defaultName(settings Settings) string {
	if name := os.Getenv("KRB5CCNAME"); name != "" {
		return name
	}
	builtIn := "FILE:/tmp/krb5cc_%{uid}"
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		builtIn = "API:"
	}
	uid, euid := strconv.Itoa(os.Getuid()), strconv.Itoa(os.Geteuid())
	return strings.NewReplacer(
		"%{uid}", uid, "%{USERID}", uid, "%{euid}", euid,
		"%{username}", accountName(euid), "%{TEMP}", os.TempDir(), "%{null}", "",
	).Replace(cmp.Or(settings("default_ccache_name"), builtIn))
}

func accountName(uid string) string {
	if account, err := user.LookupId(uid); err == nil {
		return account.Username
	}
	return os.Getenv("USER") // Without cgo, Go cannot look up an account that lives in LDAP.
}
