package auth

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"runtime"
	"strings"

	"github.com/yarnkit/yarnkit/internal/kerberos"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// Load returns the credentials that the environment gives this process. It reads
// files, and makes no connection.
//
// Tokens come from the files in HADOOP_TOKEN_FILE_LOCATION and hadoop.token.files,
// and from HADOOP_TOKEN and hadoop.tokens; each is a comma-separated list. A file that
// does not exist is skipped, and is among the [Credentials.Warnings].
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
	if conf == nil {
		return nil, errors.New("the configuration is nil: get one from yarnconf.Load or yarnconf.New")
	}
	tokens, skipped, err := loadTokens(conf)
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
	c.skipped = skipped
	c.AddTokenFile(tokens)
	return c.ForCluster(conf), nil
}

func loadTokens(conf *yarnconf.Config) (tokens TokenFile, skipped []string, err error) {
	for _, path := range append(conf.Strings("hadoop.token.files"), listIn("HADOOP_TOKEN_FILE_LOCATION")...) {
		file, err := ReadTokenFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			skipped = append(skipped, fmt.Sprintf("the token file %s, from HADOOP_TOKEN_FILE_LOCATION or hadoop.token.files, does not exist", path))
			continue
		}
		if err != nil {
			return tokens, nil, fmt.Errorf("HADOOP_TOKEN_FILE_LOCATION or hadoop.token.files: %w", err)
		}
		tokens.merge(file)
	}
	for _, text := range append(conf.Strings("hadoop.tokens"), listIn("HADOOP_TOKEN")...) {
		token, err := DecodeToken(text)
		if err != nil {
			return tokens, nil, fmt.Errorf("HADOOP_TOKEN or hadoop.tokens: %w", err)
		}
		tokens.add(token)
	}
	return tokens, skipped, nil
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
		return loadStagedKeytab(container)
	case keytab != "":
		return FromKeytab(os.Getenv("KRB5PRINCIPAL"), keytab)
	case container != nil || tokens.has(yarn.TokenRMDelegation):
		// A ticket cache found here would be the node's or the workflow engine's, not the user's.
		return loadNamed()
	}
	return FromTicketCache("")
}

// loadStagedKeytab takes the short name from the NodeManager, since the
// rules may give another one under this node's default realm.
func loadStagedKeytab(container *yarnconf.Container) (*Credentials, error) {
	c, err := FromKeytab(container.Principal, container.Keytab)
	if err == nil && applicationUser() != "" {
		c.user = name{short: applicationUser()}
	}
	return c, err
}

// applicationUser returns "" outside a container. In one, the process may belong
// to the NodeManager's account, but USER names the application's.
func applicationUser() string {
	if os.Getenv("CONTAINER_ID") == "" {
		return ""
	}
	return os.Getenv("USER")
}

func loadNamed() (*Credentials, error) {
	if given := os.Getenv("HADOOP_USER_NAME"); given != "" {
		return New(given), nil
	}
	if short := applicationUser(); short != "" {
		return &Credentials{user: name{short: short}}, nil
	}
	current, err := user.Current()
	if err != nil {
		return nil, fmt.Errorf("cannot tell who is calling, so set HADOOP_USER_NAME: %w", err)
	}
	if _, account, hasDomain := strings.Cut(current.Username, `\`); hasDomain && runtime.GOOS == "windows" {
		return New(account), nil // Java leaves the domain out there, and keeps it elsewhere.
	}
	return New(current.Username), nil
}
