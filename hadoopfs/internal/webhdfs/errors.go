package webhdfs

import (
	"errors"
	"io/fs"
	"net/http"
	"slices"
	"strings"

	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/internal/web"
	"github.com/yarnkit/yarnkit/internal/wire/phrase"
	"github.com/yarnkit/yarnkit/yarn"
)

// pathError gives err the shape of package os's errors. It returns nil for nil.
func (h *FS) pathError(op, name string, err error) error {
	if err == nil {
		return nil
	}
	var refusal *web.StatusError
	if errors.As(err, &refusal) && !errors.Is(err, yarn.ErrUnreachable) {
		err = &refusalError{op: op, user: h.web.Credentials().User(), reply: refusal}
	}
	return &fs.PathError{Op: op, Path: h.URL(name), Err: err}
}

// refusalError is an error reply from HDFS.
type refusalError struct {
	op, user string
	reply    *web.StatusError
}

func (e *refusalError) Error() string {
	line, _, _ := strings.Cut(e.reply.Message, "\n")
	if e.reply.Class == "" || line == "" {
		return e.reply.Error()
	}
	if wrapsInvalidToken(e.reply) {
		return "the HDFS token has expired or was cancelled: " + text.Line(line)
	}
	if phrase.OutsideThePattern.In(line) && strings.Contains(line, `"`+e.user+`"`) {
		return text.Line(line) + "; WebHDFS refuses this user name: widen dfs.webhdfs.user.provider.user.pattern " +
			"on the NameNodes and DataNodes, or use an hdfs:// URL with their RPC and data ports open"
	}
	return text.Line(line)
}

// wrapsInvalidToken recognises a NameNode's refusal of a token, which comes inside
// a SecurityException.
func wrapsInvalidToken(reply *web.StatusError) bool {
	return phrase.WrappedInvalidToken.In(reply.Message)
}

func (e *refusalError) Is(target error) bool {
	switch target {
	case fs.ErrNotExist:
		return hasClass(e.reply, "FileNotFoundException")
	case fs.ErrExist:
		return hasClass(e.reply, "FileAlreadyExistsException")
	case yarn.ErrInvalidToken:
		return wrapsInvalidToken(e.reply)
	case fs.ErrPermission:
		return e.reply.Status == http.StatusUnauthorized ||
			hasClass(e.reply, "AccessControlException", "AuthorizationException", "SecurityException", "InvalidToken")
	}
	return false
}

// Unwrap keeps the Java class within the caller's reach.
func (e *refusalError) Unwrap() error {
	if e.reply.Class == "" {
		return nil
	}
	message, stack, _ := strings.Cut(e.reply.Message, "\n")
	return &yarn.RemoteError{Method: e.op, Class: e.reply.Class, Message: message, Stack: stack}
}

// hasClass reports whether err is a Java exception with one of these simple names.
func hasClass(err error, names ...string) bool {
	var refusal *web.StatusError
	if !errors.As(err, &refusal) {
		return false
	}
	return slices.Contains(names, refusal.Class[strings.LastIndexAny(refusal.Class, ".$")+1:])
}

// isUnanswered reports whether err is that of a request that got no reply, or only part of one.
func isUnanswered(err error) bool {
	_, unanswered := errors.AsType[*web.ConnectionError](err)
	return unanswered
}

// expectOK finishes a call whose reply has no body.
func expectOK(resp *http.Response, err error) error {
	if err != nil {
		return err
	}
	if resp.StatusCode != http.StatusOK {
		return unexpectedStatus(resp)
	}
	web.Discard(resp)
	return nil
}

func unexpectedStatus(resp *http.Response) error {
	web.Discard(resp)
	return &web.StatusError{Address: resp.Request.URL.Host, Status: resp.StatusCode}
}
