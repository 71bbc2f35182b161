package s3

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/minio/minio-go/v7/pkg/credentials"
)

// credentials returns those of the first source that has any. It does no network I/O.
func (s settings) credentials(client *http.Client) (*credentials.Credentials, error) {
	return s.firstCredentials(s.get("aws.credentials.provider"), client, true)
}

// firstCredentials takes a list of Java classes, and goes by their simple names.
func (s settings) firstCredentials(classes string, client *http.Client, mayAssumeRole bool) (*credentials.Credentials, error) {
	var found *credentials.Credentials
	if classes == "" {
		// Hadoop would go on to the metadata service, but off a cloud that address could be anyone's.
		found = cmp.Or(s.fromSettings(), fromVariables(), fromProfile(), fromPlatform(client))
	}
	for _, class := range strings.FieldsFunc(classes, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		if found != nil {
			break
		}
		switch class[strings.LastIndex(class, ".")+1:] {
		case "SimpleAWSCredentialsProvider": // A bucket with keys of its own may inherit the token of others.
			found = static(s.get("access.key"), s.get("secret.key"), "")
		case "TemporaryAWSCredentialsProvider":
			found = s.fromSettings()
		case "EnvironmentVariableCredentialsProvider":
			found = fromVariables()
		case "ProfileCredentialsProvider", "ProfileAWSCredentialsProvider":
			found = fromProfile()
		case "WebIdentityTokenCredentialsProvider", "WebIdentityTokenFileCredentialsProvider", "ContainerCredentialsProvider":
			found = fromPlatform(client)
		case "IAMInstanceCredentialsProvider", "InstanceProfileCredentialsProvider", "EC2ContainerCredentialsProviderWrapper":
			found = cmp.Or(fromPlatform(client), fromMetadata(client))
		case "DefaultCredentialsProvider", "DefaultAWSCredentialsProviderChain":
			found = cmp.Or(fromVariables(), fromProfile(), fromPlatform(client), fromMetadata(client))
		case "AnonymousAWSCredentialsProvider":
			found = credentials.NewStatic("", "", "", credentials.SignatureAnonymous)
		case "AssumedRoleCredentialProvider":
			if mayAssumeRole {
				return s.assumeRole(client)
			}
		}
	}
	if found == nil {
		return nil, s.noCredentials(classes)
	}
	return found, nil
}

func (s settings) noCredentials(classes string) error {
	advice := "set fs.s3a.access.key and fs.s3a.secret.key, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY; for this machine's role, " +
		"set fs.s3a.aws.credentials.provider to org.apache.hadoop.fs.s3a.auth.IAMInstanceCredentialsProvider"
	if classes != "" {
		advice = fmt.Sprintf("each of the providers %q has none, or is Java code that yarnkit cannot run; "+
			"change fs.s3a.aws.credentials.provider, or give one of them its keys", strings.Join(strings.Fields(classes), " "))
	}
	if s.conf.Get("hadoop.security.credential.provider.path") != "" {
		advice += "; yarnkit does not read keys from hadoop.security.credential.provider.path"
	}
	return fmt.Errorf("%w: there are no credentials for S3: %s", fs.ErrPermission, advice)
}

// Each of these sources returns nil if it has no credentials.

func static(id, secret, session string) *credentials.Credentials {
	if id == "" || secret == "" {
		return nil
	}
	return credentials.NewStaticV4(id, secret, session)
}

func (s settings) fromSettings() *credentials.Credentials {
	return static(s.get("access.key"), s.get("secret.key"), s.get("session.token"))
}

func fromVariables() *credentials.Credentials {
	variable := func(name string) string { return strings.TrimSpace(os.Getenv(name)) }
	return static(variable("AWS_ACCESS_KEY_ID"), variable("AWS_SECRET_ACCESS_KEY"), variable("AWS_SESSION_TOKEN"))
}

func fromProfile() *credentials.Credentials {
	file := os.Getenv("AWS_SHARED_CREDENTIALS_FILE")
	if home, err := os.UserHomeDir(); file == "" && err == nil {
		file = filepath.Join(home, ".aws", "credentials")
	}
	if _, err := os.Stat(file); err != nil {
		return nil
	}
	return credentials.NewFileAWSCredentials(file, "")
}

// fromPlatform serves where EKS or ECS has set variables that say whom to ask.
func fromPlatform(client *http.Client) *credentials.Credentials {
	if cmp.Or(os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE"), os.Getenv("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"), os.Getenv("AWS_CONTAINER_CREDENTIALS_FULL_URI")) == "" {
		return nil
	}
	return credentials.New(&credentials.IAM{Client: client})
}

func fromMetadata(client *http.Client) *credentials.Credentials {
	if strings.EqualFold(os.Getenv("AWS_EC2_METADATA_DISABLED"), "true") {
		return nil
	}
	return credentials.New(&credentials.IAM{Client: client, Endpoint: os.Getenv("AWS_EC2_METADATA_SERVICE_ENDPOINT")})
}

func (s settings) assumeRole(client *http.Client) (*credentials.Credentials, error) {
	if s.get("assumed.role.arn") == "" {
		return nil, errors.New("AssumedRoleCredentialProvider needs fs.s3a.assumed.role.arn")
	}
	base, err := s.firstCredentials(s.get("assumed.role.credentials.provider"), client, false)
	if err != nil {
		return nil, err
	}
	endpoint, err := s.parseEndpoint(cmp.Or(s.get("assumed.role.sts.endpoint"), "https://sts.amazonaws.com"))
	if err != nil {
		return nil, err
	}
	return credentials.New(&assumedRole{base: base, STSAssumeRole: credentials.STSAssumeRole{
		Client: client, STSEndpoint: endpoint.String(),
		Options: credentials.STSAssumeRoleOptions{
			RoleARN: s.get("assumed.role.arn"), RoleSessionName: cmp.Or(s.get("assumed.role.session.name"), "yarnkit"),
			ExternalID: s.get("assumed.role.external.id"), Policy: s.get("assumed.role.policy"),
			Location: cmp.Or(s.get("assumed.role.sts.endpoint.region"), "us-east-1"),
		},
	}}), nil
}

// assumedRole asks for the role with fresh base credentials each time, as those may expire too.
type assumedRole struct {
	credentials.STSAssumeRole
	base *credentials.Credentials
}

func (a *assumedRole) RetrieveWithCredContext(cc *credentials.CredContext) (credentials.Value, error) {
	base, err := a.base.GetWithContext(cc)
	if err != nil {
		return credentials.Value{}, err
	}
	a.Options.AccessKey, a.Options.SecretKey, a.Options.SessionToken = base.AccessKeyID, base.SecretAccessKey, base.SessionToken
	return a.STSAssumeRole.RetrieveWithCredContext(cc)
}
