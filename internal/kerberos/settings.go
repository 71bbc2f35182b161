package kerberos

import (
	"cmp"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
)

// aesKeyTypes are the key types in use, in MIT's order of preference. The
// older ones are retired, and their wrap tokens have other layouts.
var aesKeyTypes = []int32{
	etypeID.AES256_CTS_HMAC_SHA1_96, etypeID.AES128_CTS_HMAC_SHA1_96,
	etypeID.AES256_CTS_HMAC_SHA384_192, etypeID.AES128_CTS_HMAC_SHA256_128,
}

// gokrb5 returns the settings that gokrb5 needs. Each exchange gets its own copy, as it reorders the KDCs in place.
func (p *profile) gokrb5() *config.Config {
	conf := config.New()
	defaults := &conf.LibDefaults
	defaults.DefaultRealm = p.libdefault("default_realm")
	defaults.DNSLookupKDC = !slices.Contains([]string{"n", "no", "false", "nil", "0", "off"}, strings.ToLower(p.libdefault("dns_lookup_kdc")))
	defaults.DefaultTGSEnctypeIDs = p.allowedKeyTypes("default_tgs_enctypes")
	if limit, err := strconv.Atoi(p.libdefault("udp_preference_limit")); err == nil {
		defaults.UDPPreferenceLimit = limit
	}
	if seconds, err := strconv.Atoi(p.libdefault("clockskew")); err == nil {
		defaults.Clockskew = time.Duration(seconds) * time.Second
	}
	kdcs := map[string][]string{}
	for _, r := range slices.Backward(p.relations) {
		switch {
		case r.section == "domain_realm":
			conf.DomainRealm[strings.ToLower(r.key)] = r.value
		case r.section == "realms" && r.key == "kdc":
			kdcs[r.group] = slices.Insert(kdcs[r.group], 0, kdcAddress(r.value))
		}
	}
	// A domain with no leading dot covers the hosts under it too. gokrb5 takes it for one host.
	for domain, realm := range maps.Clone(conf.DomainRealm) {
		if !strings.HasPrefix(domain, ".") {
			conf.DomainRealm["."+domain] = cmp.Or(conf.DomainRealm["."+domain], realm)
		}
	}
	for realm, addresses := range kdcs {
		conf.Realms = append(conf.Realms, config.Realm{Realm: realm, KDC: addresses})
	}
	return conf
}

func kdcAddress(value string) string {
	value, _, _ = strings.Cut(value, " ")
	value = strings.TrimPrefix(strings.TrimPrefix(value, "tcp/"), "udp/")
	if _, _, err := net.SplitHostPort(value); err == nil {
		return value
	}
	return net.JoinHostPort(strings.Trim(value, "[]"), "88")
}

// allowedKeyTypes returns the AES key types that the list under key names, in its order. A
// name after "-" takes types out again. If that leaves none, the KDC chooses among all.
func (p *profile) allowedKeyTypes(key string) (allowed []int32) {
	list := cmp.Or(p.libdefault(key), p.libdefault("permitted_enctypes"))
	for _, word := range strings.Fields(strings.ToLower(strings.ReplaceAll(list, ",", " "))) {
		name, removes := strings.CutPrefix(strings.TrimPrefix(word, "+"), "-")
		for _, keyType := range aesKeyTypes {
			switch at := slices.Index(allowed, keyType); {
			case name != "default" && name != "aes" && etypeID.ETypesByName[name] != keyType:
			case removes && at >= 0:
				allowed = slices.Delete(allowed, at, at+1)
			case !removes && at < 0:
				allowed = append(allowed, keyType)
			}
		}
	}
	if len(allowed) == 0 {
		return slices.Clone(aesKeyTypes)
	}
	return allowed
}
