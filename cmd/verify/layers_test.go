package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"
)

// serveLayer is the program `layer NAME`: one part of an app. It notes its start and its end in $WORK/events,
// and its id in $WORK/NAME.pid. "db" only accepts connections. The others serve src/NAME.txt as they last read it.
func serveLayer() {
	name, work := os.Args[1], os.Getenv("WORK")
	if name == "get" {
		fmt.Println(fetch(os.Args[2]))
		return
	}
	note := func(event string) {
		file, _ := os.OpenFile(filepath.Join(work, "events"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
		fmt.Fprintln(file, event, name)
		file.Close()
	}
	ended := make(chan os.Signal, 1)
	signal.Notify(ended, syscall.SIGTERM)
	var handler http.Handler
	if name != "db" {
		handler = layerHandler(filepath.Join("src", name+".txt"))
	}
	_ = os.WriteFile(filepath.Join(work, name+".pid"), []byte(strconv.Itoa(os.Getpid())), 0o600)
	note("start")
	go func() { panic(http.ListenAndServe(net.JoinHostPort("127.0.0.1", os.Getenv("PORT")), handler)) }()
	<-ended
	note("stop")
}

func fetch(address string) string {
	response, err := http.Get(address)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

func layerHandler(file string) http.Handler {
	var text atomic.Value
	read := func() string {
		data, _ := os.ReadFile(file)
		return string(data)
	}
	text.Store(read())
	if text.Load() == "broken\n" {
		fmt.Printf("%s:1:1: SyntaxError: this is broken\n", file)
		os.Exit(1)
	}
	go func() {
		for mode := os.Getenv("WATCH"); mode != ""; time.Sleep(20 * time.Millisecond) {
			if mode == "deaf" {
				fmt.Println("heartbeat at", time.Now().UnixMilli())
			} else if now := read(); now != text.Load() && now != "" {
				time.Sleep(150 * time.Millisecond)
				text.Store(now)
				fmt.Println("read", file)
			}
		}
	}()
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		fmt.Println(r.Method, r.URL.Path, r.Header.Get("Authorization"))
		fmt.Fprint(w, r.URL.Path, " ", text.Load(), os.Getenv(r.FormValue("env")), r.Header.Get(r.FormValue("header")))
	})
	mux.HandleFunc("/api", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, fetch(os.Getenv("API"))) })
	const issued = "lamp-desk-chair-7"
	mux.HandleFunc("/token", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, `{"token": %q}`, issued) })
	mux.HandleFunc("/log-token", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Println("issued", issued)
		time.Sleep(50 * time.Millisecond) // so that the line reaches this run
		fmt.Fprint(w, "logged")
	})
	mux.HandleFunc("/hang", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	mux.HandleFunc("/calls-api", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><h1>Shop</h1><script>fetch(%q)</script>`, os.Getenv("API")+"/raise")
	})
	mux.HandleFunc("/sign-up", func(w http.ResponseWriter, _ *http.Request) {
		if err := os.Mkdir(filepath.Join(os.Getenv("VERIFY_TMP"), "tables", "ann"), 0o700); err != nil {
			http.Error(w, err.Error(), http.StatusConflict)
			return
		}
		fmt.Fprint(w, "welcome")
	})
	mux.HandleFunc("/raise", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Printf("Traceback (most recent call last):\n  File %q, line 1, in view\nKeyError: 'pear'\n", file)
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.WriteHeader(http.StatusInternalServerError)
	})
	mux.HandleFunc("/end-db", func(w http.ResponseWriter, _ *http.Request) {
		pid, _ := os.ReadFile(filepath.Join(os.Getenv("WORK"), "db.pid"))
		id, _ := strconv.Atoi(string(pid))
		if db, err := os.FindProcess(id); err == nil {
			_ = db.Kill()
		}
		time.Sleep(time.Minute) // the run must end this request itself
		w.WriteHeader(http.StatusInternalServerError)
	})
	return mux
}
