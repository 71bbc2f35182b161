package ccache

import (
	"errors"
	"io"
	"io/fs"
	"os"
)

// readFile reads FILE:path.
func readFile(path string, _ Settings) ([]byte, error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNoTicket
	}
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxSize+1))
	if len(data) > maxSize {
		return nil, errTooLarge
	}
	return data, err
}
