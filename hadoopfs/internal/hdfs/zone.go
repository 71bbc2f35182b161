package hdfs

import (
	"cmp"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"strings"

	"github.com/yarnkit/yarnkit/hadoopfs/internal/hdfs/kms"
	"github.com/yarnkit/yarnkit/hadoopfs/internal/hdfs/pb"
)

const keyProviderPath = "hadoop.security.key.provider.path"

// fileCipher returns the stream that encrypts or decrypts a file from offset on, or nil if info is nil.
func (c *client) fileCipher(ctx context.Context, info *pb.FileEncryptionInfo, offset int64) (cipher.Stream, error) {
	if info == nil {
		return nil, nil
	}
	if info.GetSuite() != pb.CipherSuite_AES_CTR_NOPADDING || info.GetCryptoProtocolVersion() != pb.CryptoProtocolVersion_ENCRYPTION_ZONES {
		return nil, fmt.Errorf("%w: its encryption zone uses %v, and only AES is supported", errors.ErrUnsupported, info.GetSuite())
	}
	defaults, err := c.serverDefaults(ctx)
	if err != nil {
		return nil, err
	}
	uri := c.keyProvider(defaults)
	if uri == "" {
		return nil, fmt.Errorf("it is in an encryption zone, and no KMS is known: set %s", keyProviderPath)
	}
	server, err := c.keyServerAt(uri)
	if err != nil {
		return nil, err
	}
	key, err := server.Decrypt(ctx, kms.EncryptedKey{Name: info.GetKeyName(), Version: info.GetEzKeyVersionName(), IV: info.GetIv(), Material: info.GetKey()})
	if err != nil {
		return nil, err
	}
	return counterMode(key, info.GetIv(), offset)
}

// counterMode returns AES-CTR as it stands offset bytes into a file.
func counterMode(key, iv []byte, offset int64) (cipher.Stream, error) {
	block, err := aes.NewCipher(key)
	if err != nil || len(iv) != aes.BlockSize {
		return nil, fmt.Errorf("the file's key has %d bytes and its IV %d, which do not suit AES", len(key), len(iv))
	}
	low, carry := bits.Add64(binary.BigEndian.Uint64(iv[8:]), uint64(offset/aes.BlockSize), 0)
	counter := binary.BigEndian.AppendUint64(nil, binary.BigEndian.Uint64(iv)+carry)
	stream := cipher.NewCTR(block, binary.BigEndian.AppendUint64(counter, low))
	skipped := make([]byte, offset%aes.BlockSize)
	stream.XORKeyStream(skipped, skipped)
	return stream, nil
}

// keyProvider returns the URI of the KMS, or "". The defaults may be nil.
func (c *client) keyProvider(defaults *pb.FsServerDefaults) string {
	return strings.TrimSpace(cmp.Or(defaults.GetKeyProviderUri(), c.conf.Get(keyProviderPath), c.conf.Get("dfs.encryption.key.provider.uri")))
}

func (c *client) keyServerAt(uri string) (*kms.Client, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.keyServer == nil || c.keyServer.URI() != uri {
		server, err := kms.New(c.conf, uri, c.options)
		if err != nil {
			return nil, err
		}
		if c.keyServer != nil {
			c.keyServer.Close()
		}
		c.keyServer = server
	}
	return c.keyServer, nil
}
