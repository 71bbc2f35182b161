package shortname

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/yarnconf"
)

const refused = "!"

// cases give a name's short name under Hadoop's mechanism and, where that differs, under MIT's. The default realm is R.
var cases = []struct{ rules, name, want, wantMIT string }{
	{"DEFAULT", "alice@R", "alice", ""},
	{"DEFAULT", "nn/h1@R", "nn", ""},
	{"DEFAULT/L", "Alice@R", "Alice", ""},
	{"DEFAULT", "alice@OTHER", refused, "alice@OTHER"},
	{"DEFAULT", "nn/h1", refused, "nn/h1"},
	{"DEFAULT", "a/b/c@R", refused, ""},
	{"DEFAULT", "alice@corp.test@R", refused, ""},
	{"DEFAULT", "a/b/c", "a/b/c", ""},
	{"RULE:[1:$1]s/.*/x/", `CORP\Ann Lee`, `CORP\Ann Lee`, ""},
	{"RULE:[1:$1] RULE:[2:$1]", "etl/h1", "etl", ""},
	{"RULE:[2:$1@$0]([nd]n@.*)s/.*/hdfs/", "nn/h1@R", "hdfs", ""},
	{"RULE:[2:$1@$0]([nd]n@.*)s/.*/hdfs/", "xnn/h1@R", refused, "xnn/h1@R"},
	{`RULE:[1:$1@$0](.*@AD\.TEST)s/@.*///L`, "Carol@AD.TEST", "carol", ""},
	{`RULE:[1:$1@$0](.*@\QAD.TEST\E$)s/@\QAD.TEST\E$//L`, "Carol@AD.TEST", "carol", ""},
	{`RULE:[1:$1]s/\./_/`, "a.b.c@R", "a_b.c", ""},
	{`RULE:[1:$1]s/\./_/g`, "a.b.c@R", "a_b_c", ""},
	{"RULE:[1:$1]s/^svc_(.*)/$1x/", "svc_web@R", "webx", ""},
	{`RULE:[1:$1]s/^svc_(.*)/$12\$\\$0/`, "svc_web@R", `web2$\svc_web`, ""},
	{"RULE:[1:$1]s/^svc_(?<app>.*)/${app}/", "svc_web@R", "web", ""},
	{"RULE:[1:$1]s/(x)?web/$1w/", "web@R", "w", ""},
	{"RULE:[1:$1]s/web/$1/", "web@R", refused, ""},
	{"RULE:[1:$1]s/.*/x/g", "web@R", "xx", ""},
	{"RULE:[1:$1]s/^.*/x/g", "web@R", "x", ""},
	{"RULE:[1:$1](a|ab)s/a/x/", "ab@R", "xb", ""},
	{`RULE:[1:$1](\p{Upper}[\p{Digit}_]+)s/\P{Alpha}//gL`, "U7_0@R", "u", ""},
	{"RULE:[1:$1]()DEFAULT", "bob@R", "bob", ""},
	{"RULE:[1:$2]", "bob@R", refused, ""},
	{"RULE:[1:$1@$0] DEFAULT", "bob@R", refused, "bob@R"},
	{"\n  RULE:[2:$2]\r\n\tRULE:[1:x$1](xann)RULE:[1:y$1]\n", "bob@R", "ybob", ""},
	{"RULE:[1:$1] # a comment", "bob@R", refused, ""},
	{`RULE:[1:$1](ann)s/(?<=a)n//  DEFAULT`, "bob@R", "bob", ""},
}

func shortName(rules, mechanism, name string) (string, error) {
	return Of(name, yarnconf.New(map[string]string{keyRules: rules, keyMechanism: mechanism}), func() string { return "R" })
}

func outcome(rules, mechanism, name string) string {
	short, err := shortName(rules, mechanism, name)
	if err != nil {
		return refused
	}
	return short
}

func TestRules(t *testing.T) {
	for _, tc := range cases {
		assert.Equal(t, tc.want, outcome(tc.rules, "", tc.name), tc)
		if tc.wantMIT == "" {
			tc.wantMIT = tc.want
		}
		assert.Equal(t, tc.wantMIT, outcome(tc.rules, "MIT", tc.name), tc)
	}
}

func TestTheDefaultRulesDependOnKerberos(t *testing.T) {
	conf, realm := yarnconf.New(nil), func() string { return "R" }
	short, err := Of("alice@OTHER", conf, realm)
	require.NoError(t, err)
	assert.Equal(t, "alice", short)

	_, err = Of("alice@OTHER", conf.With("hadoop.security.authentication", "kerberos"), realm)
	assert.EqualError(t, err, `hadoop.security.auth_to_local gives no short name for "alice@OTHER": no rule applies`)
}

func TestARuleThatGoCannotRunIsNamed(t *testing.T) {
	_, err := shortName(`RULE:[1:$1]s/(?<=a)n// DEFAULT`, "", "ann@R")
	assert.ErrorContains(t, err, "RULE:[1:$1]s/(?<=a)n//: yarnkit cannot run this regular expression")
}

func FuzzRules(f *testing.F) {
	for _, tc := range cases {
		f.Add(tc.rules, tc.name)
	}
	f.Fuzz(func(t *testing.T, rules, name string) {
		if short, err := shortName(rules, "", name); err == nil && strings.Contains(name, "@") {
			require.False(t, strings.ContainsAny(short, separators))
		}
	})
}
