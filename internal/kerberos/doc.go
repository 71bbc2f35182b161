// Package kerberos logs in with a keytab or a ticket cache, and proves that login
// to Hadoop's daemons: by SASL's GSSAPI mechanism on RPC, and by SPNEGO on HTTP.
//
// gokrb5 supplies the exchanges with the KDC and the ciphers. This package adds
// what it lacks: the krb5.conf files found in practice, AES SHA-2 keys, mutual
// authentication, wrap tokens, and errors that say what to do. No goroutine
// renews anything; a ticket is fetched when one is needed.
package kerberos
