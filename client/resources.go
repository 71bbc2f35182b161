package client

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/internal/wire/convert"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// ResourceTypes returns the types that the cluster counts, with their units. Pass them to
// [yarn.ParseResource]. Before Hadoop 3 there are only memory and vcores.
func (c *Client) ResourceTypes(ctx context.Context) (yarn.ResourceTypes, error) {
	reply, err := c.stub.GetResourceTypeInfo(ctx, &protocol.GetAllResourceTypeInfoRequest{})
	if errors.Is(err, yarn.ErrNotSupported) {
		return yarn.ResourceTypes{yarn.ResourceMemory: "Mi", yarn.ResourceVCores: ""}, nil
	}
	if err != nil {
		return nil, err
	}
	return convert.ResourceTypes(reply.GetResourceTypeInfo()), nil
}

// CheckResource returns an error that matches [yarn.ErrUnknownResource] if r holds a type that the
// cluster does not count. It makes no call if r holds only memory and vcores.
func (c *Client) CheckResource(ctx context.Context, r yarn.Resource) error {
	if r == (yarn.Resource{MemoryMB: r.MemoryMB, VCores: r.VCores}) {
		return nil
	}
	types, err := c.ResourceTypes(ctx)
	if err != nil {
		return err
	}
	return types.Check(r)
}

// ResourceProfiles returns the container sizes that the operator has named, and also "minimum" and
// "maximum". Where profiles are switched off, the error matches [yarn.ErrNotSupported].
func (c *Client) ResourceProfiles(ctx context.Context) (map[string]yarn.Resource, error) {
	reply, err := c.stub.GetResourceProfiles(ctx, &protocol.GetAllResourceProfilesRequest{})
	if err != nil {
		return nil, err
	}
	types, err := c.ResourceTypes(ctx)
	if err != nil {
		return nil, err
	}
	return convert.ResourceProfiles(reply.GetResourceProfiles(), types), nil
}

// ResourceProfile returns the size that a profile names, with overrides laid over it as by
// [yarn.Resource.Override]. An unknown name matches [yarn.ErrInvalidRequest].
func (c *Client) ResourceProfile(ctx context.Context, name string, overrides yarn.Resource) (yarn.Resource, error) {
	profiles, err := c.ResourceProfiles(ctx)
	if err != nil {
		return yarn.Resource{}, err
	}
	size, found := profiles[name]
	if !found {
		names := slices.Sorted(maps.Keys(profiles))
		return yarn.Resource{}, fmt.Errorf("%w: no resource profile %.100q%s; the cluster has %s",
			yarn.ErrInvalidRequest, name, text.DidYouMean(name, names), listNames(names))
	}
	return size.Override(overrides), nil
}
