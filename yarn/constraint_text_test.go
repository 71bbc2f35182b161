package yarn_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/yarn"
)

var placementSpecs = map[string][]yarn.Placement{
	"zk(3),NOTIN,NODE,zk:hbase(5), in, rack, zk, not-self/web": {
		{Tag: "zk", Count: 3, Constraint: yarn.AntiAffinity{Tags: []string{"zk"}}},
		{Tag: "hbase", Count: 5, Constraint: yarn.Affinity{Scope: yarn.ScopeRack, Tags: []string{"zk", "not-self/web"}}},
	},
	"a(1),AND(CARDINALITY,NODE,a,b,0,2:or(os=rocky:os!=centos,arch)):b(2)": {
		{Tag: "a", Count: 1, Constraint: yarn.AllOf{
			yarn.Cardinality{Tags: []string{"a", "b"}, Max: 2},
			yarn.AnyOf{
				yarn.HasAttribute{Name: "os", Value: "rocky"},
				yarn.AllOf{yarn.LacksAttribute{Name: "os", Value: "centos"}, yarn.LacksAttribute{Name: "os", Value: "arch"}},
			},
		}},
		{Tag: "b", Count: 2},
	},
	"nm.yarn.io/java=17,21": {
		{Constraint: yarn.AnyOf{yarn.HasAttribute{Name: "nm.yarn.io/java", Value: "17"}, yarn.HasAttribute{Name: "nm.yarn.io/java", Value: "21"}}},
	},
}

func TestParsePlacementSpecReadsJavasText(t *testing.T) {
	for text, want := range placementSpecs {
		got, err := yarn.ParsePlacementSpec(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
}

func TestParsePlacementSpecNamesTheCause(t *testing.T) {
	for text, cause := range map[string]string{
		" ":                            "empty",
		"zk=3,NOTIN,NODE,zk":           "a tag and a count",
		"os=a:zk(1)":                   "a tag and a count",
		"zk(3),NEAR,NODE,zk":           "IN, NOTIN or CARDINALITY",
		"zk(3),IN,HOST,zk":             "NODE or RACK",
		"zk(3),IN,NODE":                "not a constraint",
		"zk(3),AND(IN,NODE,zk":         "not a constraint",
		"zk(3),AND()":                  "no constraint",
		"zk(3),CARDINALITY,NODE,1,2":   "takes a scope, tags",
		"zk(3),CARDINALITY,NODE,a,1,x": "not a count",
		"zk(99999999999)":              "not a count",
		"zk(1)," + strings.Repeat("OR(", 40) + "a=b" + strings.Repeat(")", 40): "more than 32 deep",
		strings.Repeat("a(1):", 1<<20):                                         "above the limit",
	} {
		_, err := yarn.ParsePlacementSpec(text)
		assert.ErrorContains(t, err, cause)
	}
}

func FuzzParsePlacementSpec(f *testing.F) {
	for text := range placementSpecs {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		placements, err := yarn.ParsePlacementSpec(text)
		require.NotEqual(t, err != nil, len(placements) > 0)
		for _, p := range placements {
			require.True(t, p.Count >= 0 && (p.Tag != "" || p.Constraint != nil), p)
		}
	})
}
