// Command shop is a small web app to try verify on.
package main

import (
	"embed"
	"encoding/json"
	"log"
	"net/http"
	"os"
)

//go:embed *.html
var pages embed.FS

var cart = []Item{{"Tea", 450, 2}, {"Cup", 900, 1}, {"Strainer", 350, 1}}

func main() {
	http.HandleFunc("GET /{$}", page("home.html"))
	http.HandleFunc("GET /cart", page("cart.html"))
	http.HandleFunc("GET /api/cart", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if err := json.NewEncoder(w).Encode(map[string]any{"items": cart, "total": Total(cart)}); err != nil {
			log.Print(err)
		}
	})
	http.Handle("GET /basket", http.RedirectHandler("/cart", http.StatusMovedPermanently))
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), nil))
}

func page(name string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, pages, name) }
}
