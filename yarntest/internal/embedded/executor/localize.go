package executor

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// A cacheKey names one node's copy of a file.
type cacheKey struct {
	node       yarn.NodeID
	app        yarn.ApplicationID // zero for a copy that applications share
	visibility protocol.LocalResourceVisibility
	kind       protocol.LocalResourceType
	source     string
	timestamp  int64
}

type cacheEntry struct {
	mu   sync.Mutex
	path string // empty until a download has succeeded
}

// localize makes the working directory and links the launch's files into it.
func (p *Processes) localize(ctx context.Context, job Job, workDir string) error {
	if err := os.MkdirAll(filepath.Join(workDir, "tmp"), 0o700); err != nil {
		return err
	}
	linked := map[string]bool{}
	for _, entry := range job.Launch.GetLocalResources() {
		if !filepath.IsLocal(entry.GetKey()) {
			return fmt.Errorf("the destination %q is not a path inside the working directory", entry.GetKey())
		}
		path, err := p.fetch(ctx, job, entry.GetValue())
		if err != nil {
			return err
		}
		if linked[path] { // a NodeManager makes one link to each source, and says nothing
			continue
		}
		linked[path] = true
		link := filepath.Join(workDir, entry.GetKey())
		if err := os.MkdirAll(filepath.Dir(link), 0o700); err != nil {
			return err
		}
		if err := os.Symlink(path, link); err != nil {
			return err
		}
	}
	if ctx.Err() != nil {
		return errors.New("container is killed before being launched")
	}
	return nil
}

// fetch returns the node's copy of a file. The source is looked at only when
// there is no copy yet.
func (p *Processes) fetch(ctx context.Context, job Job, file *protocol.LocalResource) (string, error) {
	url := file.GetResource()
	remote, registered := registeredURL(url)
	if !registered && (url.GetScheme() != "file" || url.GetHost() != "") {
		return "", fmt.Errorf("%s://%s%s is not supported by the embedded cluster, which fetches file:/// URLs only, and those of registered schemes",
			url.GetScheme(), url.GetHost(), url.GetFile())
	}
	key := cacheKey{node: job.Node, visibility: file.GetVisibility(), kind: file.GetType(), source: url.GetFile(), timestamp: file.GetTimestamp()}
	download := p.download
	if registered {
		key.source = remote
		download = func(key cacheKey) (string, error) { return p.downloadRegistered(ctx, key) }
	}
	if key.visibility == protocol.LocalResourceVisibility_APPLICATION {
		key.app = job.ID.Attempt.App
	}
	p.mu.Lock()
	entry := p.cache[key]
	if entry == nil {
		entry = &cacheEntry{}
		p.cache[key] = entry
	}
	p.mu.Unlock()

	entry.mu.Lock()
	defer entry.mu.Unlock()
	if entry.path == "" {
		path, err := download(key)
		if err != nil {
			return "", err
		}
		entry.path = path
	}
	return entry.path, nil
}

func (p *Processes) download(key cacheKey) (string, error) {
	info, err := checkSource(key)
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(p.dir, "filecache")
	if err != nil {
		return "", err
	}
	target := filepath.Join(dir, info.Name())
	if err := materialize(key, info, target); err != nil {
		return "", fmt.Errorf("download and unpack failed for file:%s: %w", key.source, err)
	}
	mode := fs.FileMode(0o500)
	if key.visibility == protocol.LocalResourceVisibility_PUBLIC {
		mode = 0o555
	}
	return target, filepath.WalkDir(target, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return os.Chmod(path, mode|0o200)
		case entry.Type().IsRegular():
			return os.Chmod(path, mode)
		}
		return nil
	})
}

// A downloadError is worded as a NodeManager words it, since tools look for
// those words in diagnostics.
type downloadError string

func (e downloadError) Error() string { return string(e) }

func checkSource(key cacheKey) (fs.FileInfo, error) {
	info, err := os.Stat(key.source)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, downloadError(fmt.Sprintf("File file:%s does not exist\njava.io.FileNotFoundException", key.source))
	}
	if err != nil {
		return nil, err
	}
	if info.ModTime().UnixMilli() != key.timestamp {
		const layout = "2006-01-02T15:04:05.000-0700"
		return nil, downloadError(fmt.Sprintf("Resource file:%s changed on src filesystem - expected: %q, was: %q",
			key.source, time.UnixMilli(key.timestamp).Format(layout), info.ModTime().Format(layout)))
	}
	if key.visibility == protocol.LocalResourceVisibility_PUBLIC && !isPublic(key.source, info) {
		return nil, downloadError(fmt.Sprintf("Resource file:%s is not publicly accessible", key.source))
	}
	return info, nil
}

// isPublic reports whether everyone can read a file and enter all its ancestors.
func isPublic(path string, info fs.FileInfo) bool {
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		if parent, err := os.Stat(dir); err != nil || parent.Mode()&0o001 == 0 {
			return false
		}
	}
	return info.Mode()&0o004 != 0
}

// materialize unpacks an archive that has a known suffix, and copies all else.
func materialize(key cacheKey, info fs.FileInfo, target string) error {
	archive := func(suffixes ...string) bool {
		for _, suffix := range suffixes {
			if key.kind != protocol.LocalResourceType_FILE && strings.HasSuffix(strings.ToLower(key.source), suffix) {
				return true
			}
		}
		return false
	}
	if archive(".tar", ".tar.gz", ".tgz") {
		return untar(key.source, target)
	}
	lock := forkLock()
	lock.Lock()
	defer lock.Unlock()
	switch {
	case info.IsDir():
		return os.CopyFS(target, os.DirFS(key.source))
	case archive(".zip", ".jar"):
		return unzip(key.source, target)
	}
	return copyFile(key.source, target)
}

// untar runs tar, as a NodeManager does.
func untar(source, target string) error {
	if err := os.Mkdir(target, 0o700); err != nil {
		return err
	}
	if output, err := exec.Command("tar", "-xf", source, "-C", target).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}

func unzip(source, target string) error {
	archive, err := zip.OpenReader(source)
	if err != nil {
		return err
	}
	defer archive.Close()
	return os.CopyFS(target, archive)
}

func copyFile(source, target string) error {
	from, err := os.Open(source)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.Create(target)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}
