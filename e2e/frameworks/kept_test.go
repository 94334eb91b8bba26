//go:build e2e

package frameworks

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

var (
	rounds = flag.Int("rounds", 100, "how often each kept server is edited and checked")
	seed   = flag.Uint64("seed", 1, "decides the edits, and the gaps between them")
)

// keptApp is a server that reloads by itself. Its page /cart shows the sum of 30 and the price 12 in file.
type keptApp struct{ name, run, reloads, file, check string }

const (
	routeCheck = "[[routes]]\npath = '/cart'\ncontains = '<p id=\"total\">%d</p>'\n"
	pageCheck  = "[[dom]]\npath = '/cart'\nexpect = [{ selector = '#total', text = '%d' }]\n"
)

var keptApps = []keptApp{
	{"vite", "npx vite --host 127.0.0.1 --port $PORT --strictPort", "src/**", "src/Cart.jsx", pageCheck},
	{"django", "python3 manage.py runserver 127.0.0.1:$PORT", "shop/**", "shop/views.py", routeCheck},
	{"express", "node --watch server.js", "lib/**", "lib/cart.js", routeCheck},
	{"rails", "bin/rails server -p $PORT", "app/**", "app/models/cart.rb", routeCheck},
	{"next", "npm run dev -- -H 127.0.0.1", "app/**", "app/cart/page.jsx", routeCheck},
}

func TestKeptServersNeverAnswerForOlderCode(t *testing.T) {
	for _, app := range keptApps {
		t.Run(app.name, func(t *testing.T) {
			dir := setUp(t, app.name)
			t.Cleanup(func() { runVerify(t, dir, "down") })
			starts := filepath.Join(t.TempDir(), "starts")
			server := fmt.Sprintf("[[servers]]\nrun = 'echo >>%s; %s'\nkeep = '5m'\ninputs = ['**', '!checks.toml']\nreloads = ['%s']\n", starts, app.run, app.reloads)
			app.editAndCheck(t, dir, server)

			lines, err := os.ReadFile(starts)
			must(t, err)
			if t.Logf("%d starts in %d rounds", len(lines), *rounds); len(lines) > 1+*rounds/2 {
				t.Error("the server was hardly kept")
			}
		})
	}
}

// Vite keeps the file that an import first led to, and logs a reload for the other edit.
func TestAKeptViteSeesThatAnImportLeadsToAnotherFile(t *testing.T) {
	vite, dir := keptApps[0], setUp(t, "vite")
	t.Cleanup(func() { runVerify(t, dir, "down") })
	settings := fmt.Sprintf("[[servers]]\nrun = '%s'\nkeep = '5m'\nreloads = ['src/**']\n"+vite.check, vite.run, 42)
	must(t, os.WriteFile(filepath.Join(dir, "checks.toml"), []byte(settings), 0o644))
	importer := filepath.Join(dir, "src/main.jsx")
	text, err := os.ReadFile(importer)
	must(t, err)
	must(t, os.WriteFile(importer, append([]byte("import './extra'\n"), text...), 0o644))
	write := func(name, text string) { must(t, os.WriteFile(filepath.Join(dir, "src", name), []byte(text), 0o644)) }
	check := func(when string, want int) {
		if summary, code := runVerify(t, dir); code != want {
			t.Errorf("%s, it exits with %d:\n%s", when, code, summary)
		}
	}
	write("extra.jsx", "export {}\n")
	check("at first", 0)
	write("extra.js", "throw new Error('boom')\n")
	write("extra.jsx", "export {} // edited\n")
	check("with a file that takes the other's place", 1)
	must(t, os.Remove(filepath.Join(dir, "src/extra.js")))
	write("extra.jsx", "export {}\n")
	check("without it again", 0)
}

func (app keptApp) editAndCheck(t *testing.T, dir, server string) {
	file := filepath.Join(dir, app.file)
	original, err := os.ReadFile(file)
	must(t, err)
	setPrice := func(price string) {
		must(t, os.WriteFile(file, []byte(strings.Replace(string(original), "12", price, 1)), 0o644))
	}
	random := rand.New(rand.NewPCG(*seed, 0))
	gaps := []time.Duration{0, 0, 0, 20 * time.Millisecond, 200 * time.Millisecond, 1100 * time.Millisecond}
	for round := range *rounds {
		time.Sleep(gaps[random.IntN(len(gaps))])
		price := 100_000 + round // the file keeps its size
		if round%10 == 3 {
			// Older code would show the total that is expected here.
			setPrice("1 +/ )")
			if summary, code := runVerify(t, dir); code != 1 || !strings.Contains(summary, filepath.Base(app.file)+":") {
				t.Errorf("round %d exits with %d after a syntax error:\n%s", round, code, summary)
			}
		}
		if random.IntN(4) == 0 { // the next edit comes while the server reloads for this one
			setPrice(strconv.Itoa(price + 500_000))
			time.Sleep(time.Duration(random.IntN(600)) * time.Millisecond)
		}
		setPrice(strconv.Itoa(price))
		must(t, os.WriteFile(filepath.Join(dir, "checks.toml"), []byte(server+fmt.Sprintf(app.check, price+30)), 0o644))
		if summary, code := runVerify(t, dir); code != 0 || !strings.Contains(summary, "\n1 passed, 0 failed") {
			t.Fatalf("round %d exits with %d:\n%s", round, code, summary)
		}
	}
}
