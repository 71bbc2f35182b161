package appsubmit

import (
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

const reportInterval = 100 * time.Millisecond

// meter tells how far one upload has come. It looks at the file's offset instead
// of counting reads, so that a file system gets the bare file and can leave the
// copying to the kernel.
type meter struct {
	reading atomic.Pointer[os.File]
	stored  atomic.Int64 // the size, once the upload is complete
}

func (m *meter) sent() int64 {
	if file := m.reading.Load(); file != nil {
		if offset, err := file.Seek(0, io.SeekCurrent); err == nil {
			return offset
		}
	}
	return m.stored.Load()
}

// reportUploads calls report as [Spec.OnUpload] says. The last call is made by stop.
func reportUploads(sources []*source, report func(Upload)) (stop func()) {
	if report == nil {
		return func() {}
	}
	var progress Upload
	for _, s := range sources {
		progress.Total += s.size()
	}
	tell := func() {
		var sent int64
		for _, s := range sources {
			sent += s.meter.sent()
		}
		progress.Sent = max(progress.Sent, sent)   // A failed upload no longer counts.
		progress.Total = max(progress.Total, sent) // A file may have grown.
		report(progress)
	}
	tell()

	stopped := make(chan struct{})
	var ticking sync.WaitGroup
	ticking.Go(func() {
		for {
			select {
			case <-time.After(reportInterval):
				tell()
			case <-stopped:
				return
			}
		}
	})
	return func() {
		close(stopped)
		ticking.Wait()
		tell()
	}
}
