package store

import (
	"errors"
	"io"
	"io/fs"

	"github.com/yarnkit/yarnkit/yarn"
)

// maxResumes is how often in a row a read is resumed without getting a byte further.
const maxResumes = 3

// Resume returns a reader that carries on where body breaks off for want of an answer.
// It calls reopen with the offset and length that are left, as FS.Open takes them.
// Reopen must fail if the file has changed.
func Resume(body io.ReadCloser, offset, length int64, reopen func(offset, length int64) (io.ReadCloser, error)) io.ReadCloser {
	return &resumer{body: body, offset: offset, length: length, reopen: reopen}
}

type resumer struct {
	body           io.ReadCloser
	offset, length int64
	reopen         func(offset, length int64) (io.ReadCloser, error)
	err            error // what ended the read for good
}

func (r *resumer) Read(p []byte) (n int, err error) {
	for resumes := 0; r.err == nil; resumes++ {
		n, err = r.body.Read(p)
		r.offset += int64(n)
		if r.length > 0 {
			r.length -= int64(n)
		}
		if !errors.Is(err, yarn.ErrUnreachable) || resumes == maxResumes {
			r.err = err
			break
		}
		_ = r.body.Close() // It has failed already.
		var body io.ReadCloser
		if body, r.err = r.reopen(r.offset, r.length); r.err == nil {
			r.body = body
		}
		if n > 0 {
			break
		}
	}
	return n, r.err
}

func (r *resumer) Close() error {
	r.err = fs.ErrClosed
	return r.body.Close()
}
