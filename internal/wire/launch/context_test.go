package launch_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/yarnkit/yarnkit/internal/wire/launch"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

var (
	program  = []string{"true"}
	modified = time.UnixMilli(1700000000123)
)

func withFiles(files ...yarn.LocalFile) yarn.Launch { return yarn.Launch{Args: program, Files: files} }

func file(name, url string) yarn.LocalFile {
	return yarn.LocalFile{Name: name, URL: url, ModTime: modified}
}

func variables(count, size int) map[string]string {
	env := map[string]string{}
	for i := range count {
		env[fmt.Sprintf("V%02d", i)] = strings.Repeat("a", size)
	}
	return env
}

func TestALaunchJustWithinTheLimitsIsAccepted(t *testing.T) {
	l := withFiles(file(strings.Repeat("a", 255), "file:///a"))
	l.Env = variables(20, 103_000)
	_, err := launch.Context(l, nil)
	require.NoError(t, err)
}

func TestWhatWouldFailOnTheNodeIsRefusedBeforehand(t *testing.T) {
	for cause, l := range map[string]yarn.Launch{
		"no program":                {},
		"both Args and Script":      {Args: program, Script: "true"},
		"command line has 143372":   {Args: []string{"x", strings.Repeat("a", 140<<10-2)}},
		"variable BIG has":          {Args: program, Env: map[string]string{"BIG": strings.Repeat("a", 140<<10)}},
		"have 3000403 bytes in all": {Args: program, Env: variables(30, 100_000)},
		"has 5000 bytes":            {Args: program, Env: map[string]string{strings.Repeat("A", 5000): ""}},
		"255 bytes between slashes": withFiles(file("lib/"+strings.Repeat("é", 128), "file:///a")),
		"4095 in all":               withFiles(file(strings.Repeat("a/", 2048)+"a", "file:///a")),
		"not UTF-8":                 {Args: []string{"echo", "\xff"}},
		"NUL byte":                  {Script: "a\x00"},
		"cannot name":               {Args: program, Env: map[string]string{"A;B": ""}},
		"HOME cannot be set":        {Args: program, Env: map[string]string{"HOME": "/"}},
		"in both Env and ExpandEnv": {Args: program, Env: map[string]string{"A": ""}, ExpandEnv: map[string]string{"A": ""}},
		"inside the working":        withFiles(file("../a", "file:///a")),
		"cannot link a name":        withFiles(file("$(id)", "file:///a")),
		`source "file:///a$b"`:      withFiles(file("a", "file:///a$b")),
		"wildcard":                  withFiles(file("lib/*", "file:///a")),
		"not a URL":                 withFiles(file("a", "/a")),
		"two files":                 withFiles(file("a", "file:///a"), file("a", "file:///b")),
		"same source":               withFiles(file("a", "file:///a"), file("b", "file:///a")),
		"modification time":         withFiles(yarn.LocalFile{Name: "a", URL: "file:///a"}),
		"can be unpacked":           withFiles(yarn.LocalFile{Name: "a", URL: "file:///a.tar.xz", ModTime: modified, Unpack: true}),
		"unknown visibility":        withFiles(yarn.LocalFile{Name: "a", URL: "file:///a", ModTime: modified, Visibility: 7}),
	} {
		_, err := launch.Context(l, nil)
		assert.ErrorIs(t, err, yarn.ErrInvalidRequest, cause)
		assert.ErrorContains(t, err, cause)
	}
}

func TestASourceHasNoEmptyPartsNoPortZeroAndNoPercentEncoding(t *testing.T) {
	for url, want := range map[string]*protocol.URL{
		"hdfs://ns1/a b/50%20.txt": {Scheme: new("hdfs"), Host: new("ns1"), Port: new(int32(-1)), File: new("/a b/50%20.txt")},
		"hdfs://nn:8020/a#b?c":     {Scheme: new("hdfs"), Host: new("nn"), Port: new(int32(8020)), File: new("/a#b?c")},
		"file:///tmp/a":            {Scheme: new("file"), Port: new(int32(-1)), File: new("/tmp/a")},
		"abfs://box@store/a":       {Scheme: new("abfs"), UserInfo: new("box"), Host: new("store"), Port: new(int32(-1)), File: new("/a")},
	} {
		files, err := launch.Files([]yarn.LocalFile{file("a", url)})
		require.NoError(t, err)
		assert.True(t, proto.Equal(want, files[0].GetValue().GetResource()), "%s became %v", url, files[0])
	}
}

func TestAFileAlwaysHasATypeAVisibilityAndItsTimeInMilliseconds(t *testing.T) {
	files, err := launch.Files([]yarn.LocalFile{file("a", "file:///a")})
	require.NoError(t, err)
	resource := files[0].GetValue()
	assert.Equal(t, protocol.LocalResourceType_FILE.Enum(), resource.Type)
	assert.Equal(t, protocol.LocalResourceVisibility_APPLICATION.Enum(), resource.Visibility)
	assert.EqualValues(t, 1700000000123, resource.GetTimestamp())
}

func TestWhatIsEmptyIsAbsentOnTheWire(t *testing.T) {
	context, err := launch.Context(yarn.Launch{Args: program}, []byte{})
	require.NoError(t, err)
	assert.Nil(t, context.Tokens)
	assert.Nil(t, context.ContainerRetryContext)
	assert.Empty(t, context.ApplicationAcls)
}

func TestRetryPolicyAndAccessReachTheWire(t *testing.T) {
	context, err := launch.Context(yarn.Launch{
		Args:   program,
		Retry:  yarn.RetryPolicy{MaxRetries: 2, ExitCodes: []int{7}, Interval: time.Second},
		Access: yarn.Access{View: yarn.ACL{Groups: []string{"ops", "dev"}}},
	}, nil)
	require.NoError(t, err)
	assert.True(t, proto.Equal(&protocol.ContainerRetryContext{
		RetryPolicy: protocol.ContainerRetryPolicy_RETRY_ON_SPECIFIC_ERROR_CODES.Enum(),
		ErrorCodes:  []int32{7}, MaxRetries: new(int32(2)), RetryInterval: new(int32(1000)),
	}, context.GetContainerRetryContext()))
	assert.Equal(t, " ops,dev", context.GetApplicationAcls()[0].GetAcl())
}
