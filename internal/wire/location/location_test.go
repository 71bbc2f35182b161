package location

import (
	"path"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLocationsTakeWhatTheyLackFromTheDefault(t *testing.T) {
	for _, test := range []struct{ defaultFS, text, want string }{
		{"namenode:8020", "/a", "hdfs://namenode:8020/a"},
		{"namenode", "hdfs:/a", "hdfs://namenode/a"},
		{"10.0.0.1:9000", "HDFS:///a%20?#", "hdfs://10.0.0.1:9000/a%20?#"},
		{"hdfs://ns1/", "//other/a", "hdfs://other/a"},
		{"hdfs://ns1/user", "/a:b", "hdfs://ns1/a:b"},
		{"hdfs://ns1", "file:/a", "file:///a"},
		{"hdfs://ns1", "s3a://bucket", "s3a://bucket/"},
		{"viewfs://cluster", "hdfs:///a", "hdfs:///a"},
		{"local", "/a", "file:///a"},
		{"", "/a", "file:///a"},
	} {
		assert.Equal(t, test.want, Parse(test.text).On(ParseDefault(test.defaultFS)).String())
	}
}

func TestOnlyANameWithASchemeAndARootIsAURL(t *testing.T) {
	for text, want := range map[string]bool{
		"hdfs:/a": true, "hdfs://ns1": true, "file:///a": true,
		"/a": false, "a": false, "12:30.log": false, "notes:old": false, "C:/data": false, "dir/a://b": false,
	} {
		assert.Equal(t, want, IsURL(text), text)
	}
}

func TestPasswordsAreNoticed(t *testing.T) {
	for text, want := range map[string]bool{
		"s3a://key:secret@bucket/a": true, "s3a://key:sec/ret@bucket/a": true,
		"abfs://container@account/a": false, "hdfs://nn:8020/a@b": false, "hdfs://nn/a:b@c": false, "hdfs://[::1]:8020/a@b": false,
	} {
		assert.Equal(t, want, Parse(text).HasPassword(), text)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("hdfs://ns1/a b")
	f.Add("file:/a")
	f.Fuzz(func(t *testing.T, text string) {
		if l := Parse(text); l.Scheme != "" && path.IsAbs(l.Path) {
			require.Equal(t, l, Parse(l.String()))
		}
	})
}
