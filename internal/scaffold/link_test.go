package scaffold_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/verify/verify/internal/testenv"
)

type files = map[string]string

// twoServers is a Vite app in web, and an Express API in api that runs on port 4000 for the developer.
var twoServers = files{
	"web/package.json": `{"scripts": {"dev": "vite"}, "devDependencies": {"vite": "7"}}`, "web/index.html": "", "web/node_modules/x": "",
	"api/package.json": `{"dependencies": {"express": "5"}}`,
	"api/index.js":     "const app = express()\napp.get('/items', list)\napp.listen(process.env.PORT || 4000)\n",
}

// draftOf returns a project's notes and draft.
func draftOf(t *testing.T, base, changes files) (notes, text string) {
	t.Helper()
	t.Setenv("PATH", "") // or init looks for a Python with the project's packages
	all := maps.Clone(base)
	maps.Copy(all, changes)
	draft, _ := readDraft(t, testenv.NewProject(t, all).Root)
	return strings.Join(draft.Notes, "\n"), draft.Text
}

// wiring gives each table's name with its url, server, needs and env, on one line.
func wiring(text string) string {
	var tables []string
	for table := range strings.SplitSeq(text, "\n\n") {
		var parts []string
		for line := range strings.Lines(table) {
			line, _, _ = strings.Cut(strings.TrimSpace(line), "  #")
			if key, value, _ := strings.Cut(line, " = "); slices.Contains([]string{"name", "url", "needs", "env"}, key) {
				parts = append(parts, strings.NewReplacer(`"`, "", " = ", "=", "{ ", "", " }", "", "VERIFY_", "").Replace(value))
			}
		}
		if len(parts) > 1 {
			tables = append(tables, strings.Join(parts, " "))
		}
	}
	return strings.Join(tables, "; ")
}

