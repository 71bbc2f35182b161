package yarnconf

import (
	"encoding/base64"
	"regexp"
	"strings"
)

const s3Prefix = "fs.s3a."

// In these patterns, the first group is the scope: "fs.s3a." or "fs.s3a.bucket.NAME.".
var (
	s3Key       = regexp.MustCompile(`^(fs\.s3a\.(?:bucket\..+\.)?)(?:server-side-)?encryption\.key$`)
	s3Algorithm = regexp.MustCompile(`^(fs\.s3a\.(?:bucket\..+\.)?)(?:encryption\.|server-side-encryption-)algorithm$`)
	// s3Harmless knows settings by their ends, as a bucket's name may have dots and any word.
	s3Harmless = regexp.MustCompile(`^(fs\.s3a\.(?:bucket\..+\.)?)((aws|assumed\.role)\.credentials\.provider|` +
		`(assumed\.role\.sts\.)?endpoint(\.region)?|path\.style\.access|connection\.ssl\.enabled|proxy\.(host|port|username|ssl\.enabled)|` +
		`assumed\.role\.(arn|policy|session\.(name|duration)))$`)
)

// isS3Secret judges a setting of S3 by its own name, and not by its bucket's.
func (c *Config) isS3Secret(name string) bool {
	if match := s3Key.FindStringSubmatch(name); match != nil {
		return !c.namesKMSKey(name, match[1])
	}
	if s3Harmless.MatchString(name) || s3Algorithm.MatchString(name) {
		return false
	}
	if rest, ok := strings.CutPrefix(name, s3Prefix+"bucket."); ok {
		// Only up to the first dot is it certainly the bucket's name.
		if _, option, found := strings.Cut(rest, "."); found {
			name = s3Prefix + option
		}
	}
	return secretName.MatchString(name)
}

// namesKMSKey reports whether an encryption key's setting holds only a key's name. It is
// false in doubt, because under SSE-C the same setting holds the key itself.
func (c *Config) namesKMSKey(name, scope string) bool {
	if raw, err := base64.StdEncoding.DecodeString(c.Get(name)); err == nil && len(raw) == 32 {
		return false // It has the form of an SSE-C key, whatever the algorithm is today.
	}
	kms := false
	for _, algorithm := range c.algorithmsForKey(scope) {
		switch strings.ToUpper(algorithm) {
		case "SSE-KMS", "DSSE-KMS", "CSE-KMS":
			kms = true
		case "", "AES256": // These use no key.
		default:
			return false
		}
	}
	return kms
}

// algorithmsForKey returns every algorithm that may be used with the key of this scope.
// A bucket inherits the key and the algorithm separately.
func (c *Config) algorithmsForKey(scope string) (algorithms []string) {
	hasOwn := func(scope, name, oldName string) bool { return c.Get(scope+name) != "" || c.Get(scope+oldName) != "" }
	for name := range c.settings {
		match := s3Algorithm.FindStringSubmatch(name)
		if match == nil {
			continue
		}
		inheritsAlgorithm := match[1] == s3Prefix && !hasOwn(scope, "encryption.algorithm", "server-side-encryption-algorithm")
		inheritsKey := scope == s3Prefix && !hasOwn(match[1], "encryption.key", "server-side-encryption.key")
		if match[1] == scope || inheritsAlgorithm || inheritsKey {
			algorithms = append(algorithms, c.Get(name))
		}
	}
	return algorithms
}
