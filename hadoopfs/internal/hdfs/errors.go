package hdfs

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"syscall"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/internal/wire/phrase"
	"github.com/yarnkit/yarnkit/yarn"
)

// What only WebHDFS can get round.
var (
	errErasureCoded = errors.New("the file is erasure-coded")
	errNoDataPort   = errors.New("the DataNodes' data ports cannot be used")
)

// pathError gives err the shape of package os's errors. It returns nil for nil.
func (c *client) pathError(op, name string, err error) error {
	if err == nil {
		return nil
	}
	if own, ok := errors.AsType[contentError](err); ok {
		err = own.error
	} else {
		err = c.explain(err)
	}
	return &fs.PathError{Op: op, Path: c.url(name), Err: err}
}

// A contentError comes from the caller's own reader, and says nothing of this file system.
type contentError struct{ error }

// explain gives a daemon's refusal the meaning that it has for a file system.
func (c *client) explain(err error) error {
	if errors.Is(err, yarn.ErrUnreachable) {
		return err
	}
	remote, ok := errors.AsType[*yarn.RemoteError](err)
	if !ok {
		remote = new(yarn.RemoteError)
	}
	words, user := text.Line(remote.Message), c.options.Credentials.User()
	switch class := remote.Exception(); {
	case class == "ParentNotDirectoryException", class == "AccessControlException" && phrase.NotADirectory.In(words):
		return &refusal{words, []error{syscall.ENOTDIR}}
	case class == "FileNotFoundException" && phrase.NotAFile.In(words):
		return syscall.EISDIR
	case class == "FileNotFoundException":
		return &refusal{words, []error{fs.ErrNotExist, err}}
	case class == "FileAlreadyExistsException":
		return &refusal{words, []error{fs.ErrExist, err}}
	case class == "InvalidPathException":
		return &refusal{words + `; HDFS allows no ":" in a name`, []error{fs.ErrInvalid, err}}
	case class == "NSQuotaExceededException":
		return &refusal{fmt.Sprintf("%s (as user %s)", words, user), []error{syscall.EDQUOT, err}}
	case class == "DSQuotaExceededException", class == "QuotaByStorageTypeExceededException":
		const why = "while a block is written, its whole %s counts against the quota, once for each replica"
		return &refusal{fmt.Sprintf("%s (as user %s); "+why, words, user, keyBlockSize), []error{syscall.EDQUOT, err}}
	case class == "InvalidToken":
		return &refusal{"the token has expired or was cancelled: " + words, []error{fs.ErrPermission, err}}
	case class == "AccessControlException":
		return &refusal{words, []error{fs.ErrPermission, err}}
	case errors.Is(err, yarn.ErrAccessDenied), errors.Is(err, yarn.ErrInvalidToken), errors.Is(err, auth.ErrKerberos):
		return &refusal{err.Error(), []error{fs.ErrPermission, err}}
	}
	return err
}

// A refusal is an error with a text of its own, which matches each of its causes.
type refusal struct {
	text   string
	causes []error
}

func (r *refusal) Error() string   { return r.text }
func (r *refusal) Unwrap() []error { return r.causes }

// hasClass reports whether err is a Java exception with one of these simple names.
func hasClass(err error, names ...string) bool {
	remote, ok := errors.AsType[*yarn.RemoteError](err)
	return ok && slices.Contains(names, remote.Exception())
}
