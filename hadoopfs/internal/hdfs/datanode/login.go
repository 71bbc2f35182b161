package datanode

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/hadoopfs/internal/hdfs/pb"
	"github.com/yarnkit/yarnkit/internal/rpc/sasl"
	"github.com/yarnkit/yarnkit/internal/text"
)

// KeyProtection is the setting behind [Config.Protection].
const KeyProtection = "dfs.data.transfer.protection"

const (
	loginMagic = "\xDE\xAD\xBE\xEF"
	loginURI   = "hdfs/0"
	// Only root can listen below this port, which Hadoop takes as proof enough of a DataNode.
	firstOpenPort = 1024
)

var (
	errUnknownKey = errors.New("it does not know the NameNode's encryption key")
	errNoLogin    = errors.New("it takes no SASL login")
)

// connect dials node and logs in as the cluster requires.
func (c *Client) connect(ctx context.Context, node *pb.DatanodeInfo, token *pb.Token, timeout time.Duration) (*conn, error) {
	key, err := c.config.EncryptionKey(ctx, nil)
	if err != nil {
		return nil, err
	}
	conn, err := c.open(ctx, node, c.chooseLogin(ctx, node, token, key), timeout)
	switch {
	case key != nil && errors.Is(err, errUnknownKey):
		if key, err = c.config.EncryptionKey(ctx, key); err != nil {
			return nil, err
		}
		return c.open(ctx, node, c.chooseLogin(ctx, node, token, key), timeout)
	case key == nil && len(c.config.Protection) == 0 && errors.Is(err, errNoLogin): // and none was asked for
		return c.open(ctx, node, nil, timeout)
	}
	return conn, err
}

// chooseLogin returns nil if node expects none.
func (c *Client) chooseLogin(ctx context.Context, node *pb.DatanodeInfo, token *pb.Token, key *pb.DataEncryptionKey) *sasl.DigestClient {
	encode := base64.StdEncoding.EncodeToString
	switch {
	case key != nil:
		user := fmt.Sprintf("%d %s %s", int32(key.GetKeyId()), key.GetBlockPoolId(), encode(key.GetNonce()))
		return sasl.NewDigestClientAs(user, encode(key.GetEncryptionKey()), loginURI, sasl.Levels{sasl.Privacy})
	case c.config.Kerberos && len(token.GetIdentifier()) > 0 && node.GetId().GetXferPort() >= firstOpenPort:
		// Site files for clients often leave the setting out. Then any level will do.
		return sasl.NewDigestClient(token.GetIdentifier(), token.GetPassword(), loginURI, c.config.Protection)
	}
	if len(c.config.Protection) > 0 && !slices.Contains(c.config.Protection, sasl.Authentication) {
		c.warnOnce.Do(func() {
			c.config.Logger.WarnContext(ctx, KeyProtection+" has no effect without Kerberos, or on a port below 1024, so blocks travel unprotected; "+
				"dfs.encrypt.data.transfer on the cluster would encrypt them", "address", c.address(node))
		})
	}
	return nil
}

func (c *Client) open(ctx context.Context, node *pb.DatanodeInfo, login *sasl.DigestClient, timeout time.Duration) (*conn, error) {
	raw, err := c.dial(ctx, c.address(node))
	if err != nil {
		return nil, c.blame(ctx, node, err)
	}
	c.connected.Store(true)
	conn := newConn(ctx, raw, timeout)
	if login != nil {
		if err := conn.logIn(login); err != nil {
			conn.close()
			return nil, c.blame(ctx, node, err)
		}
	}
	return conn, nil
}

// logIn runs DIGEST-MD5, and puts the agreed protection on the connection.
func (c *conn) logIn(login *sasl.DigestClient) error {
	challenge, err := c.exchange([]byte(loginMagic), &pb.DataTransferEncryptorMessage{Payload: []byte{}})
	if err != nil {
		return err
	}
	response, err := login.Step(challenge.GetPayload())
	if weak, ok := errors.AsType[*sasl.LevelError](err); ok {
		return fmt.Errorf("%s asks for %q, but it offers only %q: use the cluster's own hdfs-site.xml, or raise the level on the cluster",
			KeyProtection, weak.Wanted, weak.Offered)
	}
	if err != nil {
		return err
	}
	// A node accepts the offer only under privacy, where AES is many times faster than SASL's own ciphers.
	offer := []*pb.CipherOption{{Suite: pb.CipherSuite_AES_CTR_NOPADDING.Enum()}}
	proof, err := c.exchange(nil, &pb.DataTransferEncryptorMessage{Payload: response, CipherOption: offer})
	if err != nil {
		return err
	}
	if _, err := login.Step(proof.GetPayload()); err != nil {
		return err
	}
	if len(c.unread) > 0 {
		return fmt.Errorf("unprotected bytes followed the login: %w", sasl.ErrTampered)
	}
	switch layer := login.Layer(); {
	case layer == nil:
	case len(proof.GetCipherOption()) > 0:
		return c.useAES(layer, proof.GetCipherOption()[0])
	default:
		c.useLayer(layer)
	}
	return nil
}

// exchange sends one step of the login and returns the node's answer.
func (c *conn) exchange(prefix []byte, step *pb.DataTransferEncryptorMessage) (*pb.DataTransferEncryptorMessage, error) {
	step.Status = pb.DataTransferEncryptorMessage_SUCCESS.Enum()
	answer := new(pb.DataTransferEncryptorMessage)
	err := c.send(prefix, step)
	if err == nil {
		err = c.receive(answer)
	}
	switch {
	case isNetwork(err) && !errors.Is(err, errSilent) && prefix != nil:
		// A node that expects no login takes the magic number for a wrong version, and hangs up.
		return nil, fmt.Errorf("%w (%w); check %s", errNoLogin, err, KeyProtection)
	case err != nil:
		return nil, err
	case answer.GetStatus() == pb.DataTransferEncryptorMessage_ERROR_UNKNOWN_KEY:
		return nil, errUnknownKey
	case answer.GetStatus() != pb.DataTransferEncryptorMessage_SUCCESS:
		return nil, fmt.Errorf("it refused the login: %s", text.Line(answer.GetMessage()))
	}
	return answer, nil
}
