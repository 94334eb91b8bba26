// Package keeper holds servers between runs. The keeper is a detached copy of this program, and the parent of
// their processes. It knows nothing of checks: a run tells it what to start and stop, and leaves notes for the next.
//
// A run has the keeper to itself for as long as its Session lasts. They exchange lines of JSON over a local
// socket that only their user can reach.
package keeper

import (
	"encoding/json"
	"fmt"
	"os"
	"time"

	"github.com/verify/verify/internal/atomicfile"
	"github.com/verify/verify/internal/proc"
)

// The requests. Any version of verify may send opOpen and opDown, so those two never change.
const (
	opOpen    = "open"
	opDown    = "down"
	opStart   = "start"
	opAttach  = "attach"
	opMembers = "members"
	opStop    = "stop"
	opKeep    = "keep"
	opNote    = "note"
	opRenew   = "renew"
	opEmpty   = "empty"
	opClose   = "close"
)

type request struct {
	Op string
	// Number is repeated in the reply.
	Number int
	// Name is a server's, or the key of a note.
	Name    string          `json:",omitempty"`
	Command *command        `json:",omitempty"`
	Since   time.Time       `json:",omitzero"`
	Idle    time.Duration   `json:",omitempty"`
	Pin     bool            `json:",omitempty"`
	Note    json.RawMessage `json:",omitempty"`
}

// command has its texts as bytes, because JSON would change those that are not UTF-8.
type command struct {
	Instance, Script, Root, Dir string
	Env                         map[string][]byte
	Inherited                   [][]byte
	Needs                       []string
}

// message is a reply if it has a Number, and else a server's output or its end.
type message struct {
	Number  int           `json:",omitempty"`
	Error   string        `json:",omitempty"`
	State   *State        `json:",omitempty"`
	Members []proc.Member `json:",omitempty"`

	Instance string     `json:",omitempty"`
	At       time.Time  `json:",omitzero"`
	Output   []byte     `json:",omitempty"`
	Exit     *proc.Exit `json:",omitempty"`
}

// State is what the keeper holds.
type State struct {
	// Program identifies the keeper's executable file.
	Program string
	// Tmp is the folder that lasts as long as the servers.
	Tmp     string
	Servers map[string]Entry
	// Pins holds the last note of each server that stays up however long it is idle, also while it is down.
	Pins map[string]json.RawMessage
	// Notes are the runs' own. They last as long as what is in Tmp.
	Notes map[string]json.RawMessage
}

// Entry describes a running server.
type Entry struct {
	// Instance is new with each start. It is also the mark of the server's processes.
	Instance string
	Note     json.RawMessage
}

// record is the file through which runs find the keeper.
type record struct {
	Socket string `json:"socket"`
	// Marks identify the servers' processes, in case the keeper and its watchdog are both killed.
	Marks []string `json:"marks,omitempty"`
}

func readRecord(file string) (r record, exists bool) {
	data, err := atomicfile.Read(file)
	_ = json.Unmarshal(data, &r) // a damaged file leads to no socket
	return r, err == nil
}

func programID() string {
	path, _ := os.Executable()
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano())
}
