package appsubmit

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/files/tarball"
)

// packedFolders are the temporary archives that stand for local folders.
type packedFolders []string

// pack returns spec.Files, with an archive in place of each local folder.
func (p *packedFolders) pack(ctx context.Context, spec Spec) ([]File, error) {
	files := slices.Clone(spec.Files)
	for i, file := range files {
		if info, err := os.Stat(file.Path); err != nil || !info.IsDir() || hadoopfs.IsURL(file.Path) {
			continue // Whatever is wrong with it is reported with the other files.
		}
		dir, err := filepath.Abs(file.Path)
		if err == nil {
			files[i].Path, err = p.add(ctx, dir, spec.Keytab)
		}
		if err != nil {
			return nil, fmt.Errorf("stage %q: %w", file.Path, err)
		}
		files[i].Name, files[i].Unpack = cmp.Or(file.Name, filepath.Base(dir)), true
	}
	return files, nil
}

func (p *packedFolders) add(ctx context.Context, dir string, keytab Keytab) (name string, err error) {
	archive, err := os.CreateTemp("", "folder-*.tar")
	if err != nil {
		return "", err
	}
	*p = append(*p, archive.Name())
	buffered := bufio.NewWriter(archive)
	packer := tarball.NewPacker(buffered)
	if secret, err := os.Stat(keytab.Path); err == nil {
		packer.Check = func(local string, info fs.FileInfo) error {
			if os.SameFile(info, secret) {
				return invalid("it holds the keytab %q, which workers would be given", local)
			}
			return nil
		}
	}
	if err = packer.Add(ctx, ".", dir); err == nil {
		err = errors.Join(packer.Close(), buffered.Flush())
	}
	return archive.Name(), errors.Join(err, archive.Close())
}

func (p *packedFolders) remove() {
	for _, name := range *p {
		_ = os.Remove(name) // At worst it stays among the temporary files.
	}
}
