package ccache

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// readDir reads DIR::path, which is one file, or DIR:folder, in which the file
// "primary" names the cache to use.
func readDir(location string, settings Settings) ([]byte, error) {
	if path, isFile := strings.CutPrefix(location, ":"); isFile {
		return readFile(path, settings)
	}
	const prefix = "tkt" // of every cache's name, and the whole name of the first
	pointer := filepath.Join(location, "primary")
	line, err := readFile(pointer, settings)
	if errors.Is(err, ErrNoTicket) {
		line, err = []byte(prefix), nil
	}
	if err != nil {
		return nil, err
	}
	name, _, _ := strings.Cut(string(line), "\n")
	if !strings.HasPrefix(name, prefix) || filepath.Base(name) != name {
		return nil, fmt.Errorf("%w: %s names no cache of its folder", ErrDamaged, pointer)
	}
	return readFile(filepath.Join(location, name), settings)
}
