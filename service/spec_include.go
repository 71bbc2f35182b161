package service

import (
	"context"
	"maps"
	"reflect"
	"slices"
)

// include replaces each component whose artifact is a saved service by that service's components.
func (s Spec) include(ctx context.Context, from sources, root place) Spec {
	var components []Component
	replacements := map[string][]string{}
	for i, c := range s.Components {
		if !c.isService() {
			components = append(components, c)
			continue
		}
		at := root.component(i, c.Name)
		if !reflect.DeepEqual(c, Component{Name: c.Name, Artifact: c.Artifact, Dependencies: c.Dependencies}) {
			at.warn("a SERVICE is included as it was saved, so only name, artifact and dependencies have an effect")
		}
		other, err := from.saved(ctx, c.Artifact.ID)
		if err != nil {
			at.in("artifact.id").fail("%w", err)
			continue
		}
		for _, included := range other.Components {
			included = other.standalone(included, at.in("artifact.id"))
			included.Dependencies = slices.Concat(included.Dependencies, c.Dependencies)
			components, replacements[c.Name] = append(components, included), append(replacements[c.Name], included.Name)
		}
	}
	// An included component may have the name of the one that it replaces, and is then meant by it.
	for _, c := range components {
		delete(replacements, c.Name)
	}
	for i, c := range components {
		components[i].Dependencies = nil
		for _, name := range c.Dependencies {
			names, replaced := replacements[name]
			if !replaced {
				names = []string{name}
			}
			components[i].Dependencies = append(components[i].Dependencies, names...)
		}
	}
	s.Components = components
	return s
}

// standalone returns one of a saved service's components with all that it inherits.
func (s Spec) standalone(c Component, at place) Component {
	if c.Artifact == (Artifact{}) {
		c.Artifact = s.Artifact
	}
	if c.Resource.isZero() {
		c.Resource = s.Resource
	}
	inherited := maps.Clone(s.Configuration.Properties)
	maps.DeleteFunc(inherited, func(key, _ string) bool { return !slices.Contains(componentProperties, key) })
	own := c.Configuration
	c.Configuration = Configuration{Properties: overlay(inherited, own.Properties), Env: overlay(s.Configuration.Env, own.Env)}
	local := isLocalSource(c.Artifact.ID)
	for _, file := range mergeFiles(placeFiles(s.Configuration.Files, at), placeFiles(own.Files, at)) {
		c.Configuration.Files = append(c.Configuration.Files, file.File)
		local = local || isLocalSource(file.Source)
	}
	if local {
		at.fail("the service %s cannot be included, as its component %s has local files", s.Name, c.Name)
	}
	if c.isService() {
		at.fail("the service %s cannot be included, as its component %s is another service", s.Name, c.Name)
	}
	return c
}
