package kerberos

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/jcmturner/gokrb5/v8/types"
)

// A keySet is the keys that a principal had at one time, with at most one of each type.
type keySet struct {
	version uint32
	written time.Time
	keys    map[int32][]byte // by type
}

// keySets returns a principal's AES keys, the highest version first. A version
// has several sets if somebody added it again with another password.
func keySets(table *keytab.Keytab, p principal) []*keySet {
	var sets []*keySet
	for _, entry := range table.Entries {
		key := entry.Key
		if entry.Principal.String() != p.String() || !slices.Contains(aesKeyTypes, key.KeyType) {
			continue
		}
		i := slices.IndexFunc(sets, func(s *keySet) bool {
			held, has := s.keys[key.KeyType]
			return s.version == entry.KVNO && (!has || bytes.Equal(held, key.KeyValue))
		})
		if i < 0 {
			i, sets = len(sets), append(sets, &keySet{version: entry.KVNO, written: entry.Timestamp, keys: map[int32][]byte{}})
		}
		sets[i].keys[key.KeyType] = key.KeyValue
	}
	slices.SortStableFunc(sets, func(a, b *keySet) int { return cmp.Compare(b.version, a.version) })
	return sets
}

// worthTrying returns the highest version, as kinit uses, and one set to fall back on. There is only
// one because each wrong key counts towards the account's lockout. It is the one written last: the
// previous version if the highest is not in use yet, or a low one if the principal was made anew.
func worthTrying(sets []*keySet) []*keySet {
	if len(sets) <= 1 {
		return sets
	}
	return []*keySet{sets[0], slices.MaxFunc(sets[1:], func(a, b *keySet) int { return a.written.Compare(b.written) })}
}

// preferred orders the key types to ask the KDC for. Those in the set come first, to be
// chosen for the reply; the rest are for a session key, should the KDC lack the first.
func (s *keySet) preferred(allowed []int32) []int32 {
	var held, others []int32
	for _, keyType := range allowed {
		if s.keys[keyType] != nil {
			held = append(held, keyType)
		} else {
			others = append(others, keyType)
		}
	}
	return append(held, others...)
}

// keytab returns a keytab that holds only this set, labelled with the given version.
func (s *keySet) keytab(p principal, version uint32) *keytab.Keytab {
	table := keytab.New()
	table.Entries = slices.Grow(table.Entries, len(s.keys)) // gokrb5 does not export the type of an entry.
	for keyType, key := range s.keys {
		table.Entries = table.Entries[:len(table.Entries)+1]
		entry := &table.Entries[len(table.Entries)-1]
		entry.Principal.Realm, entry.Principal.Components = p.realm, p.wire().NameString
		entry.KVNO, entry.Timestamp, entry.Key = version, s.written, types.EncryptionKey{KeyType: keyType, KeyValue: key}
	}
	return table
}
