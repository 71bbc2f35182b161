package instance

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/yarnkit/yarnkit/auth"
)

// renewTokens adds a token file to creds, and replaces the file called name with all that they then
// hold. The process may read it at any moment, so it never sees a part of one.
func renewTokens(creds *auth.Credentials, data []byte, name string) error {
	tokens, err := auth.ParseTokenFile(data)
	if err != nil {
		return err
	}
	creds.AddTokenFile(tokens)
	if name == "" {
		return errors.New("HADOOP_TOKEN_FILE_LOCATION is not set")
	}
	file, err := os.CreateTemp(filepath.Dir(name), ".tokens-*") // with mode 0600
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(creds.TokenFile().Marshal())
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	// Hadoop would check the new file against the checksum of the old, if the node left one.
	_ = os.Remove(filepath.Join(filepath.Dir(name), "."+filepath.Base(name)+".crc"))
	return os.Rename(file.Name(), name)
}
