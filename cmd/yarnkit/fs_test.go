package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// disk runs fs commands for the user ada, with a default file system that is stored in the folder remote.
// The working folder is another, and holds files with these names, each with its name as content.
type disk struct {
	*testing.T
	confDir, remote string
}

func newDisk(t *testing.T, settings map[string]string, names ...string) disk {
	d := disk{t, t.TempDir(), t.TempDir()}
	all := map[string]string{"fs.defaultFS": "viewfs://c", "fs.viewfs.mounttable.c.linkFallback": "file://" + d.remote}
	maps.Copy(all, settings)
	site := "<configuration>"
	for key, value := range all {
		site += fmt.Sprintf("<property><name>%s</name><value>%s</value></property>", key, value)
	}
	require.NoError(t, os.WriteFile(filepath.Join(d.confDir, "core-site.xml"), []byte(site+"</configuration>"), 0o600))
	t.Setenv("HADOOP_USER_NAME", "ada")
	t.Chdir(t.TempDir())
	for _, name := range names {
		require.NoError(t, errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(name), 0o644)))
	}
	return d
}

func (d disk) fs(args ...string) string {
	d.Helper()
	stdout, _ := expect(d.T, exitOK, append([]string{"--conf", d.confDir, "fs"}, args...)...)
	return stdout
}

func (d disk) fails(code int, want string, args ...string) {
	d.Helper()
	_, stderr := expect(d.T, code, append([]string{"--conf", d.confDir, "fs"}, args...)...)
	assert.Contains(d, stderr, want)
}

func (d disk) paths(args ...string) (paths []string) {
	d.Helper()
	var records []struct{ Path string }
	require.NoError(d, json.Unmarshal([]byte(d.fs(append([]string{"ls", "--json"}, args...)...)), &records))
	for _, record := range records {
		paths = append(paths, record.Path)
	}
	return paths
}

func TestFoldersGoThereAndBack(t *testing.T) {
	d := newDisk(t, map[string]string{"fs.permissions.umask-mode": "027"}, "in/a b.txt", "in/sub/[é]%20.txt")
	require.NoError(t, errors.Join(os.Mkdir("in/empty", 0o755), os.Symlink("a b.txt", "in/link")))
	d.fs("put", "in", "data/")
	assert.Equal(t, []string{"/user/ada/data"}, d.paths())
	assert.Equal(t, []string{"viewfs:///user/ada/data/in/sub"}, d.paths("-d", "viewfs:/user/*/data/in/s*"))
	assert.Len(t, d.paths("-R", "data/in"), 5)
	assert.Regexp(t, `^-rw-r----- +- +10 +\d{4}-\S+ \S+ +/user/ada/data/in/link\n$`, d.fs("ls", "data/in/link"))
	assert.Equal(t, "in/sub/[é]%20.txt", d.fs("cat", "data/in/sub/[é]%20.txt"))
	assert.Equal(t, "in/a b.txtin/a b.txt", d.fs("get", "data/in/{a*,link}", "-"))

	d.fs("mv", "data/in", "/moved/out")
	d.fs("get", "/moved/out")
	assert.DirExists(t, "out/empty")
	content, err := os.ReadFile("out/sub/[é]%20.txt")
	require.NoError(t, err)
	assert.Equal(t, "in/sub/[é]%20.txt", string(content))

	d.fs("mkdir", "-p", "/moved/x/y")
	d.fs("rm", "-rf", "/moved/o*", "/missing", "/missing*")
	assert.Equal(t, []string{"/moved/x", "/moved/x/y"}, d.paths("-R", "/moved"))
}

func TestPutReadsStandardInput(t *testing.T) {
	d := newDisk(t, nil, "piped")
	input, err := os.Open("piped")
	require.NoError(t, err)
	defer input.Close()
	defer func(original *os.File) { os.Stdin = original }(os.Stdin)
	os.Stdin = input
	d.fs("put", "-", "/a")
	assert.Equal(t, "piped", d.fs("cat", "/a"))
	d.fails(exitError, "exists already", "put", "-", "/a")
	d.fails(exitUsage, "goes alone", "put", "-", "piped", "/")
}

