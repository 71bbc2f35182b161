package appsubmit_test

import (
	"context"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// submitOffline submits with no cluster. A spec that passes the local checks
// ends with context.Canceled, at its first dial.
func submitOffline(t *testing.T, credentials *auth.Credentials, platform string, spec appsubmit.Spec) error {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	staging := filepath.Join(t.TempDir(), "staging")
	conf := yarnconf.New(map[string]string{
		"yarn.resourcemanager.hostname": "127.0.0.1", "yarnkit.staging-dir": staging, "yarnkit.node-platform": platform,
	})
	rm, err := client.New(conf, client.Options{Credentials: credentials, Dial: func(context.Context, string, string) (net.Conn, error) {
		cancel()
		return nil, net.ErrClosed
	}})
	require.NoError(t, err)
	defer rm.Close()
	_, err = appsubmit.Submit(ctx, rm, spec)
	assert.NoDirExists(t, staging)
	return err
}

func writeFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func withFiles(files ...appsubmit.File) appsubmit.Spec {
	return appsubmit.Spec{Master: appsubmit.Master{Args: []string{"true"}}, Files: files}
}

func TestBadSpecsAreRefusedBeforeAnyIO(t *testing.T) {
	type file = appsubmit.File
	text := writeFile(t, "a.txt", "a")
	for fault, spec := range map[string]appsubmit.Spec{
		"has no program":                   {},
		"both Args and Script":             {Master: appsubmit.Master{Args: []string{"a"}, Script: "b"}},
		"holds a NUL byte":                 {Master: appsubmit.Master{Args: []string{"a\x00"}}},
		"unmanaged ApplicationMaster":      {Unmanaged: true, Master: appsubmit.Master{Args: []string{"a"}}},
		"needs a Principal":                {Master: appsubmit.Master{Script: "a"}, Keytab: appsubmit.Keytab{Path: text}},
		"needs a Path":                     withFiles(file{Content: []byte("a")}),
		"both a Path and Content":          withFiles(file{Path: text, Content: []byte("a")}),
		"can be unpacked":                  withFiles(file{Path: text, Name: "a.zip", Unpack: true}),
		"cannot be public":                 withFiles(file{Path: text, Visibility: yarn.VisibilityPublic}),
		`two files are named "a.txt"`:      withFiles(file{Path: text}, file{Name: "a.txt"}),
		`"env/a" would lie inside "env"`:   withFiles(file{Name: "env/a"}, file{Name: "env"}),
		`has its own "tmp"`:                withFiles(file{Name: "tmp"}),
		"inside the working directory":     withFiles(file{Name: "../a"}),
		`something other than "$(reboot)"`: withFiles(file{Name: "$(reboot)"}),
	} {
		err := submitOffline(t, auth.New("ada"), "", spec)
		assert.ErrorIs(t, err, yarn.ErrInvalidRequest, fault)
		assert.ErrorContains(t, err, fault)
	}

	gone := filepath.Join(t.TempDir(), "gone")
	for _, spec := range []appsubmit.Spec{withFiles(file{Path: gone}), {Master: appsubmit.Master{Executable: gone}}} {
		err := submitOffline(t, auth.New("ada"), "", spec)
		assert.ErrorIs(t, err, fs.ErrNotExist)
		assert.ErrorContains(t, err, gone)
	}
}

func TestABinaryForAnotherPlatformIsRefusedWithTheBuildCommand(t *testing.T) {
	elf := func(system, machine string) string {
		return "\x7fELF\x02\x01\x01" + system + "\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00" + machine + "\x00"
	}
	const macOS = "\xcf\xfa\xed\xfe\x0c\x00\x00\x01"
	for _, c := range []struct{ header, nodes, fault string }{
		{macOS, "", "built for darwin and the cluster's nodes run linux; build it with `CGO_ENABLED=0 GOOS=linux GOARCH=amd64 go build ."},
		{"MZ\x90\x00", "", "built for windows"},
		{elf("\x09", "\x3e"), "", "built for freebsd/amd64"},
		{elf("\x00", "\x3e"), "linux/arm64", "GOOS=linux GOARCH=arm64"},
		{elf("\x00", "\xb7"), "", ""},
		{macOS, "darwin/arm64", ""},
		{"#!/bin/sh\n", "linux/amd64", ""},
	} {
		err := submitOffline(t, auth.New("ada"), c.nodes, appsubmit.Spec{Master: appsubmit.Master{Executable: writeFile(t, "app", c.header)}})
		if c.fault == "" {
			assert.ErrorIs(t, err, context.Canceled)
		} else {
			assert.ErrorContains(t, err, c.fault)
		}
	}

	err := submitOffline(t, auth.New("ada"), "plan9/arm", appsubmit.Spec{Master: appsubmit.Master{Executable: appsubmit.Self}})
	assert.ErrorContains(t, err, "go build github.com/yarnkit/yarnkit/appsubmit")
}
