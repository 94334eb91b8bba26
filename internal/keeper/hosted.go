package keeper

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/verify/verify/internal/proc"
)

// maxBacklog limits the bytes of a server's output that wait for the next run. They stay in memory, because they are not redacted.
const maxBacklog = 1 << 20

// hosted is a server that the keeper has started. The keeper's lock guards the fields above mu.
type hosted struct {
	Entry
	name    string
	needs   []string
	process *proc.Process
	// idleLimit counts from lastUse. It is zero until a run has seen the server ready, and says to keep it.
	idleLimit time.Duration
	lastUse   time.Time
	stopping  sync.Once

	mu          sync.Mutex
	backlog     []message
	backlogSize int
	// listener gets the output and the end, while a session is attached.
	listener *connection
}

func (h *hosted) Write(p []byte) (int, error) {
	const overhead = 128 // of a message, so that many short ones are limited too
	h.mu.Lock()
	defer h.mu.Unlock()
	m := message{Instance: h.Instance, At: time.Now(), Output: slices.Clone(p)}
	h.backlog, h.backlogSize = append(h.backlog, m), h.backlogSize+len(p)+overhead
	for ; h.backlogSize > maxBacklog; h.backlog = h.backlog[1:] {
		h.backlogSize -= len(h.backlog[0].Output) + overhead
	}
	h.listener.send(m)
	return len(p), nil
}

func (h *hosted) attach(listener *connection, since time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.listener = listener
	for _, m := range h.backlog {
		if !m.At.Before(since) {
			listener.send(m)
		}
	}
}

func (k *keeper) start(name string, c *command, listener *connection) error {
	if old := k.server(name); old != nil {
		k.stop(old)
	}
	h := &hosted{Entry: Entry{Instance: c.Instance}, name: name, needs: c.Needs, listener: listener}
	command := proc.Command{Script: c.Script, Root: c.Root, Dir: c.Dir, Env: map[string]string{}, Inherited: []string{}, Mark: c.Instance, OpenStdin: true, Stdout: h}
	for name, value := range c.Env {
		command.Env[name] = string(value)
	}
	for _, variable := range c.Inherited {
		command.Inherited = append(command.Inherited, string(variable))
	}
	err := k.announce(c.Instance) // first, because the keeper may be killed at any moment after the start
	if err == nil {
		h.process, err = proc.Start(command)
	}
	if err != nil {
		return err
	}
	k.mu.Lock()
	k.servers[name] = h
	k.mu.Unlock()
	go k.awaitDeath(h)
	return nil
}

// awaitDeath goes on waiting after a command that succeeded and left the server in the background.
func (k *keeper) awaitDeath(h *hosted) {
	<-h.process.Done()
	for h.process.Exit().Code == 0 && h.process.Alive() {
		time.Sleep(tick)
	}
	k.remove(h)
}

func (k *keeper) server(name string) *hosted {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.servers[name]
}

// remove ends a server's processes, and tells the session.
func (k *keeper) remove(h *hosted) {
	h.stopping.Do(func() {
		h.process.Stop()
		k.mu.Lock()
		delete(k.servers, h.name)
		k.marks = slices.DeleteFunc(k.marks, func(mark string) bool { return mark == h.Instance })
		k.mu.Unlock()
		h.mu.Lock()
		defer h.mu.Unlock()
		h.listener.send(message{Instance: h.Instance, Exit: new(h.process.Exit())})
	})
}

// stop ends the servers, each after those that need it.
func (k *keeper) stop(servers ...*hosted) {
	var stopping sync.WaitGroup
	for _, h := range servers {
		stopping.Go(func() {
			k.stop(k.filter(func(other *hosted) bool { return slices.Contains(other.needs, h.name) })...)
			k.remove(h)
		})
	}
	stopping.Wait()
}

// filter calls include with the lock held.
func (k *keeper) filter(include func(*hosted) bool) []*hosted {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Values(k.servers)), func(h *hosted) bool { return !include(h) })
}

// stopUnwanted ends the servers that are past their time and that no other needs, and those that have lost one that they need.
func (k *keeper) stopUnwanted() {
	isWanted := func(h *hosted) bool {
		// Round leaves only the wall clock, which also counts the time that a laptop sleeps.
		return (k.pins[h.name] != nil && h.Note != nil || time.Since(h.lastUse.Round(0)) < h.idleLimit) &&
			!slices.ContainsFunc(h.needs, func(need string) bool { return k.servers[need] == nil })
	}
	k.stop(k.filter(func(h *hosted) bool {
		for _, other := range k.servers {
			if (other == h || h.Note != nil && slices.Contains(other.needs, h.name)) && isWanted(other) {
				return false
			}
		}
		return true
	})...)
}