func TestAFrontEndIsPointedAtTheAPI(t *testing.T) {
	const (
		js, config, env = "web/src/api.js", "web/vite.config.js", "web/.env"
		reads           = "fetch(import.meta.env.VITE_API_URL)"
		byVariable      = "web [api] VITE_API_URL=${URL_API}"
		byPort          = "api http://localhost:4000; web [api]"
	)
	withCORS := func(options string) string { return twoServers["api/index.js"] + "app.use(cors(" + options + "))" }
	for name, c := range map[string]struct {
		files
		want, note string
	}{
		"no value":            {files{js: reads}, byVariable, ""},
		".env":                {files{js: reads, env: "VITE_API_URL='http://localhost:4000/api/' # ours"}, byVariable + "/api/", ""},
		"the preferred .env":  {files{js: reads, env: "VITE_API_URL=http://localhost:4000/a", env + ".local": "VITE_API_URL=http://localhost:4000/b"}, byVariable + "/b", ""},
		"the root's .env":     {files{js: reads, ".env": "P=4000\nVITE_API_URL=http://localhost:${P}/v2"}, byVariable + "/v2", ""},
		"an example":          {files{js: reads, env + ".example": "VITE_API_URL=http://localhost:4000/v3"}, byVariable + "/v3", ""},
		"a default":           {files{js: "const a = import.meta.env.VITE_API_URL?.trim() ??\n 'http://localhost:4000/api'"}, byVariable + "/api", ""},
		"any name":            {files{js: "import.meta.env.VITE_SHOP || `http://127.0.0.1:4000`"}, "web [api] VITE_SHOP=${URL_API}", ""},
		"a socket":            {files{js: "import.meta.env.VITE_WS || 'ws://localhost:4000/live'"}, "web [api] VITE_WS=ws://localhost:${PORT_API}/live", ""},
		"a port":              {files{config: "`http://localhost:${env.API_PORT || 4000}`"}, "web [api] API_PORT=${PORT_API}", ""},
		"a deployed API":      {files{js: reads, env: "VITE_API_URL=https://me:hunter2@shop.example/api?key=hunter2"}, byVariable + "/api", "shop.example (VITE_API_URL) is taken to be"},
		"another port":        {files{js: reads, env: "VITE_API_URL=http://localhost:9000"}, byVariable, "localhost:9000 (VITE_API_URL) is taken to be"},
		"a third party":       {files{js: "import.meta.env.VITE_MAPS_API_URL", env: "VITE_MAPS_API_URL=https://maps.example"}, "", ""},
		"a variable not read": {files{js: "fetch('/x')", env: "VITE_API_URL=http://localhost:4000"}, "", "no address of an API was found"},
		"a proxy":             {files{config: "proxy: { '/api': { target: 'http://localhost:4000' } }"}, byPort, ""},
		"a proxy's variable":  {files{config: "target: env.BACKEND_URL || 'http://localhost:4000'", "api/index.js": withCORS("{ origin: ours }")}, "web [api] BACKEND_URL=${URL_API}", ""},
		"a relative base":     {files{js: reads, env: "VITE_API_URL=/api", config: "'/api': 'http://localhost:4000'"}, byPort, ""},
		"a fixed address":     {files{js: "fetch(`http://localhost:4000/items/${id}`)"}, byPort, ""},
		"both":                {files{js: reads + ";fetch('http://localhost:4000')"}, byPort + " VITE_API_URL=${URL_API}", ""},
		"set by the script": {
			files{js: reads, "web/package.json": `{"scripts": {"dev": "VITE_API_URL=http://localhost:4000 vite"}, "devDependencies": {"vite": "7"}}`},
			byPort + " VITE_API_URL=${URL_API}", "",
		},
		"comments and tests":   {files{js: "// 'http://localhost:4000'\na() // 'http://localhost:4000'", "web/src/a.test.js": "'http://localhost:4000'"}, "", ""},
		"an unknown server":    {files{js: "fetch('http://localhost:1337/a')"}, "", "may call localhost:1337 (src/api.js)"},
		"a fixed deployed API": {files{js: "axios.defaults.baseURL = 'https://shop.example'"}, "", "may call shop.example (src/api.js)"},
		"a canonical address":  {files{js: "const baseUrl = 'https://shop.example'"}, "", ""},
		"NestJS": {
			files{
				js: reads, "api/package.json": `{"scripts": {"start": "nest start"}, "dependencies": {"@nestjs/core": "11"}}`,
				"api/src/main.ts": "app.enableCors()\nawait app.listen(process.env.PORT ?? 3000)",
			}, byVariable, "",
		},
		"a second local server": {files{js: reads + ";import.meta.env.VITE_SERVER_URL || 'http://localhost:9000'", env: "VITE_API_URL=http://localhost:4000"}, byVariable, "may call localhost:9000"},
		"its own address":       {files{js: "import.meta.env.VITE_SITE || 'http://localhost:5173'; 'http://localhost:5173/about'"}, "web VITE_SITE=http://localhost:${PORT}", ""},
		"two APIs":              {files{js: reads, env: "VITE_API_URL=http://localhost:5000", "ml/requirements.txt": "", "ml/app.py": "app = Flask(__name__)"}, "web [ml] VITE_API_URL=${URL_ML}", ""},
		"two APIs and no hint":  {files{js: reads, "ml/requirements.txt": "", "ml/app.py": "app = Flask(__name__)"}, "", "no address of an API was found"},
		"any origin":            {files{js: reads, "api/index.js": withCORS("")}, byVariable, ""},
		"an inline require":     {files{js: reads, "api/app.js": "require('cors')({ origin: process.env.WEB_URL })"}, "api WEB_URL=${URL_WEB}; " + byVariable, ""},
		"one origin":            {files{js: reads, "api/index.js": withCORS("{ origin: 'http://127.0.0.1:8080' }")}, "web http://127.0.0.1:8080 [api] VITE_API_URL=${URL_API}", ""},
		"an unclear origin":     {files{js: reads, "api/index.js": withCORS("{ origin: ours }"), config: "server: { port: 3005 }"}, "web http://localhost:3005 [api] VITE_API_URL=${URL_API}", ""},
		"an origin's variable":  {files{js: reads, "api/index.js": withCORS("{ origin: [process.env.CLIENT_URL] }")}, "api CLIENT_URL=${URL_WEB}; " + byVariable, ""},
	} {
		notes, text := draftOf(t, twoServers, c.files)
		notes = strings.Join(slices.DeleteFunc(strings.Split(notes, "\n"), func(note string) bool { return !strings.HasPrefix(note, "web: ") }), "\n")
		if got := wiring(text); got != c.want || !strings.Contains(notes, c.note) || c.note == "" && notes != "" || strings.Contains(notes+text, "hunter2") {
			t.Errorf("%s:\ngot  %s\nwant %s\nnotes: %s", name, got, c.want, notes)
		}
	}
}

