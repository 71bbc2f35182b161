package appsubmit_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/format/manifest"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

func fileNames(files []yarn.LocalFile) []string {
	var names []string
	for _, f := range files {
		names = append(names, f.Name)
	}
	return names
}

func TestTheRunningProgramFindsItsFilesAndSettings(t *testing.T) {
	r := newRig(t, yarntest.Options{Settings: map[string]string{"my.setting": "shipped"}})
	names := []string{"é 100%.txt", "dir/b", "shared"}
	var uploads []appsubmit.Upload
	app := r.submit(appsubmit.Spec{
		Master: appsubmit.Master{Executable: appsubmit.Self, Args: names, Env: map[string]string{"HADOOP_CONF_DIR": t.TempDir()}},
		Files: []appsubmit.File{
			{Path: writeFile(t, names[0], "a")},
			{Content: []byte("b"), Name: names[1]},
			{Path: "file://" + writeFile(t, names[2], "c")},
		},
		OnUpload: func(u appsubmit.Upload) { uploads = append(uploads, u) },
	})
	report, err := app.Wait(t.Context())
	require.NoError(t, err)
	r.nothingIsLeft()

	var got seen
	require.NoError(t, json.Unmarshal([]byte(report.Diagnostics), &got))
	program := filepath.Base(os.Args[0])
	assert.Equal(t, program, report.Name)
	assert.Equal(t, "./"+program, got.Container.Executable)
	assert.Equal(t, map[string][]byte{names[0]: []byte("a"), names[1]: []byte("b"), names[2]: []byte("c")}, got.Contents)
	assert.Equal(t, "ada", got.User)
	assert.Equal(t, "shipped", got.Setting)
	assert.Equal(t, "file://"+filepath.Join(r.staging, app.ID().String()), got.Container.StagingDir)
	assert.Equal(t, []string{program, names[0], names[1], names[2], manifest.Name}, fileNames(got.Container.Files))

	total := app.Files()[0].Size + 2
	assert.Equal(t, appsubmit.Upload{Total: total}, uploads[0])
	assert.Equal(t, appsubmit.Upload{Sent: total, Total: total}, uploads[len(uploads)-1])
}

func TestAManifestTooLongForTheEnvironmentArrivesAsAFile(t *testing.T) {
	r := newRig(t, yarntest.Options{Settings: map[string]string{"my.setting": "shipped", "padding": strings.Repeat("x", 200<<10)}})
	master := appsubmit.Master{Executable: appsubmit.Self, Env: map[string]string{"HADOOP_CONF_DIR": t.TempDir()}}
	report, err := r.submit(appsubmit.Spec{Master: master}).Wait(t.Context())
	require.NoError(t, err)
	assert.Contains(t, report.Diagnostics, `"Setting":"shipped"`)
}

func TestStagedFilesAreDescribedAsANodeManagerNeeds(t *testing.T) {
	r := newRig(t, yarntest.Options{Run: idle})
	source := writeFile(t, "a.txt", "a")
	require.NoError(t, os.Chtimes(source, time.Time{}, time.Unix(1e9, 0)))
	_, sent := r.wire(withFiles(appsubmit.File{Path: source}))

	file := sent.GetAmContainerSpec().GetLocalResources()[0].GetValue()
	staged, err := os.Stat(file.GetResource().GetFile())
	require.NoError(t, err)
	assert.Equal(t, staged.ModTime().UnixMilli(), file.GetTimestamp(), "the time is the staged copy's, in milliseconds")
	assert.Equal(t, int32(-1), file.GetResource().GetPort())
	assert.Nil(t, file.GetResource().Host)
	assert.Nil(t, file.GetResource().UserInfo)
	assert.Equal(t, protocol.LocalResourceVisibility_APPLICATION.Enum(), file.Visibility)
	assert.Equal(t, protocol.LocalResourceType_FILE.Enum(), file.Type)

	dir, err := os.Stat(filepath.Dir(file.GetResource().GetFile()))
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o700), dir.Mode().Perm())
}

