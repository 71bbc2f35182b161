package amrmclient

import (
	"maps"
	"slices"

	"github.com/yarnkit/yarnkit/protocol"
)

// Blacklist keeps further containers off these hosts and racks. A grant there that is already on
// its way is released and asked for again. Running containers stay.
func (c *Client) Blacklist(places ...string) error { return c.setBlacklisted(places, true) }

// Unblacklist undoes [Client.Blacklist].
func (c *Client) Unblacklist(places ...string) error { return c.setBlacklisted(places, false) }

func (c *Client) setBlacklisted(places []string, listed bool) error {
	for _, place := range places {
		if err := checkPlace(place); err != nil {
			return err
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.usable(); err != nil {
		return err
	}
	for _, place := range places {
		if c.blacklist.listed[place] == listed {
			continue
		}
		if listed {
			c.blacklist.listed[place] = true
		} else {
			delete(c.blacklist.listed, place)
		}
		c.blacklist.changed[place] = true
		c.resetBackoff()
	}
	return nil
}

// blacklist is the whole list, and the part that the ResourceManager has yet to hear of.
type blacklist struct {
	listed, changed map[string]bool
}

func newBlacklist() blacklist {
	return blacklist{listed: map[string]bool{}, changed: map[string]bool{}}
}

func (b *blacklist) names() []string { return slices.Sorted(maps.Keys(b.listed)) }

func (b *blacklist) take() *protocol.ResourceBlacklistRequest {
	if len(b.changed) == 0 {
		return nil
	}
	delta := &protocol.ResourceBlacklistRequest{}
	for _, place := range slices.Sorted(maps.Keys(b.changed)) {
		if b.listed[place] {
			delta.BlacklistAdditions = append(delta.BlacklistAdditions, place)
		} else {
			delta.BlacklistRemovals = append(delta.BlacklistRemovals, place)
		}
	}
	clear(b.changed)
	return delta
}

func (b *blacklist) putBack(delta *protocol.ResourceBlacklistRequest) {
	for _, place := range slices.Concat(delta.GetBlacklistAdditions(), delta.GetBlacklistRemovals()) {
		b.changed[place] = true
	}
}

func (b *blacklist) restore() { b.changed = maps.Clone(b.listed) }
