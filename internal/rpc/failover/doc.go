// Package failover keeps a client in touch with a ResourceManager, a NodeManager or a NameNode.
//
// A [Channel] sits under a generated stub. It dials when first used and again
// after a break, finds the active daemon of a set, and sends a call again where
// that is safe. What it does about a failure depends on what is known:
//
//   - A lone daemon that has never answered a client is most likely
//     misconfigured, so the call fails at once.
//   - One that has answered, a highly available set, and any daemon that an
//     ApplicationMaster calls may be restarting, so the call is retried with a
//     short backoff until the configured budget is spent.
//   - A refusal, a web port and a failed integrity check are final.
package failover
