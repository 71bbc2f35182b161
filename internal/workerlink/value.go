package workerlink

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
)

// encoding/json writes this escape for a byte that is not UTF-8, and a true U+FFFD as itself.
var (
	replacement          = []byte(`\ufffd`)
	unescapedReplacement = regexp.MustCompile(`[^\\](\\\\)*\\ufffd`)
)

// Encode returns value as one line of JSON, without its line end. Equal values give equal bytes.
func Encode[T any](value T) ([]byte, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(&value); err != nil {
		return nil, err
	}
	data := buffer.Bytes()[:buffer.Len()-1]
	switch {
	case len(data) > MaxValue:
		return nil, fmt.Errorf("it has %d bytes as JSON, and the limit is %d MiB; pass it through a file", len(data), MaxValue>>20)
	case bytes.Contains(data, replacement) && unescapedReplacement.Match(data):
		return nil, errors.New("it holds a string that is not UTF-8, which JSON would alter; use []byte")
	}
	return data, nil
}
