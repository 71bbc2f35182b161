package service

import (
	"strings"

	"github.com/yarnkit/yarnkit/internal/wire/launch"
)

// The variables with which a container picks and sets up its runtime on the NodeManager.
const (
	runtimePrefix    = "YARN_CONTAINER_RUNTIME_"
	runtimeType      = runtimePrefix + "TYPE"
	dockerImage      = runtimePrefix + "DOCKER_IMAGE"
	dockerNetwork    = runtimePrefix + "DOCKER_CONTAINER_NETWORK"
	dockerPrivileged = runtimePrefix + "DOCKER_RUN_PRIVILEGED_CONTAINER"
	dockerMounts     = runtimePrefix + "DOCKER_MOUNTS"
	dockerEntrypoint = runtimePrefix + "DOCKER_RUN_OVERRIDE_DISABLE"
)

func (d *componentDraft) inDocker() bool { return d.Container.Env[runtimeType] == "docker" }

// draftRuntime moves what the NodeManager must see from the command's environment to the container's.
func (d *componentDraft) draftRuntime(c Component, artifact Artifact, network string) {
	env := map[string]string{}
	d.Container.Env = env
	for name, value := range d.Process.Env {
		if strings.HasPrefix(name, runtimePrefix) {
			env[name] = value
			delete(d.Process.Env, name)
		}
	}
	if artifact.ID != "" && (artifact.Type == "" || artifact.Type == ArtifactDocker) {
		env[runtimeType], env[dockerImage] = "docker", artifact.ID
		if artifact.Type == "" && launch.IsArchive(artifact.ID) {
			d.at.in("artifact").warn("with no type this is a Docker image, as in Hadoop; an archive needs the type TARBALL")
		}
	}
	hasCommand := strings.TrimSpace(c.Command) != ""
	if !d.inDocker() {
		if !hasCommand {
			d.at.in("launch_command").fail("this field is required")
		}
		if c.Privileged {
			d.at.in("run_privileged_container").warn("it has no effect without Docker")
		}
		if network != "" {
			d.at.in("configuration.properties").warn("%q has no effect without Docker", networkProperty)
		}
		return
	}
	const why = "an image's own entry point is not supported, as yarnkit's supervisor must start the command"
	if !hasCommand {
		d.at.in("launch_command").fail("this field is required for DOCKER too: %s", why)
	}
	if strings.EqualFold(env[dockerEntrypoint], "true") {
		d.at.in("configuration.env").in(dockerEntrypoint).fail("%s", why)
	}
	if network != "" {
		env[dockerNetwork] = network
	}
	if c.Privileged {
		env[dockerPrivileged] = "true"
	}
}

// mount makes one of the container's files appear at an absolute path in Docker.
func (d *componentDraft) mount(name, target string) {
	d.Container.Env[dockerMounts] = strings.TrimPrefix(d.Container.Env[dockerMounts]+","+name+":"+target+":ro", ",")
}