func TestAPlainSpecLeavesOptionalFieldsAbsentAndAsksFor1024MB(t *testing.T) {
	r := newRig(t, yarntest.Options{InMemory: true, Run: idle})
	app, sent := r.wire(withFiles())
	assert.Nil(t, sent.NodeLabelExpression)
	assert.True(t, sent.GetCancelTokensWhenComplete())
	assert.True(t, strings.HasPrefix(string(sent.GetAmContainerSpec().GetTokens()), "HDTS"), "an empty token field would fail the launch")
	assert.Equal(t, int64(1024), sent.GetAmContainerResourceRequest()[0].GetCapability().GetMemory())
	assert.Empty(t, app.Files())
}

func TestSubmissionFieldsReachTheResourceManager(t *testing.T) {
	r := newRig(t, yarntest.Options{
		InMemory: true, Run: idle, Queues: []yarntest.Queue{{Name: "batch"}},
		Nodes: []yarntest.Node{{Partition: "x"}, {Partition: "y"}},
	})
	_, sent := r.wire(appsubmit.Spec{
		Name: "n", Type: "t", Tags: []string{"tag"}, Queue: "batch", Priority: 3, Partition: "x",
		Master:      appsubmit.Master{Script: "true", Partition: "y", Resource: yarn.Resource{MemoryMB: 2048}},
		MaxAttempts: 1, AttemptWindow: time.Minute, KeepContainers: true, KeepTokens: true,
		Logs: yarn.LogAggregation{Include: "std.*"}, Access: yarn.Access{View: yarn.ACL{Users: []string{"bob"}}},
		SchedulingProperties: map[string]string{"k": "v"},
	})
	master := sent.GetAmContainerResourceRequest()[0]
	assert.Equal(t,
		[]any{"n", "t", []string{"tag"}, "batch", int32(3), "x", "y", int64(2048), int32(1), int64(60000), true, false, "std.*", "bob ", "v"},
		[]any{
			sent.GetApplicationName(), sent.GetApplicationType(), sent.GetApplicationTags(), sent.GetQueue(), sent.GetPriority().GetPriority(),
			sent.GetNodeLabelExpression(), master.GetNodeLabelExpression(), master.GetCapability().GetMemory(),
			sent.GetMaxAppAttempts(), sent.GetAttemptFailuresValidityInterval(), sent.GetKeepContainersAcrossApplicationAttempts(),
			sent.GetCancelTokensWhenComplete(), sent.GetLogAggregationContext().GetIncludePattern(),
			sent.GetAmContainerSpec().GetApplicationAcls()[0].GetAcl(), sent.GetApplicationSchedulingProperties()[0].GetValue(),
		})
}

func TestRefusedSubmissionsLeaveNothingBehind(t *testing.T) {
	r := newRig(t, yarntest.Options{Run: idle})
	private := writeFile(t, "private", "x")
	for fault, change := range map[string]func(*appsubmit.Spec){
		`"nowhere"`:                   func(s *appsubmit.Spec) { s.Queue = "nowhere" },
		"above the cluster's maximum": func(s *appsubmit.Spec) { s.Master.Resource.MemoryMB = 1 << 20 },
		`"gpu"`:                       func(s *appsubmit.Spec) { s.Partition = "gpu" },
		"rofile":                      func(s *appsubmit.Spec) { s.Master.Profile = "big" },
		"cannot stage in":             func(s *appsubmit.Spec) { s.StagingDir = private + "/below-a-file" },
		"neither a URL nor":           func(s *appsubmit.Spec) { s.StagingDir = "relative" },
		"can have no Executable":      func(s *appsubmit.Spec) { s.StagingDir = "none" },
		"no such file":                func(s *appsubmit.Spec) { s.Files[0].Path = "file://" + private + ".gone" },
		`"twin"`: func(s *appsubmit.Spec) {
			s.Files = []appsubmit.File{{Path: "file://" + private}, {Path: "file://" + private, Name: "twin", WorkersOnly: true}}
		},
		"must be open to everyone": func(s *appsubmit.Spec) {
			s.Files[0] = appsubmit.File{Path: "file://" + private, Visibility: yarn.VisibilityPublic}
		},
	} {
		spec := withFiles(appsubmit.File{Name: "a"})
		change(&spec)
		_, err := appsubmit.Submit(t.Context(), r.rm, spec)
		require.ErrorContains(t, err, fault)
		r.nothingIsLeft()
	}
}

