package conformance

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"strconv"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/protocol"
)

var fileCases = cases{
	"files are linked and executable, and archives unpacked by their suffix": func(s *session) {
		tree := fstest.MapFS{"inner/data": {Data: []byte("packed\n"), Mode: 0o644}}
		var zipped, tarred bytes.Buffer
		zipper, gzipper := zip.NewWriter(&zipped), gzip.NewWriter(&tarred)
		tarrer := tar.NewWriter(gzipper)
		require.NoError(s, errors.Join(zipper.AddFS(tree), zipper.Close(), tarrer.AddFS(tree), tarrer.Close(), gzipper.Close()))

		out := s.scratch("out")
		status := s.newMaster().run(withFiles("(./f0 && cat f1/inner/data f2/inner/data f3 && test -f f4) > "+out,
			s.newFile("tool", []byte("#!/bin/sh\necho ran\n"), protocol.LocalResourceType_FILE),
			s.newFile("a.zip", zipped.Bytes(), protocol.LocalResourceType_ARCHIVE),
			s.newFile("a.tar.gz", tarred.Bytes(), protocol.LocalResourceType_ARCHIVE),
			s.newFile("a.rar", []byte("copied\n"), protocol.LocalResourceType_ARCHIVE),
			s.newFile("b.zip", zipped.Bytes(), protocol.LocalResourceType_FILE),
		))
		require.Zero(s, status.GetExitStatus(), status.GetDiagnostics())
		assert.Equal(s, "ran\npacked\npacked\ncopied\n", string(s.awaitFile(out)))
	},

	"a failed download completes with -1000": func(s *session) {
		m := s.newMaster()
		stale, public := s.newFile("stale", nil, protocol.LocalResourceType_FILE), s.newFile("public", nil, protocol.LocalResourceType_FILE)
		*stale.Timestamp++
		public.Visibility = protocol.LocalResourceVisibility_PUBLIC.Enum()
		for phrase, file := range map[string]*protocol.LocalResource{
			"changed on src filesystem":  stale,
			"is not publicly accessible": public,
			"does not exist":             localFile(s.scratch("absent"), protocol.LocalResourceType_FILE),
		} {
			status := m.run(withFiles("true", file))
			assert.EqualValues(s, -1000, status.GetExitStatus())
			assert.Contains(s, status.GetDiagnostics(), phrase)
		}
	},

	"a node keeps its copy when the source goes": func(s *session) {
		m, file := s.newMaster(), s.newFile("data", []byte("x"), protocol.LocalResourceType_FILE)
		m.ask(onlyOn(s.nodes()["/east"], 1, 2)...)
		for _, c := range m.take(2) {
			m.start(c, withFiles("test -s f0", file))
			assert.Zero(s, m.completion(c).GetExitStatus(), m.completion(c).GetDiagnostics())
			require.NoError(s, os.RemoveAll(file.GetResource().GetFile()))
		}
	},
}

func (s *session) newFile(name string, content []byte, kind protocol.LocalResourceType) *protocol.LocalResource {
	path := s.scratch(name)
	require.NoError(s, os.WriteFile(path, content, 0o600))
	file := localFile(path, kind)
	file.Timestamp = new(must(os.Stat(path))(s).ModTime().UnixMilli())
	return file
}

func localFile(path string, kind protocol.LocalResourceType) *protocol.LocalResource {
	return &protocol.LocalResource{
		Resource: &protocol.URL{Scheme: new("file"), Port: new(int32(-1)), File: &path},
		Type:     &kind, Visibility: protocol.LocalResourceVisibility_APPLICATION.Enum(),
	}
}

// withFiles links the files as f0, f1 and so on.
func withFiles(command string, files ...*protocol.LocalResource) *protocol.ContainerLaunchContext {
	spec := shell(command)
	for i, file := range files {
		spec.LocalResources = append(spec.LocalResources, &protocol.StringLocalResourceMap{Key: new("f" + strconv.Itoa(i)), Value: file})
	}
	return spec
}
