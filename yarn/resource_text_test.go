package yarn_test

import (
	"encoding/json"
	"flag"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/yarn"
)

var clusterTypes = yarn.ResourceTypes{yarn.ResourceGPU: "", "scratch": "Mi", "resource2": ""}

func TestResourcePrintsAsHadoopDoes(t *testing.T) {
	assert.Equal(t, "<memory:4, vCores:2, resource2: 8>", res(4, 2, 8).String())
	assert.Equal(t, "<memory:1024, vCores:1>", res(1024, 1, 0).String())
	assert.Equal(t, "<memory:-1, vCores:0, resource2: -2>", res(-1, 0, -2).String())
}

func TestParseResourceReadsWhatPeopleType(t *testing.T) {
	for text, want := range map[string]yarn.Resource{
		"memory-mb=2Gi,vcores=2,yarn.io/gpu=1": res(2048, 2, 0).With(yarn.ResourceGPU, 1),
		"[memory=512, vcores = 1 ,]":           res(512, 1, 0),
		"scratch=4Gi":                          yarn.Resource{}.With("scratch", 4096),
		"scratch=1 G":                          yarn.Resource{}.With("scratch", 954),
		"scratch=300":                          yarn.Resource{}.With("scratch", 300),
		"":                                     {},
	} {
		got, err := yarn.ParseResource(text, clusterTypes)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
}

func TestSizesMeanWhatPeopleMeanByThem(t *testing.T) {
	for text, want := range map[string]int64{
		"6144m": 6144, "6144mb": 6144, "6144 MB": 6144, "6144MiB": 6144, "6144mi": 6144, "6291456K": 6144,
		"6g": 6144, "6GB": 6144, "6 GiB": 6144, "6gi": 6144, "1t": 1 << 20, "1.5g": 1536, "0.1Gi": 103, "010g": 10240,
		"6G": 5723, "6144M": 5860, // Hadoop's own decimal units
	} {
		got, err := yarn.ParseResource("Memory="+text+",scratch="+text+",vCores=1500m", clusterTypes)
		require.NoError(t, err, text)
		assert.Equal(t, res(want, 2, 0).With("scratch", want), got, text)
	}
}

func TestParseResourceNamesTheCause(t *testing.T) {
	for text, cause := range map[string]string{
		"gpu=1":                       `did you mean "yarn.io/gpu"`,
		"scrach=1":                    `did you mean "scratch"`,
		"tape=1":                      `"tape": the cluster has resource2, scratch, yarn.io/gpu`,
		"memory-mb=2n":                `unknown unit "n" for a size`,
		"memory-mb=2p":                `unknown unit "p" for a size`,
		"memory-mb=2gigs":             `unknown unit "gigs"`,
		"yarn.io/gpu=2g":              `unknown unit "g"`,
		"memory=9999999999999999999g": "too large",
		"memory-mb=1.5":               "whole amount",
		"vcores":                      "whole amount",
		"memory=1,memory-mb=2":        "given twice",
		"vcores=99999999999999999999": "too large",
		strings.Repeat("a=1,", 1<<20): "above the limit",
	} {
		_, err := yarn.ParseResource(text, clusterTypes)
		assert.ErrorContains(t, err, cause)
	}
	_, err := yarn.ParseResource("scratch=4Gi", nil)
	assert.ErrorContains(t, err, "bare number")
	assert.ErrorIs(t, clusterTypes.Check(yarn.Resource{}.With("GPU", 1)), yarn.ErrUnknownResource)
	assert.NoError(t, clusterTypes.Check(res(1, 1, 1)))
}

func TestResourceSurvivesJSONAndFlags(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		want := randomResource(random)
		var fromJSON, fromFlag yarn.Resource
		data, err := json.Marshal(want)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(data, &fromJSON))
		require.Equal(t, want, fromJSON)

		text, err := want.MarshalText()
		require.NoError(t, err)
		flags := flag.NewFlagSet("", flag.ContinueOnError)
		flags.TextVar(&fromFlag, "size", yarn.Resource{}, "")
		require.NoError(t, flags.Parse([]string{"-size", string(text)}))
		require.Equal(t, want, fromFlag)
	}
}

func FuzzParseResource(f *testing.F) {
	f.Add("[memory-mb=2Gi,vcores=2,yarn.io/gpu=1]")
	f.Add("memory=1.5g,scratch=6144m")
	f.Add("scratch=-9000 P,,memory=1")
	f.Fuzz(func(t *testing.T, text string) {
		for _, types := range []yarn.ResourceTypes{nil, clusterTypes} {
			r, err := yarn.ParseResource(text, types)
			if err != nil || len(text) > 8<<10 {
				continue
			}
			printed, _ := r.MarshalText()
			again, err := yarn.ParseResource(string(printed), types)
			require.NoError(t, err)
			require.Equal(t, r, again)
		}
	})
}
