package client_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

func TestCheckPartitionTellsUnknownFromForbidden(t *testing.T) {
	rm := labelledCluster().connect(t)
	for _, c := range []struct {
		queue     string
		partition yarn.Partition
		exists    bool
		want      string
	}{
		{"ml", "fpga", true, `queue "ml" has no access to partition "fpga"; queue "ml" may use the default partition and gpu`},
		{"plain", "gpu", true, `queue "plain" has no access to partition "gpu"; queue "plain" may use only the default partition`},
		{"ml", "GPU", false, `partition "GPU" does not exist (did you mean "gpu"?); queue "ml" may use the default partition and gpu`},
		{"all", "ssd", false, `partition "ssd" does not exist; queue "all" may use the default partition and fpga, gpu`},
		{"made-on-demand", "ssd", false, `partition "ssd" does not exist`},
	} {
		err := rm.CheckPartition(t.Context(), c.queue, c.partition)
		assert.EqualError(t, err, c.want)
		assert.ErrorIs(t, err, yarn.ErrInvalidPartition)
		var unusable *client.PartitionError
		require.ErrorAs(t, err, &unusable)
		assert.Equal(t, c.exists, unusable.Exists, c.want)
	}
	for queue, partition := range map[string]yarn.Partition{"ml": "gpu", "all": "fpga", "plain": yarn.DefaultPartition, "any": ""} {
		assert.NoError(t, rm.CheckPartition(t.Context(), queue, partition))
	}
}

func TestAnUnknownQueueIsAnErrorThoughTheResourceManagerGivesNone(t *testing.T) {
	_, err := labelledCluster().connect(t).Queue(t.Context(), "root.plane")
	assert.ErrorIs(t, err, yarn.ErrQueueNotFound)
	assert.ErrorContains(t, err, `did you mean "root.plain"?`)
}

func TestAClusterTooOldForTypesRefusesThemToo(t *testing.T) {
	s := script{}
	on(s, func(*protocol.GetAllResourceTypeInfoRequest) (*protocol.GetAllResourceTypeInfoResponse, error) {
		return nil, &yarn.RemoteError{Class: "org.apache.hadoop.ipc.RpcNoSuchMethodException"}
	})
	rm := s.connect(t)
	size := yarn.Resource{MemoryMB: 1024, VCores: 1}
	assert.NoError(t, rm.CheckResource(t.Context(), size))
	assert.ErrorIs(t, rm.CheckResource(t.Context(), size.With(yarn.ResourceGPU, 1)), yarn.ErrUnknownResource)
}

func TestResourceProfileTakesOverridesAboveZero(t *testing.T) {
	big := yarn.Resource{MemoryMB: 4096, VCores: 4}.With(yarn.ResourceGPU, 2)
	s := labelledCluster()
	always[*protocol.GetAllResourceProfilesRequest](s, &protocol.GetAllResourceProfilesResponse{
		ResourceProfiles: &protocol.ResourceProfiles{
			ResourceProfilesMap: []*protocol.ResourceProfileEntry{{Name: new("large"), Resources: protocol.FromResource(big)}},
		},
	})
	rm := s.connect(t)

	size, err := rm.ResourceProfile(t.Context(), "large", yarn.Resource{VCores: 2})
	require.NoError(t, err)
	assert.Equal(t, big.With(yarn.ResourceVCores, 2), size)

	_, err = rm.ResourceProfile(t.Context(), "lage", yarn.Resource{})
	assert.ErrorContains(t, err, `did you mean "large"?`)
}

func TestReserveRefusesAStageThatCannotBePlanned(t *testing.T) {
	rm := script{}.connect(t)
	for _, stage := range []yarn.ReservationStage{
		{Count: 0, Duration: time.Hour},
		{Count: 3, Gang: 2, Duration: time.Hour},
		{Count: 2, Gang: -1, Duration: time.Hour},
		{Count: 2},
	} {
		_, err := rm.Reserve(t.Context(), "plan", yarn.Reservation{Stages: []yarn.ReservationStage{stage}})
		assert.ErrorIs(t, err, yarn.ErrInvalidRequest, "%+v", stage)
	}
}

func TestDelegationTokenNamesEveryResourceManager(t *testing.T) {
	for _, c := range []struct{ useIP, host, want string }{
		{"true", "127.0.0.2", "127.0.0.1:8032,127.0.0.2:8032"},
		{"false", "LocalHost", "127.0.0.1:8032,localhost:8032"},
	} {
		s := script{}
		on(s, func(r *protocol.GetDelegationTokenRequest) (*protocol.GetDelegationTokenResponse, error) {
			assert.Equal(t, "yarn", r.GetRenewer())
			issued := yarn.Token{Kind: yarn.TokenRMDelegation, Identifier: []byte("id"), Password: yarn.NewSecret([]byte("secret"))}
			return &protocol.GetDelegationTokenResponse{Token: protocol.FromToken(issued)}, nil
		})
		rm := s.connect(t,
			"hadoop.security.token.service.use_ip", c.useIP,
			"yarn.resourcemanager.ha.enabled", "true",
			"yarn.resourcemanager.ha.rm-ids", "a,b",
			"yarn.resourcemanager.hostname.a", "127.0.0.1",
			"yarn.resourcemanager.hostname.b", c.host)

		token, err := rm.DelegationToken(t.Context(), "yarn")
		require.NoError(t, err)
		assert.Equal(t, c.want, token.Service)
	}
}