func TestMistakesChangeNothing(t *testing.T) {
	d := newDisk(t, nil, "a", "b", "other/a")
	d.fs("put", "a", "/dir/")
	d.fs("put", "b", "/b")
	before := d.paths("-R", "/")

	d.fails(exitError, "/dir/a exists already", "put", "b", "other/a", "/dir")
	d.fails(exitError, "would both become /new/a", "put", "a", "other/a", "/new/")
	d.fails(exitError, "/new is not a folder", "put", "a", "b", "/new")
	d.fails(exitNotFound, "absent", "put", "b", "absent", "/dir")
	d.fails(exitUsage, "a path on this machine", "put", "hdfs:///a", "/dir")
	d.fails(exitError, "exists already", "get", "/b")
	d.fails(exitError, "not a file that could be replaced", "put", "-f", "-", "/dir")
	d.fails(exitError, "exists already", "mv", "/b", "/dir/a")
	d.fails(exitError, "is inside it", "mv", "/dir", "/dir/sub")
	d.fails(exitError, "different file systems", "mv", "/b", "file://"+d.remote+"/c")
	d.fails(exitError, "-r removes it", "rm", "/b", "/dir")
	d.fails(exitError, "the root", "rm", "-r", "/")
	d.fails(exitUsage, "a path is empty", "rm", "-r", "")
	d.fails(exitNotFound, "nothing matches /x*", "rm", "/b", "/x*")
	d.fails(exitError, "is a folder", "cat", "/dir")
	d.fails(exitError, "hadoopfs.Register", "ls", "gs://bucket/")
	d.fails(exitUsage, "unknown command", "cp", "/b", "/c")
	assert.Equal(t, before, d.paths("-R", "/"))

	d.fs("put", "-f", "other/a", "/dir")
	d.fs("mv", "-f", "/dir/a", "/b")
	assert.Equal(t, "other/a", d.fs("cat", "/b"))
}

func TestRemovingUsesTheTrashWhereItIsOn(t *testing.T) {
	d := newDisk(t, map[string]string{"fs.trash.interval": "1440"}, "a")
	for _, flags := range [][]string{nil, nil, {"--skip-trash"}} {
		d.fs("put", "a", "/data/")
		d.fs(append([]string{"rm", "/data/a"}, flags...)...)
	}
	assert.Equal(t, "aa", d.fs("cat", ".Trash/Current/data/a*"))
	d.fs("rm", "-r", ".Trash")
	assert.Empty(t, d.paths())
}

func TestTheTrashOfAnotherLinkIsOnItsOwnFileSystem(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	d := newDisk(t, map[string]string{"fs.trash.interval": "1", "fs.viewfs.mounttable.c.link./linked": "file://" + home + "/data"}, "a")
	d.fs("put", "a", "/linked/")
	d.fails(exitDenied, "part of the mount table", "rm", "-r", "/linked")
	d.fs("rm", "/linked/a")
	assert.FileExists(t, home+"/.Trash/Current"+home+"/data/a")
}

func TestOnlyAURLNeedsNoConfiguration(t *testing.T) {
	d := newDisk(t, nil)
	t.Setenv("HADOOP_CONF_DIR", t.TempDir())
	expect(t, exitOK, "fs", "ls", "file://"+d.remote)
	expect(t, exitNoCluster, "fs", "ls", d.remote)
}

func TestNamesAndContentCannotSteerATerminal(t *testing.T) {
	d := newDisk(t, nil, "dir/"+hostile)
	d.fs("put", "dir", "/")
	assert.NotContains(t, d.fs("ls", "/dir"), "\x1b")
	assert.Equal(t, "dir/"+hostile, d.fs("cat", "/dir/*"), "a pipe gets the bytes")

	var screen bytes.Buffer
	require.NoError(t, (&files{cli: &cli{out: &output{&screen, true}}}).print(strings.NewReader("a\n\x1b[2J")))
	assert.Equal(t, "a\n\\x1b[2J", screen.String())
}

