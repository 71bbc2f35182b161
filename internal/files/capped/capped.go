// Package capped reads local files that must fit in memory.
package capped

import (
	"fmt"
	"io"
	"os"
)

// ReadFile is [os.ReadFile] for a file of at most limit bytes, a whole number of MiB. It refuses
// a longer one, or an endless one, without reading it to its end.
func ReadFile(path string, limit int) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, int64(limit)+1))
	if len(data) > limit {
		return nil, fmt.Errorf("%s is over the limit of %d MiB", path, limit>>20)
	}
	return data, err
}