func TestPagesThatCallAnotherAPIThanTheRepositorysAreCommentedOut(t *testing.T) {
	for code, want := range map[string]string{
		"const API_URL = 'https://shop.example'":                                 "\n# [[dom]]\n",
		"const API_URL = 'https://maps.example'; fetch('http://localhost:4000')": "\n[[dom]]",
	} {
		if _, text := draftOf(t, twoServers, files{"web/src/api.js": code}); !strings.Contains(text, want) {
			t.Errorf("%s: want %q in\n%s", code, want, text)
		}
	}
}

func TestALocalAddressIsServedOrReported(t *testing.T) {
	testenv.FixSeed(t)
	rapid.Check(t, func(r *rapid.T) {
		ports := rapid.SliceOfNDistinct(rapid.SampledFrom([]int{3000, 4000, 8000}), 1, 2, rapid.ID).Draw(r, "ports")
		changes := files{}
		for i, port := range ports {
			form := rapid.SampledFrom([]string{"fetch('%s/a')", "const url = `%s`", "axios.create({ baseURL: \"%s/api\" })", "target: '%s'"}).Draw(r, "form")
			file := rapid.SampledFrom([]string{"vite.config.ts", "src/App.vue", "lib/a.tsx"}).Draw(r, fmt.Sprint("file", i))
			changes["web/"+file] += fmt.Sprintf(form+"\n", fmt.Sprint("http://localhost:", port))
		}
		notes, text := draftOf(t, twoServers, changes)
		for _, port := range ports {
			served := strings.Contains(wiring(text), fmt.Sprintf("api http://localhost:%d; web [api]", port))
			if reported := strings.Contains(notes, fmt.Sprint("localhost:", port)); !reported && (!served || port != 4000) {
				r.Fatalf("port %d:\n%s\n%s", port, notes, text)
			}
		}
	})
}

func TestProcfileWatchersBecomeBuilds(t *testing.T) {
	django := files{"manage.py": "DJANGO_SETTINGS_MODULE", "package.json": manifest(`build = node esbuild.config.js
watch = node esbuild.config.js --watch
watch:css = nodemon --watch styles --exec "npm run build:css"
build:css = npm run compile && npm run prefix
styles = tailwindcss -i a.css -o b.css -w
mail = node mailer.js --watch`)}
	for process, want := range map[string]string{
		"npm run build -- --watch":              "npm run build",
		"npm run watch":                         "npm run build",
		"npm run watch:css":                     "npm run build:css",
		"npm run styles":                        "npx --no-install tailwindcss -i a.css -o b.css",
		"sass --watch a.scss a.css":             "sass a.scss a.css",
		"python manage.py tailwind start":       "python manage.py tailwind build",
		"bin/rails tailwindcss:watch[always]":   "bin/rails tailwindcss:build",
		"./bin/webpack-dev-server":              "./bin/webpack",
		"npm run mail":                          "",
		"celery -A shop worker -w 2":            "",
		"python manage.py migrate":              "",
		"watchmedo auto-restart -- python a.py": "",
	} {
		notes, text := draftOf(t, django, files{"Procfile.dev": "web: python manage.py runserver\nextra: " + process})
		isBuild := strings.Contains(text, "name = \"extra-build\"\nrun = \""+want+"\"") && strings.Contains(text, `needs = ["extra-build"]`)
		if isBuild != (want != "") || strings.Contains(notes, "does not start extra") == isBuild {
			t.Errorf("%s: want %q\n%s\n%s", process, want, notes, text)
		}
	}
}

