package proc

import (
	"errors"
	"io"
	"os"
	"sync/atomic"
	"time"
)

// output carries a pipe's bytes to a writer.
type output struct {
	reader, writer *os.File
	printed, news  *atomic.Int64
	draining       atomic.Bool
	done           chan struct{}
}

// A daemon may hold the pipe for ever, so after the command's end only what a
// pipe can have buffered is read, and only while it keeps coming.
const (
	drainPause = 50 * time.Millisecond
	drainReads = 32
)

func (p *Process) pipeTo(w io.Writer) (*os.File, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	o := &output{reader: reader, writer: writer, printed: &p.printed, news: &p.news, done: make(chan struct{})}
	p.outputs = append(p.outputs, o)
	go o.copyTo(w)
	return writer, nil
}

func (o *output) copyTo(w io.Writer) {
	defer close(o.done)
	defer o.reader.Close()
	buffer, recent := make([]byte, 64<<10), recentLines{}
	for late := 0; late < drainReads; {
		draining := o.draining.Load()
		if draining {
			late++
			_ = o.reader.SetReadDeadline(time.Now().Add(drainPause))
		}
		n, err := o.reader.Read(buffer)
		if n > 0 { // even an empty write to an io.Pipe waits for a reader
			_, _ = w.Write(buffer[:n]) // a command must not block on a broken writer
			if o.printed.Add(int64(n)); recent.add(buffer[:n]) {
				o.news.Add(1)
			}
		}
		woken := errors.Is(err, os.ErrDeadlineExceeded) && (!draining || late == 1)
		if err != nil && !woken {
			return
		}
	}
}

func (o *output) drain() {
	o.draining.Store(true)
	_ = o.reader.SetReadDeadline(time.Now().Add(drainPause))
	<-o.done
}
