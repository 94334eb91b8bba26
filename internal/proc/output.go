package proc

import (
	"errors"
	"io"
	"os"
	"sync/atomic"
	"time"
)

// output copies a pipe to a writer.
type output struct {
	reader, writer      *os.File
	printed, novelReads *atomic.Int64
	draining            atomic.Bool
	done                chan struct{}
}

// A daemon may keep the pipe open for ever. So once the command has exited, reading stops after a
// short silence, or after enough reads to empty a full pipe.
const (
	drainTimeout  = 50 * time.Millisecond
	maxDrainReads = 32
)

func (p *Process) pipeTo(w io.Writer) (*os.File, error) {
	reader, writer, err := newPipe()
	if err != nil {
		return nil, err
	}
	o := &output{reader: reader, writer: writer, printed: &p.printed, novelReads: &p.novelReads, done: make(chan struct{})}
	p.outputs = append(p.outputs, o)
	go o.copyTo(w)
	return writer, nil
}

func (o *output) copyTo(w io.Writer) {
	defer close(o.done)
	defer o.reader.Close()
	buffer, recent := make([]byte, 64<<10), recentLines{}
	for drainReads := 0; drainReads < maxDrainReads; {
		draining := o.draining.Load()
		if draining {
			drainReads++
			_ = o.reader.SetReadDeadline(time.Now().Add(drainTimeout))
		}
		n, err := o.reader.Read(buffer)
		if n > 0 { // even an empty write to an io.Pipe waits for a reader
			_, _ = w.Write(buffer[:n]) // a command must not block on a broken writer
			if o.printed.Add(int64(n)); recent.add(buffer[:n]) {
				o.novelReads.Add(1)
			}
		}
		// drain's deadline may interrupt a read that was already waiting, so allow one more.
		interrupted := errors.Is(err, os.ErrDeadlineExceeded) && (!draining || drainReads == 1)
		if err != nil && !interrupted {
			return
		}
	}
}

func (o *output) drain() {
	o.draining.Store(true)
	_ = o.reader.SetReadDeadline(time.Now().Add(drainTimeout))
	<-o.done
}
