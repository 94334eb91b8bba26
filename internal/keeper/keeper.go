package keeper

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/verify/verify/internal/atomicfile"
	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/scratch"
)

const (
	socketPrefix = "verify-keeper-"
	tick         = 250 * time.Millisecond
	// firstSessionLimit is how long a new keeper waits for the run that started it.
	firstSessionLimit = 5 * time.Second
	// repairLimit is how long a keeper with no server remembers a pinned one that a run could not start again.
	repairLimit = 10 * time.Minute
)

type keeper struct {
	file, socket, program string
	// turn is held by the open session, or while idle servers are stopped.
	turn chan struct{}
	end  context.CancelFunc

	mu          sync.Mutex
	servers     map[string]*hosted
	marks       []string
	pins, notes map[string]json.RawMessage
	// lastStop is when a run last stopped a pinned server without starting it again.
	lastStop time.Time
	tmp      scratch.Folder
	// waiting counts the runs that have a session or wait for one.
	waiting int
	client  *connection
}

// Serve is the keeper's main function. It announces itself in file, and returns when its last server has ended,
// or at once if that file has a keeper.
func Serve(ctx context.Context, file string) error {
	lock := flock.New(file + ".lock")
	if locked, err := lock.TryLock(); !locked {
		return err
	}
	defer lock.Close()
	killed, _ := readRecord(file)
	proc.EndMarked(killed.Marks)
	scratch.RemoveAbandoned(socketPrefix)
	folder, err := scratch.New(socketPrefix)
	if err != nil {
		return err
	}
	defer folder.Remove()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	k := &keeper{
		file: file, socket: filepath.Join(folder.Dir, "s"), program: programID(), turn: make(chan struct{}, 1), end: cancel,
		servers: map[string]*hosted{}, pins: map[string]json.RawMessage{},
	}
	listener, err := proc.Listen(k.socket)
	if err != nil {
		return err
	}
	defer k.shutDown(listener)
	if err := cmp.Or(k.renewTmp(), k.announce()); err != nil {
		return err
	}
	go k.accept(ctx, listener)
	k.supervise(ctx)
	return nil
}

// announce writes the record, with the marks of any servers that are about to start.
func (k *keeper) announce(marks ...string) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.marks = append(k.marks, marks...)
	data, _ := json.Marshal(record{Socket: k.socket, Marks: k.marks}) // strings always encode
	return atomicfile.Write(k.file, data, 0o600)
}

// isReachable is false once the project, its .verify or the socket has been deleted.
func (k *keeper) isReachable() bool {
	_, err := os.Lstat(k.socket)
	r, _ := readRecord(k.file)
	return err == nil && r.Socket == k.socket
}

// supervise returns when the keeper has nothing left to do.
func (k *keeper) supervise(ctx context.Context) {
	started := time.Now()
	for ticks := time.Tick(tick); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		select {
		case k.turn <- struct{}{}:
			k.stopUnwanted()
			if !k.isReachable() || time.Since(started) > firstSessionLimit && k.isUnused(0) {
				return
			}
			<-k.turn
		default:
		}
	}
}

// isUnused reports whether there is no server, none that awaits a repair, and no more than the given number of runs.
func (k *keeper) isUnused(runs int) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return len(k.servers) == 0 && k.waiting <= runs && time.Since(k.lastStop) > repairLimit
}

// shutDown leaves the connections to close with the process, which tells their runs that all is over.
func (k *keeper) shutDown(listener net.Listener) {
	listener.Close()
	k.mu.Lock()
	client, all := k.client, slices.Collect(maps.Values(k.servers))
	k.mu.Unlock()
	if client != nil {
		client.Close()
	}
	k.stop(all...)
	if r, _ := readRecord(k.file); r.Socket == k.socket {
		os.Remove(k.file)
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.tmp.Remove()
}

// renewTmp makes a new folder, unless a server still has the old one.
func (k *keeper) renewTmp() (err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(k.servers) == 0 {
		k.tmp.Remove()
		k.tmp, err = scratch.NewRunFolder()
		k.notes = map[string]json.RawMessage{}
	}
	return err
}

// emptyTmp keeps the folder's path, which the remaining servers have.
func (k *keeper) emptyTmp() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	clear(k.notes)
	return cmp.Or(os.RemoveAll(k.tmp.Data()), os.Mkdir(k.tmp.Data(), 0o700))
}

func (k *keeper) state() *State {
	k.mu.Lock()
	defer k.mu.Unlock()
	s := &State{Program: k.program, Tmp: k.tmp.Data(), Servers: map[string]Entry{}, Pins: maps.Clone(k.pins), Notes: maps.Clone(k.notes)}
	for name, h := range k.servers {
		s.Servers[name] = h.Entry
	}
	return s
}
