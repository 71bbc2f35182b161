package service

import (
	"encoding/json"
	"os"
	"path/filepath"
)

// Load reads and checks a Yarnfile.
func Load(name string) (Spec, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return Spec{}, err
	}
	s, err := Parse(data)
	s.Dir = filepath.Dir(name)
	return s, err
}

// Parse is [Load] for a Yarnfile in memory.
func Parse(data []byte) (Spec, error) {
	var s Spec
	if err := json.Unmarshal(data, &s); err != nil {
		return Spec{}, err
	}
	return s, s.check()
}
