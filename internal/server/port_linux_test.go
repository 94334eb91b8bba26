package server

import (
	"net"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/verify/verify/internal/testenv"
)

func reserve(t *testing.T, preferred string) string {
	t.Helper()
	port, err := ReservePort(t.Context(), preferred)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(port.Release)
	return port.Number
}

// A server that starts slowly must not lose its port to the servers of a test suite: the checks would visit those.
func TestAReservedPortIsGivenToNoOtherProgram(t *testing.T) {
	reserved := map[string]bool{}
	for range 50 {
		port := reserve(t, "")
		if reserved[port] {
			t.Errorf("port %s was reserved twice", port)
		}
		reserved[port] = true
	}
	limits, err := os.ReadFile("/proc/sys/net/ipv4/ip_local_port_range")
	if err != nil {
		t.Fatal(err)
	}
	if first, _ := strconv.Atoi(strings.Fields(string(limits))[0]); first < 16000 {
		t.Skipf("this system is set to hand out ports from %d", first)
	}
	for range 2000 {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		listener.Close()
		if _, port, _ := net.SplitHostPort(listener.Addr().String()); reserved[port] {
			t.Fatalf("the system gave port %s to another program", port)
		}
	}
}

func TestThePreferredPortIsTakenOnlyIfUnused(t *testing.T) {
	preferred := testenv.FreePort()
	if first, second := reserve(t, preferred), reserve(t, preferred); first != preferred || second == preferred {
		t.Errorf("two runs that prefer %s got %s and %s", preferred, first, second)
	}
	for _, host := range []string{"127.0.0.1", "::1"} {
		listener, err := net.Listen("tcp", net.JoinHostPort(host, "0"))
		if err != nil {
			t.Logf("this machine cannot listen on %s: %v", host, err)
			continue
		}
		defer listener.Close()
		if _, taken, _ := net.SplitHostPort(listener.Addr().String()); reserve(t, taken) == taken {
			t.Errorf("got the port of a server on %s", host)
		}
	}
}

// A server cannot bind a port that a connection has, though nothing listens there.
func TestThePortOfAConnectionIsNotReserved(t *testing.T) {
	conn, err := net.Dial("tcp", otherServer(t).Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if _, taken, _ := net.SplitHostPort(conn.LocalAddr().String()); reserve(t, taken) == taken {
		t.Errorf("got port %s", taken)
	}
}
