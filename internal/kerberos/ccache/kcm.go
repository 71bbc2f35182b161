package ccache

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"time"
)

const (
	defaultKCMSocket = "/var/run/.heim_org.h5l.kcm-socket"
	// kcmTimeout covers one whole read. It leaves systemd time to start the server.
	kcmTimeout = 10 * time.Second
	kcmIDSize  = 16
)

// The operations that both SSSD's and Heimdal's server have.
const (
	kcmGetPrincipal    = 8
	kcmListCredentials = 9
	kcmGetCredential   = 10
	kcmGetDefaultCache = 20
)

// kcmAbsent holds Kerberos's error codes for a cache or a credential that does not exist.
var kcmAbsent = []int32{
	-1765328189, // KRB5_FCC_NOFILE
	-1765328242, // KRB5_CC_END
	-1765328243, // KRB5_CC_NOTFOUND
}

// readKCM reads KCM:name, or KCM: for the default cache, from the machine's cache server.
// It connects anew each time, because SSSD closes idle connections.
func readKCM(name string, settings Settings) ([]byte, error) {
	socket := cmp.Or(settings("kcm_socket"), defaultKCMSocket)
	if socket == "-" {
		return nil, errors.New("kcm_socket in krb5.conf turns the KCM server off")
	}
	conn, err := net.DialTimeout("unix", socket, kcmTimeout)
	if err != nil {
		return nil, fmt.Errorf("no KCM server answers (is sssd-kcm running?): %w", err)
	}
	defer conn.Close()
	if err := conn.SetDeadline(time.Now().Add(kcmTimeout)); err != nil {
		return nil, err
	}
	return kcmClient{conn}.read(name)
}

type kcmClient struct{ conn io.ReadWriter }

func (k kcmClient) read(name string) ([]byte, error) {
	if name == "" {
		result, err := k.call(kcmGetDefaultCache, "")
		if err != nil {
			return nil, err
		}
		name, _, _ = strings.Cut(string(result), "\x00")
	}
	name += "\x00"
	owner, err := k.call(kcmGetPrincipal, name)
	if err != nil || len(owner) == 0 {
		return nil, err
	}
	ids, err := k.call(kcmListCredentials, name)
	if err != nil {
		return nil, err
	}
	data := append([]byte(fileHeader), owner...)
	for id := range slices.Chunk(ids, kcmIDSize) {
		credential, err := k.call(kcmGetCredential, name+string(id))
		if err != nil && !errors.Is(err, ErrNoTicket) { // Another program may have removed it meanwhile.
			return nil, err
		}
		if data = append(data, credential...); len(data) > maxSize {
			return nil, errTooLarge
		}
	}
	return data, nil
}

// call returns the result of one operation.
func (k kcmClient) call(operation uint16, arguments string) ([]byte, error) {
	const protocolVersion = "\x02\x00"
	request := append(binary.BigEndian.AppendUint16([]byte(protocolVersion), operation), arguments...)
	if _, err := k.conn.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(request))), request...)); err != nil {
		return nil, fmt.Errorf("writing to the KCM server: %w", err)
	}
	reply, err := k.receive()
	if err != nil {
		return nil, fmt.Errorf("reading from the KCM server: %w", err)
	}
	switch code := int32(binary.BigEndian.Uint32(reply)); {
	case slices.Contains(kcmAbsent, code):
		return nil, ErrNoTicket
	case code != 0:
		return nil, fmt.Errorf("the KCM server refused with Kerberos error %d; klist says what that means", code)
	}
	return reply[4:], nil
}

// receive returns a reply, which is a 4-byte error code and the result.
func (k kcmClient) receive() ([]byte, error) {
	var header struct {
		Size   uint32 // of what follows the header
		Status int32
	}
	switch err := binary.Read(k.conn, binary.BigEndian, &header); {
	case err != nil:
		return nil, err
	case header.Status != 0:
		return nil, fmt.Errorf("it failed with status %d", header.Status)
	case header.Size < 4 || header.Size > maxSize:
		return nil, fmt.Errorf("it announced a reply of %d bytes", header.Size)
	}
	reply, err := io.ReadAll(io.LimitReader(k.conn, int64(header.Size)))
	if err == nil && len(reply) < int(header.Size) {
		err = io.ErrUnexpectedEOF
	}
	return reply, err
}
