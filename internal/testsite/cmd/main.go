// Command cmd serves the test site. Its first line of output is the base URL, printed once it is listening.
package main

import (
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"time"

	"github.com/verify/verify/internal/testsite"
)

func main() {
	addr := flag.String("addr", "127.0.0.1:0", "address to listen on; port 0 picks a free one")
	delay := flag.Duration("delay", 0, "latency added to every request, such as 50ms")
	flag.Parse()

	ln, err := net.Listen("tcp", *addr)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("http://%s\n", ln.Addr())

	// There is no write timeout, because /broken/slow and /broken/endless would exceed it.
	srv := &http.Server{Handler: testsite.Handler(*delay), ReadHeaderTimeout: 10 * time.Second}
	log.Fatal(srv.Serve(ln))
}
