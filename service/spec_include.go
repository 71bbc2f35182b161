package service

import (
	"context"
	"maps"
	"reflect"
	"slices"
)

func (c Component) isService() bool { return c.Artifact.Type == ArtifactService }

// amends reports whether c is incomplete, but may be a change to a component of an included service.
func (s Spec) amends(c Component) bool {
	return c.Command == "" && slices.ContainsFunc(s.Components, Component.isService)
}

// include replaces each component whose artifact is a saved service by that service's components.
func (s Spec) include(ctx context.Context, from sources, root place) Spec {
	own, replacements := slices.DeleteFunc(slices.Clone(s.Components), Component.isService), map[string][]string{}
	var added []Component
	for i, c := range s.Components {
		if !c.isService() {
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
			if j := slices.IndexFunc(own, func(o Component) bool { return o.Name == included.Name }); j >= 0 {
				included, own = own[j].over(included, at), slices.Delete(own, j, j+1)
			}
			added, replacements[c.Name] = append(added, included), append(replacements[c.Name], included.Name)
		}
	}
	components := slices.Concat(own, added)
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
	c.Configuration = c.Configuration.over(Configuration{Properties: inherited, Env: s.Configuration.Env, Files: s.Configuration.Files}, at)
	if isLocalSource(c.Artifact.ID) || slices.ContainsFunc(c.Configuration.Files, func(f File) bool { return isLocalSource(f.Source) }) {
		at.fail("the service %s cannot be included, as its component %s has local files", s.Name, c.Name)
	}
	if c.isService() {
		at.fail("the service %s cannot be included, as its component %s is another service", s.Name, c.Name)
	}
	return c
}

// over returns c with what it leaves out taken from base.
func (c Component) over(base Component, at place) Component {
	if c.Command != "" {
		base.Count = c.Count // It is required with a command, so zero is meant.
	}
	c.Configuration = c.Configuration.over(base.Configuration, at)
	for field, value := range reflect.ValueOf(&c).Elem().Fields() {
		if value.IsZero() {
			value.Set(reflect.ValueOf(base).FieldByIndex(field.Index))
		}
	}
	return c
}

func (c Configuration) over(base Configuration, at place) Configuration {
	both := Configuration{Properties: overlay(base.Properties, c.Properties), Env: overlay(base.Env, c.Env)}
	for _, file := range mergeFiles(placeFiles(base.Files, at), placeFiles(c.Files, at)) {
		both.Files = append(both.Files, file.File)
	}
	return both
}
