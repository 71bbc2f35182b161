package auth

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/user"
	"strings"

	"github.com/yarnkit/yarnkit/internal/kerberos"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// Load returns the credentials that the environment gives this process. It reads
// files, and makes no connection.
//
// Tokens come from the files in HADOOP_TOKEN_FILE_LOCATION and hadoop.token.files,
// and from HADOOP_TOKEN and hadoop.tokens; each is a comma-separated list.
//
// If hadoop.security.authentication is kerberos, the identity is the first of:
//
//  1. the keytab that an ApplicationMaster was submitted with;
//  2. the keytab in KRB5KEYTAB, for the principal in KRB5PRINCIPAL;
//  3. the tokens alone, in a container or if one is for the ResourceManager;
//  4. the ticket cache, as for [FromTicketCache].
//
// Otherwise the user is HADOOP_USER_NAME, or in a container the application's
// user, or else the owner of the process. In either case HADOOP_PROXY_USER names
// a user to act for.
func Load(conf *yarnconf.Config) (*Credentials, error) {
	tokens, err := loadTokens(conf)
	if err != nil {
		return nil, err
	}
	err = kerberos.CheckMethod(conf)
	if err != nil {
		return nil, err
	}
	var c *Credentials
	if kerberos.Enabled(conf) {
		c, err = loadSecured(tokens)
	} else {
		c, err = loadNamed()
	}
	if err != nil {
		return nil, err
	}
	if proxy := os.Getenv("HADOOP_PROXY_USER"); proxy != "" {
		c = c.Proxy(proxy)
	}
	c.AddTokenFile(tokens)
	return c, nil
}

func loadTokens(conf *yarnconf.Config) (tokens TokenFile, err error) {
	for _, path := range append(conf.Strings("hadoop.token.files"), listIn("HADOOP_TOKEN_FILE_LOCATION")...) {
		file, err := ReadTokenFile(path)
		if err != nil {
			return tokens, fmt.Errorf("HADOOP_TOKEN_FILE_LOCATION or hadoop.token.files: %w", err)
		}
		tokens.merge(file)
	}
	for _, text := range append(conf.Strings("hadoop.tokens"), listIn("HADOOP_TOKEN")...) {
		token, err := DecodeToken(text)
		if err != nil {
			return tokens, fmt.Errorf("HADOOP_TOKEN or hadoop.tokens: %w", err)
		}
		tokens.add(token)
	}
	return tokens, nil
}

func listIn(variable string) (items []string) {
	for item := range strings.SplitSeq(os.Getenv(variable), ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func loadSecured(tokens TokenFile) (*Credentials, error) {
	container, err := yarnconf.LoadContainer()
	if err != nil && !errors.Is(err, yarnconf.ErrNotInContainer) {
		return nil, err
	}
	switch keytab := os.Getenv("KRB5KEYTAB"); {
	case container != nil && container.Keytab != "":
		return FromKeytab(container.Principal, container.Keytab)
	case keytab != "":
		return FromKeytab(os.Getenv("KRB5PRINCIPAL"), keytab)
	case container != nil || tokens.has(yarn.TokenRMDelegation):
		// A ticket cache found here would be the node's or the workflow engine's, not the user's.
		return loadNamed()
	}
	return FromTicketCache("")
}

func loadNamed() (*Credentials, error) {
	name := os.Getenv("HADOOP_USER_NAME")
	if os.Getenv("CONTAINER_ID") != "" {
		// The process may belong to the NodeManager's account, but USER names the application's.
		name = cmp.Or(name, os.Getenv("USER"))
	}
	if name != "" {
		return New(name), nil
	}
	current, err := user.Current()
	if err != nil {
		return nil, fmt.Errorf("cannot tell who is calling, so set HADOOP_USER_NAME: %w", err)
	}
	return New(current.Username[strings.LastIndexByte(current.Username, '\\')+1:]), nil // Windows adds a domain
}
