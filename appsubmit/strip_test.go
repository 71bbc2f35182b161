package appsubmit_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/yarntest"
)

// uploadStripped returns the path of what is staged for an executable.
func (r *rig) uploadStripped(content []byte, cached bool) string {
	r.t.Helper()
	var last appsubmit.Upload
	staged := r.submit(appsubmit.Spec{
		Unmanaged: true, OnUpload: func(u appsubmit.Upload) { last = u },
		Master: appsubmit.Master{Executable: writeFile(r.t, "program", string(content)), Stripped: true, Cached: cached},
	}).Files()[0]
	assert.Equal(r.t, appsubmit.Upload{Sent: staged.Size, Total: staged.Size}, last)
	return strings.TrimPrefix(staged.URL, "file://")
}

func contentOf(t *testing.T, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(name)
	require.NoError(t, err)
	return content
}

func TestAStrippedProgramIsSmallerAndKeepsItsStackTraces(t *testing.T) {
	built := filepath.Join(t.TempDir(), "built")
	out, err := exec.Command("go", "build", "-o", built, writeFile(t, "main.go", "package main\n\nfunc main() { panic(42) }\n")).CombinedOutput()
	require.NoError(t, err, "%s", out)
	whole := contentOf(t, built)

	r := newRig(t, yarntest.Options{Run: idle})
	staged := r.uploadStripped(whole, true)
	if bytes.HasPrefix(whole, []byte(elf.ELFMAG)) {
		assert.Less(t, len(contentOf(t, staged)), len(whole)*3/4)
	} else {
		assert.Len(t, contentOf(t, staged), len(whole))
	}
	assert.Equal(t, staged, r.uploadStripped(whole, true), "the cache knows it again")

	require.NoError(t, os.Chmod(staged, 0o700))
	out, _ = exec.Command(staged).CombinedOutput()
	assert.Regexp(t, `panic: 42(?s:.*)main\.main\(\)\s+\S*main\.go:3`, string(out))
}

// smallELF has a segment up to byte 200, then a section of 56 bytes, and then its table of sections.
func smallELF(t *testing.T) []byte {
	var file bytes.Buffer
	header := elf.Header64{Version: 1, Phoff: 64, Phentsize: 56, Phnum: 1, Shoff: 256, Shentsize: 64, Shnum: 1}
	copy(header.Ident[:], elf.ELFMAG+"\x02\x01\x01")
	for _, part := range []any{header, elf.Prog64{Filesz: 200}, bytes.Repeat([]byte("x"), 136), elf.Section64{Off: 200, Size: 56}} {
		require.NoError(t, binary.Write(&file, binary.LittleEndian, part))
	}
	return file.Bytes()
}

func TestOnlySectionsAreStripped(t *testing.T) {
	r := newRig(t, yarntest.Options{Run: idle, Settings: map[string]string{"yarnkit.node-platform": "linux"}})
	whole := smallELF(t)
	staged := contentOf(t, r.uploadStripped(whole, false))
	require.Len(t, staged, 200)
	assert.Equal(t, whole[64:200], staged[64:])
	file, err := elf.NewFile(bytes.NewReader(staged))
	require.NoError(t, err)
	assert.Len(t, file.Progs, 1)
	assert.Empty(t, file.Sections)

	for name, content := range map[string][]byte{
		"an appended archive": append(smallELF(t), "PK"...),
		"cut short":           whole[:300],
		"stripped already":    staged,
		"a script":            []byte("#!/bin/sh\n" + strings.Repeat("true\n", 100)),
		"empty":               {},
	} {
		assert.Equal(t, content, contentOf(t, r.uploadStripped(content, false)), name)
	}

	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		damaged := smallELF(t)
		damaged[32+random.IntN(88)] = byte(random.Uint32())
		damaged[256+random.IntN(64)] = byte(random.Uint32())
		assert.True(t, bytes.HasPrefix(damaged[64:], contentOf(t, r.uploadStripped(damaged, false))[64:]))
	}
}
