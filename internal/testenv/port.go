package testenv

import (
	"math/rand/v2"
	"net"
	"strconv"
)

// FreePort returns an unused port that neither verify nor Linux would pick for another test's server.
func FreePort() string {
	for range 100 {
		port := strconv.Itoa(20000 + rand.IntN(12000))
		if listener, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			listener.Close()
			return port
		}
	}
	panic("no port is free")
}
