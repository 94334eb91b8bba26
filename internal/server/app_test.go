package server

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// TestMain runs the app under test instead of the tests when a server's command starts this binary as "$APP".
func TestMain(m *testing.M) {
	if os.Getenv("APP") == "" {
		os.Exit(m.Run())
	}
	if os.Getenv("NEEDS_INPUT") != "" && isStdinClosed() {
		os.Exit(0)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(os.Getenv("HOST"), os.Getenv("PORT")))
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	if err := os.WriteFile("pid", []byte(strconv.Itoa(os.Getpid())), 0o600); err != nil {
		panic(err)
	}
	fmt.Printf("listening on http://%s\n", listener.Addr())
	if os.Getenv("FRONT") == "postgres" {
		fmt.Println("LOG:  starting PostgreSQL 15.18")
		time.AfterFunc(300*time.Millisecond, func() { fmt.Println("LOG:  database system is ready to accept connections") })
	}
	for i := 0; i < 3 && os.Getenv("FRONT") == "forwards"; i++ {
		conn, _ := listener.Accept()
		fmt.Println("closed", i)
		conn.Close()
	}
	panic(http.Serve(listener, app()))
}

// isStdinClosed reports, without blocking, whether stdin is a closed pipe or the null device.
func isStdinClosed() bool {
	_ = syscall.SetNonblock(syscall.Stdin, true)
	n, err := syscall.Read(syscall.Stdin, make([]byte, 1))
	return n == 0 && err == nil
}

const traceback = `Traceback (most recent call last):
  File "app.py", line 7, in <module>
    total = prices["pear"]
KeyError: 'pear'
`

func app() http.Handler {
	mux := http.NewServeMux()
	var requests atomic.Int32
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, r *http.Request) {
		switch os.Getenv("FRONT") {
		case "panics":
			fmt.Print(traceback)
			panic(http.ErrAbortHandler)
		case "hangs":
			<-r.Context().Done()
		case "loads":
			if requests.Add(1) < 3 {
				http.Error(w, `<div class="nuxt-loader-bar"></div>`, http.StatusServiceUnavailable)
			}
		case "proxies":
			if requests.Add(1) < 3 {
				w.WriteHeader(http.StatusBadGateway)
			}
		case "closed":
			http.Error(w, "Closed for maintenance", http.StatusServiceUnavailable)
		default:
			w.WriteHeader(http.StatusInternalServerError)
		}
	})
	mux.HandleFunc("/warms", func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) < 3 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	mux.HandleFunc("/raises", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, traceback, http.StatusInternalServerError)
	})
	mux.HandleFunc("/say", func(_ http.ResponseWriter, r *http.Request) { fmt.Println(r.FormValue("text")) })
	mux.HandleFunc("/env", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, os.Getenv(r.FormValue("name"))) })
	mux.HandleFunc("/crash", func(http.ResponseWriter, *http.Request) {
		fmt.Print(traceback)
		os.Exit(3)
	})
	return mux
}