func TestProcfilePortsTellAPIsApart(t *testing.T) {
	base := maps.Clone(twoServers)
	base["jobs/package.json"], base["jobs/index.js"] = base["api/package.json"], base["api/index.js"]
	base["Procfile.dev"] = "web: cd web && npm run dev\napi: npm start --prefix api\njobs: cd jobs && PORT=7000 npm start\n"
	for _, c := range []struct{ dev, port, want string }{{"", "5100", "api"}, {`export PORT="${PORT:-3000}"`, "3100", "api"}, {"", "7000", "jobs"}} {
		_, text := draftOf(t, base, files{"bin/dev": c.dev, "web/vite.config.js": "target: 'http://localhost:" + c.port + "'"})
		if got, want := wiring(text), fmt.Sprintf("%s http://localhost:%s; web [%[1]s]", c.want, c.port); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestProcfileServersThatNoStackKnows(t *testing.T) {
	for process, want := range map[string]string{
		"web: mix phx.server":              `run = "mix phx.server"  # verify sets PORT`,
		"app: ./serve --port $PORT":        `run = "./serve --port $PORT"  # verify sets PORT`,
		"web: bundle exec rackup -p 4567":  `url = "http://localhost:4567"`,
		"web: ./migrate && ./serve":        "does not start web",
		"mail: mailcatcher --port $PORT":   "does not start mail",
		"web: A='b c' ./serve\nnot a line": `env = { A = "b c" }`,
	} {
		if notes, text := draftOf(t, files{"Procfile.dev": process}, nil); !strings.Contains(notes+text, want) {
			t.Errorf("%s: want %s in\n%s\n%s", process, want, notes, text)
		}
	}
}

func TestAPlaywrightSuiteGetsTheServer(t *testing.T) {
	base := maps.Clone(twoServers)
	base["e2e/package.json"] = `{"scripts": {"test": "playwright test"}, "devDependencies": {"@playwright/test": "1"}}`
	base["e2e/a.spec.js"] = ""
	for settings, want := range map[string]string{
		"{}": "e2e-playwright PLAYWRIGHT_TEST_BASE_URL=${URL}",
		"use: { baseURL: process.env.SITE ??\n 'http://localhost:5173/shop/' }":                                              "e2e-playwright SITE=${URL}/shop/",
		"use: { baseURL: 'http://localhost:5173' }":                                                                          "web http://localhost:5173",
		"use: { baseURL: 'https://shop.example' }":                                                                           "",
		"use: { baseURL: process.env.SITE }, webServer: { command: 'vite' }":                                                 "",
		"use: { baseURL: process.env.SITE }, webServer: process.env.SITE ? undefined : { command: 'vite' }":                  "e2e-playwright SITE=${URL}",
		"const baseURL = process.env.SITE;\nwebServer: { command: 'a', url: baseURL, reuseExistingServer: !process.env.CI }": "e2e-playwright CI=, SITE=${URL}",
	} {
		_, text := draftOf(t, base, files{"e2e/playwright.config.js": settings})
		if got := wiring(text); got != want || strings.Count(text, "\n[[tests]]") != 1 || strings.Contains(text, "dir = \"e2e\"\nserver = \"web\"") != (want != "") {
			t.Errorf("%s:\ngot  %s\nwant %s\n%s", settings, got, want, text)
		}
	}
}

func TestDjangoIsAskedAtAHostThatItAllows(t *testing.T) {
	const byAddress, refused = `url = "http://127.0.0.1:${PORT}"`, "ALLOWED_HOSTS lacks localhost"
	base := files{"manage.py": "os.environ.setdefault('DJANGO_SETTINGS_MODULE', 'shop.settings')", "shop/urls.py": "path('cart/', cart)"}
	for settings, want := range map[string]string{
		"ALLOWED_HOSTS = []":                                                         "",
		"ALLOWED_HOSTS = ['*']":                                                      "",
		"ALLOWED_HOSTS = ['127.0.0.1', 'localhost']":                                 "",
		"ALLOWED_HOSTS = os.environ['HOSTS'].split(',')":                             "",
		"ALLOWED_HOSTS = ['shop.example'] + LOCAL":                                   "",
		"ALLOWED_HOSTS = ['shop.example']\nif DEBUG:\n    ALLOWED_HOSTS = []":        "",
		"ALLOWED_HOSTS = ['shop.example']\nALLOWED_HOSTS.append('localhost')":        "",
		"ALLOWED_HOSTS = ['.shop.example', '127.0.0.1']  # not 'localhost'":          byAddress,
		"ALLOWED_HOSTS: list[str] = [\n    \"127.0.0.1\",\n    # \"localhost\",\n]":  byAddress,
		"ALLOWED_HOSTS = ('shop.example',)\nALLOWED_HOSTS += ('127.0.0.1',)\nA = []": byAddress,
		"ALLOWED_HOSTS = ['shop.example']":                                           refused,
	} {
		notes, text := draftOf(t, base, files{"shop/settings.py": "ROOT_URLCONF = 'shop.urls'\n" + settings + "\n"})
		if strings.Contains(text, byAddress) != (want == byAddress) || strings.Contains(notes, refused) != (want == refused) {
			t.Errorf("%q: got the notes %q and\n%s", settings, notes, text)
		}
	}
}
