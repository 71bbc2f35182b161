package ccache

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// The names that MIT's library gives to keys.
const (
	collectionPrefix = "_krb"
	primaryKey       = "krb_ccache:primary"
	principalKey     = "__krb5_princ__"
	timeOffsetsKey   = "__krb5_time_offsets__"
)

// readKeyring reads KEYRING:anchor:collection[:cache], or KEYRING:collection, from the kernel.
// An anchor is a keyring that holds collections. A collection is a keyring of caches, and
// a cache is a keyring with a key for each credential.
func readKeyring(location string, _ Settings) ([]byte, error) {
	// The kernel grants the right to read a collection to the thread that found it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	cache, err := findKeyringCache(location)
	var data []byte
	if err == nil {
		data, err = readKeyringCache(cache)
	}
	if isGone(err) {
		return nil, ErrNoTicket
	}
	return data, err
}

// isGone reports whether a key is missing. The kernel drops a ticket's key when the ticket expires.
func isGone(err error) bool {
	return errors.Is(err, unix.ENOKEY) || errors.Is(err, unix.EKEYEXPIRED) || errors.Is(err, unix.EKEYREVOKED)
}

func findKeyringCache(location string) (int, error) {
	anchor, rest, hasAnchor := strings.Cut(location, ":")
	if !hasAnchor {
		anchor, rest = "legacy", location
	}
	collectionName, cacheName, _ := strings.Cut(rest, ":")
	collection, err := findCollection(anchor, collectionName)
	if err != nil {
		return 0, err
	}
	if cacheName == "" {
		if cacheName, err = primaryName(collection); isGone(err) {
			cacheName = cmp.Or(collectionName, "tkt")
		} else if err != nil {
			return 0, err
		}
	}
	return unix.KeyctlSearch(collection, "keyring", cacheName, 0)
}

// findCollection links a collection from outside the session to the process's keyring, which
// is what grants the right to read it.
func findCollection(anchor, name string) (int, error) {
	switch anchor {
	case "session", "legacy":
		return unix.KeyctlSearch(unix.KEY_SPEC_SESSION_KEYRING, "keyring", collectionPrefix+"_"+name, 0)
	case "user":
		return unix.KeyctlSearch(unix.KEY_SPEC_USER_KEYRING, "keyring", collectionPrefix+"_"+name, unix.KEY_SPEC_PROCESS_KEYRING)
	case "persistent":
		keyring, err := persistentKeyring(name)
		if err != nil {
			return 0, err
		}
		return unix.KeyctlSearch(keyring, "keyring", collectionPrefix, unix.KEY_SPEC_PROCESS_KEYRING)
	}
	return 0, fmt.Errorf("kinit can leave a ticket in a persistent, user or session keyring, but not in %q", anchor)
}

func persistentKeyring(owner string) (int, error) {
	uid, err := strconv.Atoi(cmp.Or(owner, strconv.Itoa(os.Geteuid())))
	if err != nil {
		return 0, fmt.Errorf("%q is not a numeric user id", owner)
	}
	keyring, err := unix.KeyctlInt(unix.KEYCTL_GET_PERSISTENT, uid, unix.KEY_SPEC_PROCESS_KEYRING, 0, 0)
	if errors.Is(err, unix.ENOTSUP) && uid == os.Geteuid() { // kinit does the same on a kernel without them.
		return unix.KEY_SPEC_USER_KEYRING, nil
	}
	return keyring, err
}

func primaryName(collection int) (string, error) {
	key, err := unix.KeyctlSearch(collection, "user", primaryKey, 0)
	if err != nil {
		return "", err
	}
	payload, err := readKey(key)
	if err != nil {
		return "", err
	}
	d := decoder{rest: payload, order: binary.BigEndian}
	if version, name := d.uint32(), d.data(); version == 1 && !d.short {
		return string(name), nil
	}
	return "", ErrDamaged
}

func readKeyringCache(cache int) ([]byte, error) {
	ids, err := readKey(cache)
	if err != nil {
		return nil, err
	}
	var owner, credentials []byte
	for id := range slices.Chunk(ids, 4) {
		name, payload, err := readNamedKey(int(int32(binary.NativeEndian.Uint32(id))))
		switch {
		case isGone(err) || name == timeOffsetsKey:
		case err != nil:
			return nil, err
		case name == principalKey:
			owner = payload
		case len(credentials)+len(payload) > maxSize:
			return nil, errTooLarge
		default:
			credentials = append(credentials, payload...)
		}
	}
	if owner == nil {
		return nil, ErrNoTicket
	}
	return slices.Concat([]byte(fileHeader), owner, credentials), nil
}

func readNamedKey(key int) (name string, payload []byte, err error) {
	description, err := unix.KeyctlString(unix.KEYCTL_DESCRIBE, key) // type;uid;gid;permissions;name
	if err != nil {
		return "", nil, err
	}
	payload, err = readKey(key)
	fields := strings.SplitN(description, ";", 5)
	return fields[len(fields)-1], payload, err
}

// readKey returns a key's payload. That of a keyring is the ids of its keys.
func readKey(key int) ([]byte, error) {
	var payload []byte
	for {
		size, err := unix.KeyctlBuffer(unix.KEYCTL_READ, key, payload, 0)
		if err != nil {
			return nil, err
		}
		if size <= len(payload) {
			return payload[:size], nil
		}
		payload = make([]byte, size)
	}
}
