package auth_test

import (
	"fmt"
	"log"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// A service logs in once, and makes a client for each user that it acts for.
func ExampleFromKeytab() {
	conf, err := yarnconf.Load()
	if err != nil {
		log.Fatal(err)
	}
	service, err := auth.FromKeytab("gateway/_HOST", "/etc/security/gateway.keytab")
	if err != nil {
		log.Fatal(err)
	}
	rm, err := client.New(conf, client.Options{Credentials: service.Proxy("alice")})
	if err != nil {
		log.Fatal(err)
	}
	defer rm.Close()
}

func ExampleCredentials_Proxy() {
	alice := auth.New("gateway").Proxy("alice")
	fmt.Println(alice.User(), "through", alice.RealUser())
	// Output: alice through gateway
}

func ExampleTokenFile() {
	credentials := auth.New("alice")
	credentials.AddToken(yarn.Token{Kind: yarn.TokenHDFSDelegation, Service: "ha-hdfs:ns1", Password: yarn.NewSecret([]byte("s3cret"))})

	file, err := auth.ParseTokenFile(credentials.TokenFile().Marshal())
	if err != nil {
		log.Fatal(err)
	}
	token := file.Tokens["ha-hdfs:ns1"]
	fmt.Println(token, token.Password)
	// Output: token(HDFS_DELEGATION_TOKEN ha-hdfs:ns1) [secret]
}