func TestAPublicFileUnderAPrivateFolderIsRefused(t *testing.T) {
	r := newRig(t, yarntest.Options{Run: idle})
	path := writeFile(t, "a", "x")
	require.NoError(t, errors.Join(os.Chmod(path, 0o644), os.Chmod(filepath.Dir(path), 0o700)))
	_, err := appsubmit.Submit(t.Context(), r.rm, withFiles(appsubmit.File{Path: "file://" + path, Visibility: yarn.VisibilityPublic}))
	require.ErrorIs(t, err, yarn.ErrInvalidRequest)
	assert.ErrorContains(t, err, filepath.Dir(path)+`" has the permissions drwx------`)
}

// hookedFS is a user's own file system, which calls a hook before each upload.
type hookedFS struct {
	hadoopfs.FS
	beforeCreate func(name string) error
}

func (h hookedFS) Create(ctx context.Context, name string, content io.Reader, perm fs.FileMode) error {
	if err := h.beforeCreate(name); err != nil {
		return err
	}
	return h.FS.Create(ctx, name, content, perm)
}

func (r *rig) hooked(beforeCreate func(name string) error) appsubmit.Spec {
	spec := withFiles(appsubmit.File{Name: "a"}, appsubmit.File{Name: "b"}, appsubmit.File{Name: "c"})
	spec.FileSystem, spec.StagingDir = hookedFS{hadoopfs.Local(), beforeCreate}, r.staging
	return spec
}

func TestUploadsRunInParallel(t *testing.T) {
	r := newRig(t, yarntest.Options{Run: idle})
	var together sync.WaitGroup
	together.Add(3)
	app := r.submit(r.hooked(func(name string) error {
		if filepath.Base(name) != manifest.Name {
			together.Done()
			together.Wait()
		}
		return nil
	}))
	require.NoError(t, app.Kill(t.Context(), ""))
	r.nothingIsLeft()
}

// pausingFS reads the first three bytes of a local file, and then waits.
type pausingFS struct {
	hadoopfs.FS
	pause func()
}

func (p pausingFS) Create(ctx context.Context, name string, content io.Reader, perm fs.FileMode) error {
	var head bytes.Buffer
	if file, bare := content.(*os.File); bare {
		if _, err := io.CopyN(&head, file, 3); err != nil {
			return err
		}
		p.pause()
	}
	return p.FS.Create(ctx, name, io.MultiReader(&head, content), perm)
}

func TestAFileSystemGetsTheBareFileAndItsProgressIsStillHeard(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, yarntest.Options{InMemory: true, Run: idle})
		var uploads []appsubmit.Upload
		spec := withFiles(appsubmit.File{Path: writeFile(t, "a", "0123456789")})
		spec.FileSystem, spec.StagingDir = pausingFS{hadoopfs.Local(), func() { time.Sleep(150 * time.Millisecond) }}, t.TempDir()
		spec.OnUpload = func(u appsubmit.Upload) { uploads = append(uploads, u) }
		r.submit(spec)
		assert.Equal(t, []appsubmit.Upload{{Total: 10}, {Sent: 3, Total: 10}, {Sent: 10, Total: 10}}, uploads)
	})
}