func TestUmasksAsHadoopTakesThem(t *testing.T) {
	for value, want := range map[string]fs.FileMode{"": 0o022, "77": 0o077, "0027": 0o027, "u=rwx,g=rx,o=": 0o027, "a=rx,u=w": 0o022} {
		umask, err := (&files{conf: yarnconf.New(map[string]string{"fs.permissions.umask-mode": value})}).umask()
		require.NoError(t, err)
		assert.Equal(t, want, umask, value)
	}
	newDisk(t, map[string]string{"fs.permissions.umask-mode": "099"}).fails(exitError, "must be like 022", "mkdir", "/a")
}

func TestTheProgressBarFollowsAnUploadThatStartsAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var screen bytes.Buffer
		p := &progress{terminal: &screen, total: 4096}
		content := p.count(bytes.NewReader(make([]byte, 4096))).(io.ReadSeeker)
		_, readErr := content.Read(make([]byte, 3000))
		_, seekErr := content.Seek(2048, io.SeekStart)
		require.NoError(t, errors.Join(readErr, seekErr))
		stop := p.show()
		time.Sleep(barInterval + time.Millisecond)
		stop()
		assert.Equal(t, "\r[============            ]  50%  2.0 KiB of 4.0 KiB  10 KiB/s\x1b[K\r\x1b[K", screen.String())
	})
}

// unfinished lists each file as HDFS does one that is open for writing: shorter than it is.
type unfinished struct{ hadoopfs.FS }

func (u unfinished) Stat(ctx context.Context, name string) (hadoopfs.FileInfo, error) {
	info, err := u.FS.Stat(ctx, name)
	info.Size /= 2
	return info, err
}

func init() {
	hadoopfs.Register("unfinished", func(*yarnconf.Config, string, hadoopfs.Options) (hadoopfs.FS, error) {
		return unfinished{hadoopfs.Local()}, nil
	})
}

func TestGetCopiesAllOfAFileThatIsBeingWritten(t *testing.T) {
	d := newDisk(t, nil, "flushed")
	d.fs("put", "flushed", "/")
	d.fs("get", "unfinished://store"+d.remote+"/flushed", "copy")
	content, err := os.ReadFile("copy")
	require.NoError(t, err)
	assert.Equal(t, "flushed", string(content))
}

func TestAnUnreadableTrashIntervalRemovesNothing(t *testing.T) {
	for _, value := range []string{"1d", "-1", "NaN"} {
		d := newDisk(t, map[string]string{"fs.trash.interval": value}, "a")
		d.fs("put", "a", "/")
		d.fails(exitError, "must be a number of minutes", "rm", "/a")
		assert.FileExists(t, d.remote+"/a")
		d.fs("rm", "--skip-trash", "/a")
	}
}

func TestTheNameNodeCanTurnTheTrashOn(t *testing.T) {
	for _, test := range []struct {
		defaults string
		status   int
		want     string
	}{
		{`{"FsServerDefaults":{"trashInterval":1440}}`, http.StatusOK, "RENAME"},
		{`{"FsServerDefaults":{"trashInterval":0}}`, http.StatusOK, "DELETE"},
		{`{"RemoteException":{"javaClassName":"java.io.IOException","message":"broken"}}`, http.StatusForbidden, ""},
	} {
		var done string
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch op := r.URL.Query().Get("op"); op {
			case "GETSERVERDEFAULTS":
				w.WriteHeader(test.status)
				fmt.Fprint(w, test.defaults)
				return
			case "RENAME", "DELETE":
				done = op
			}
			fmt.Fprint(w, `{"boolean":true,"FileStatus":{"type":"FILE"}}`)
		}))
		t.Cleanup(server.Close)
		url := "webhdfs://" + server.Listener.Addr().String()
		d := newDisk(t, map[string]string{"fs.viewfs.mounttable.c.linkFallback": url + "/"})
		for _, name := range []string{url + "/a", "/a"} {
			done = ""
			code := run(t.Context(), []string{"--conf", d.confDir, "fs", "rm", name}, io.Discard, io.Discard)
			assert.Equal(t, test.want != "", code == exitOK, "%s: exit code %d", name, code)
			assert.Equal(t, test.want, done, name)
		}
	}
}
