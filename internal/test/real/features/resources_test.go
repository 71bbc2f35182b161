//go:build hadoop

package features

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/test/real/rig"
	"github.com/yarnkit/yarnkit/yarn"
)

func TestGrantsHoldEveryResourceTypeInTheClustersUnit(t *testing.T) {
	c := cluster(t)
	m := rig.MasterIn(t, c, "default")
	types, err := m.Client.ResourceTypes(t.Context())
	require.NoError(t, err)
	assert.Equal(t, yarn.ResourceTypes{"memory-mb": "Mi", "vcores": "", "resource2": "", "scratch": "Mi", "yarn.io/gpu": ""}, types)
	assert.Equal(t, types, m.RM.Cluster().ResourceTypes)

	size, err := yarn.ParseResource("memory-mb=1500,vcores=3,resource2=2,scratch=1G,yarn.io/gpu=1", types)
	require.NoError(t, err)
	want := yarn.Resource{MemoryMB: 2048, VCores: 3}.With("resource2", 2).With("scratch", 954).With(yarn.ResourceGPU, 1)
	assert.Equal(t, want, size.Normalize(yarn.SizeLimits{Min: rig.Small, Step: rig.Small, Max: m.RM.Cluster().MaxResource}))

	container := m.Start(spec{Partition: "x", Resource: size}, rig.Sleep)
	assert.Equal(t, want, container.Resource)
	m.OnNode(container, func(c *assert.CollectT, s yarn.ContainerStatus) { assert.Equal(c, want, s.Resource) })
}

func TestACustomTypeLimitsHowManyContainersFit(t *testing.T) {
	m := rig.MasterIn(t, cluster(t), "default")
	request := m.Ask(spec{Count: 3, Partition: "x", Resource: rig.Small.With(yarn.ResourceGPU, 1)})
	held := m.Grants(request, 2)
	m.NoGrantComes()
	m.Release(held[0])
	assert.EqualValues(t, 1, m.Grants(request, 1)[0].Resource.Get(yarn.ResourceGPU))
}

func TestAnUnknownResourceNameIsAnErrorAndNeverASilentGrant(t *testing.T) {
	m := rig.MasterIn(t, cluster(t), "default")
	size := rig.Small.With("gpu", 1)
	_, requestErr := m.RM.Request(spec{Resource: size})
	_, submitErr := m.Client.Submit(t.Context(), yarn.SubmissionContext{Master: rig.Sleep, MasterResource: size})
	for _, err := range []error{requestErr, submitErr} {
		assert.ErrorIs(t, err, yarn.ErrUnknownResource)
		assert.ErrorContains(t, err, `did you mean "yarn.io/gpu"?`)
	}

	size = rig.Small.With(yarn.ResourceGPU, 3)
	_, requestErr = m.RM.Request(spec{Resource: size})
	_, submitErr = m.Client.Submit(t.Context(), yarn.SubmissionContext{Master: rig.Sleep, MasterResource: size})
	for _, err := range []error{requestErr, submitErr} {
		assert.ErrorIs(t, err, yarn.ErrInvalidRequest)
		assert.ErrorContains(t, err, "maximum")
	}
}

func TestAProfileFillsInWhatARequestLeavesOut(t *testing.T) {
	m := rig.MasterIn(t, cluster(t), "default")
	big := yarn.Resource{MemoryMB: 2048, VCores: 2}.With("scratch", 1024)
	profiles, err := m.Client.ResourceProfiles(t.Context())
	require.NoError(t, err)
	assert.Equal(t, big, profiles["big"])
	assert.ElementsMatch(t, []string{"big", "default", "minimum", "maximum"}, slices.Collect(maps.Keys(profiles)))

	overrides := yarn.Resource{VCores: 3}.With("resource2", 1)
	want, err := m.Client.ResourceProfile(t.Context(), "big", overrides)
	require.NoError(t, err)
	assert.Equal(t, big.Max(overrides), want)
	assert.Equal(t, big, m.Take(spec{Profile: "big"})[0].Resource)
	assert.Equal(t, want, m.Take(spec{Profile: "big", Resource: overrides})[0].Resource)

	_, err = m.RM.Request(spec{Profile: "bug"})
	assert.ErrorContains(t, err, `did you mean "big"?`)
}

func TestASizeWithinTheMaximumThatFitsNoNodeIsPointedOut(t *testing.T) {
	c := cluster(t)
	relabel(t, c, "x", "x")
	m := rig.MasterIn(t, c, "default")
	size := rig.Small.With(yarn.ResourceGPU, 1) // The one node of the default partition has none.
	require.True(t, size.FitsIn(m.RM.Cluster().MaxResource))
	request := m.Ask(spec{Resource: size})
	m.NoGrantComes()

	why, err := request.Explain(t.Context())
	require.NoError(t, err)
	assert.Equal(t, client.WaitTooLarge, why.Cause, why.Sentence)
	assert.Contains(t, why.Sentence, yarn.ResourceGPU)

	request.Cancel()
	assert.Equal(t, rig.Small, m.Take(spec{})[0].Resource)
}