func TestAnInterruptedSubmissionIsUndone(t *testing.T) {
	r := newRig(t, yarntest.Options{Run: idle})

	full := errors.New("the disk is full")
	_, err := appsubmit.Submit(t.Context(), r.rm, r.hooked(func(name string) error {
		if strings.HasSuffix(name, "-c") {
			return full
		}
		return nil
	}))
	require.ErrorIs(t, err, full)
	r.nothingIsLeft()

	ctx, cancel := context.WithCancel(t.Context())
	_, err = appsubmit.Submit(ctx, r.rm, r.hooked(func(string) error { cancel(); return nil }))
	require.ErrorIs(t, err, context.Canceled)
	r.nothingIsLeft()

	accepted := yarntest.Record[*protocol.SubmitApplicationResponse](r.Cluster)
	require.NoError(t, r.Inject(yarntest.Fault{Method: "submitApplication", After: true, Err: &yarn.RemoteError{Class: "java.io.IOException", Message: "odd"}}))
	_, err = appsubmit.Submit(t.Context(), r.rm, withFiles())
	require.ErrorContains(t, err, "odd")
	require.Len(t, accepted(), 1)
	r.nothingIsLeft()
}

func TestAFolderThatOthersCanEnterIsNotStagedIn(t *testing.T) {
	r := newRig(t, yarntest.Options{Run: idle})
	last, err := r.rm.NewApplication(t.Context())
	require.NoError(t, err)
	planted := filepath.Join(r.staging, yarn.ApplicationID{Cluster: last.ID.Cluster, Seq: last.ID.Seq + 1}.String())
	require.NoError(t, errors.Join(os.MkdirAll(planted, 0o700), os.Chmod(planted, 0o777)))

	_, err = appsubmit.Submit(t.Context(), r.rm, withFiles())
	require.ErrorContains(t, err, "must be open to its owner alone")
	assert.NoError(t, os.Remove(planted), "it is still there, and empty")
}

func TestMissingFoldersAboveTheStagingAreaAreNotMadePrivate(t *testing.T) {
	r := newRig(t, yarntest.Options{Run: idle})
	top := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(top, "ordinary"), 0o755))
	spec := withFiles()
	spec.StagingDir = filepath.Join(top, "user", "ada", "staging")
	r.submit(spec)

	mode := func(name string) fs.FileMode {
		info, err := os.Stat(filepath.Join(top, name))
		require.NoError(t, err)
		return info.Mode().Perm()
	}
	assert.Equal(t, mode("ordinary"), mode("user"))
	assert.Equal(t, fs.FileMode(0o700), mode("user/ada/staging"))
}

func TestSubmitSweepsOnlyWhatIsKnownToHaveEnded(t *testing.T) {
	r := newRig(t, yarntest.Options{Run: idle})
	ended, running := r.submit(withFiles()).ID(), r.submit(withFiles()).ID()
	require.NoError(t, r.rm.Kill(t.Context(), ended, ""))
	leave := func(name string, age time.Duration) string {
		dir := filepath.Join(r.staging, name)
		require.NoError(t, errors.Join(os.Mkdir(dir, 0o700), os.Chtimes(dir, time.Time{}, time.Now().Add(-age))))
		return name
	}
	leave(yarn.ApplicationID{Cluster: ended.Cluster, Seq: 900}.String(), 48*time.Hour)
	beingStaged := leave(yarn.ApplicationID{Cluster: ended.Cluster, Seq: 901}.String(), time.Hour)
	otherCluster := leave(yarn.ApplicationID{Cluster: 5, Seq: 1}.String(), 48*time.Hour)
	notes := leave("notes", 48*time.Hour)

	next := r.submit(withFiles()).ID()
	assert.ElementsMatch(t, []string{running.String(), next.String(), beingStaged, otherCluster, notes}, r.staged())
}

func TestCheckStaging(t *testing.T) {
	r := newRig(t, yarntest.Options{})
	url, err := appsubmit.CheckStaging(t.Context(), r.rm)
	require.NoError(t, err)
	assert.Equal(t, "file://"+r.staging, url)
	r.nothingIsLeft()

	r = newRig(t, yarntest.Options{Settings: map[string]string{"yarnkit.staging-dir": writeFile(t, "a", "")}})
	_, err = appsubmit.CheckStaging(t.Context(), r.rm)
	assert.ErrorContains(t, err, "cannot stage in")
}
