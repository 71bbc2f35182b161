// Package auth says who is calling: a user name, a Kerberos login, a proxy user, and tokens.
//
// Most programs never import it. A client whose Options leave Credentials nil
// calls [Load], which does what Hadoop's own tools do: it takes the user from
// the environment, the tokens of a container or a workflow engine from their
// file, and on a secured cluster the ticket that kinit left.
//
// To choose an identity, or to use several in one process, build [Credentials]
// and pass them to each client:
//
//   - [New] names a user on a cluster without Kerberos.
//   - [FromKeytab] logs a service in, for as long as it runs.
//   - [FromTicketCache] uses a given ticket cache.
//   - [Credentials.Proxy] acts on behalf of another user.
//
// A client names its user as the cluster does, by the rules in
// hadoop.security.auth_to_local; see [Credentials.ForCluster].
//
// Credentials are a live source: a token added with [Credentials.AddToken] is
// used by the next connection and carried by the next launch.
//
// [TokenFile] reads and writes the files in which Hadoop passes tokens around,
// and [EncodeToken] gives the text form of one token. No type of this package
// prints a password or a key.
package auth
