package config

import (
	"strings"
	"testing"

	"github.com/verify/verify/internal/testenv"
)

var mistakes = []struct{ text, place, remedy string }{
	{"[[tests]]\nrun = 'a'\n[[tests]]\nrun = 'b'\ntimout = '1s'", `[[tests]] #2: unknown key "timout"`, `did you mean "timeout"?`},
	{"[[tests]]\ncommand = 'a'", `[[tests]] #1: unknown key "command"`, `did you mean "run"?`},
	{"[[tests]]\nRun = 'a'", `unknown key "Run"`, `did you mean "run"?`},
	{"[[test]]\nrun = 'a'", `unknown key "test"`, `did you mean "tests"?`},
	{"[[tests]]\nrun = 'a'\njobs = 2", `unknown key "jobs"`, "above the first table"},
	{"[tests]\nrun = 'a'", "tests: want a list of tables", "[[tests]]"},
	{"[[hooks]]\nwait = '1s'", "hooks: want a table", "[hooks], with single brackets"},
	{"[[tests]]\nrun = 'a'\ntimeout = 45", "[[tests]] #1: timeout: want a duration, found 45", `timeout = "45s"`},
	{"[[tests]]\nrun = 'a'\ntimeout = '0s'", "timeout:", "drop the key"},
	{"[[tests]]\nrun = ['a', 'b']", "run: want text, found a list", "as one string"},
	{"[[tests]]\nrun = 'a'\ncache = 'no'", "cache: want true or false", "without quotes"},
	{"[[tests]]\nrun = 'a'\nenv = { PORT = 80 }", "env: PORT: want text", `PORT = "80"`},
	{"[[tests]]\nname = 'a'", "[[tests]] #1: run:", "shell command"},
	{"[[lint]]\nrun = ' '", "[[lint]] #1: run:", "shell command"},
	{"[[lint]]\nrun = 'a {files}'", "[[lint]] #1: inputs: missing", `inputs = ["`},
	{"[[lint]]\nrun = 'a'\ninputs = ['[a']", `inputs: "[a" is not a valid glob`, "close every"},
	{"[[lint]]\nrun = 'a'\ninputs = []", "inputs:", "drop the key"},
	{"```toml\njobs = 1\n```", "checks.toml:1:", "remove the lines of backticks"},
	{"[[lint]]\nrun = 'a'\nfiles = '*.go'", "[[lint]] #1: files: run has no {files}", "inputs"},
	{"[[lint]]\nrun = 'bash -c \"a {files}\"'", "run: {files} cannot stand inside", `"$@"`},
	{"[[tests]]\nrun = 'a'\nfocus = 'a'", "[[tests]] #1: focus: has no placeholder", "{tests}"},
	{"[[tests]]\nrun = 'a'\nfocus = 'a {files}'", "focus: {files} is for run", "{tests}"},
	{"[[tests]]\nrun = 'a'\nfocus = 'a {tests} {packages}'", "focus: has both", "keep one"},
	{"[[tests]]\nrun = 'a'\nfocus = 'bash -c \"a {tests}\"'", "focus: {tests} must be a word of its own", `"$@"`},
	{"[[tests]]\nrun = 'a'\nfocus = 'a --dir={packages}'", "focus: {packages} must be a word of its own", `"$@"`},
	{"[[tests]]\nrun = 'a'\nfocus = 'a {tests} &&'", "focus: 1:11:", "shell command"},
	{"[[tests]]\nrun = 'a'\ntest_files = ['[a']", `test_files: "[a" is not a valid glob`, "close every"},
	{"[[tests]]\nrun = 'a'\ntest_files = []", "test_files:", "drop the key"},
	{"[[lint]]\nrun = 'a'\nfocus = 'a {tests}'", "[[lint]] #1: focus and test_files are keys of [[tests]]", "{files}"},
	{"jobs = 0", "jobs: 0 is too few", "1 or more"},
	{"tests = [{name = 'a', run = 'a'}]\nlint = [{name = 'a', run = 'a'}]", `[[lint]] #1: name: [[tests]] #1 is called "a" too`, "rename one"},
	{"tests = [{name = 'unit', run = 'a'}, {run = 'b', needs = ['unti']}]", `[[tests]] #2: needs: no check is called "unti"`, `did you mean "unit"?`},
	{"tests = [{name = 'a', run = 'a', needs = ['b']}, {name = 'b', run = 'b', needs = ['a']}]", "[[tests]] #1: needs: a cycle: a -> b -> a", "remove one"},
	{"servers = [{name = 'db', run = 'a'}, {run = 'b', needs = ['bd']}]", `[[servers]] #2: needs: no check or server is called "bd"`, `db`},
	{"servers = [{name = 'a', run = 'a', needs = 'b'}, {name = 'b', run = 'b', needs = 'a'}]", "[[servers]] #1: needs: a cycle: a -> b -> a", "remove one"},
	{"servers = [{name = 'app', run = 'a', needs = 'pay'}, {name = 'pay', run = 'b'}]\ndom = [{name = 'pay', path = '/'}]", "needs: a cycle: app -> pay -> app", "rename one"},
	{"servers = [{name = 'db', run = 'a', needs = 'seed'}]\nlint = [{name = 'seed', run = 'b', needs = 'db'}]", "[[servers]] #1: needs: a cycle: db -> seed -> db", "remove one"},
	{"servers = [{name = 'db', run = 'a', url = 'tcp://localhost:1'}]\nroutes = [{path = '/', server = 'db'}]", `server: "db" is a tcp:// server`, "needs"},
	{"servers = [{run = 'a', url = 'tcp://localhost'}]", `url: "tcp://localhost" is not a server's address`, "the host and the port"},
	{"servers = [{url = 'http://localhost:1', keep = '1m'}]", "[[servers]] #1: run: missing, and keep", "add run"},
	{"servers = [{run = 'a', reloads = ['[a']}]", `reloads: "[a" is not a valid glob`, "close every"},
	{"servers = [{name = 'a-b', run = 'a'}, {name = 'a_b', run = 'b $VERIFY_URL_A_B'}]", "both give the variable VERIFY_URL_A_B", "rename one"},
	{"[[tests]]\nrun = 'a'\nexclude = ['docs']", `unknown key "exclude"`, "above the first table"},
	{withServer + "[[routes]]\npath = 'items/${ID}'\ncapture = { ID = { json = 'id' } }", "is neither a path nor a URL", "start it with /"},
	{"[[routes]]\npath = '/'", `[[routes]] #1: path: no server answers "/"`, "add a [[servers]] table"},
	{withServer + "[[routes]]\nstatus = 200", "[[routes]] #1: path: missing", `path = "/"`},
	{withServer + "[[routes]]\npath = '/'\nstatus = '200'", "status: want a whole number", "status = 200"},
	{withServer + "name = 'app'\n[[routes]]\npath = '/'\nserver = 'ap'", `server: no server is called "ap"`, `did you mean "app"?`},
	{withServer + "[[routes]]\npath = '/'\nlogin = 'unit'\n[[tests]]\nname = 'unit'\nrun = 'a'", `login: "unit" is not a [[dom]] or [[routes]] check`, "signs in"},
	{withServer + "[[dom]]\npath = '/'\nexpect = [{title = 'a'}, {selektor = 'h1'}]", `[[dom]] #1: expect: item 2: unknown key "selektor"`, `did you mean "selector"?`},
	{"[[servers]]\nname = 'app'", "[[servers]] #1: run: missing", "already up"},
	{"[hooks]\nprompt = ['test']", `[hooks]: prompt: no check is called "test"`, `did you mean "tests"?`},
	{"[[packs]]\nfiles = ['a']\nroles = ['bilder']", `[[packs]] #1: roles: unknown role "bilder"`, `did you mean "builder"?`},
	{"[[tests]]\nrun = make test", "checks.toml:2:", "between quotes"},
	{"[[tests]]\n\nrun = “make”", "checks.toml:3:", "curly quotes"},
	{"[[tests]]\nrun\u00a0= 'a'", "checks.toml:2:", "no-break space"},
	{"[[tests]]\nrun = 'a'\ndir = \"web\\app\"", "checks.toml:3:", "single quotes"},
	{"[[tests]]\nrun = 'a'\nrun = 'b'", "checks.toml:3:", "stands once"},
	{"[[tests]]\n<<<<<<< HEAD\n", "checks.toml:2:", "merge conflict"},
	{"[[tests]]\nrun = 'caf\xe9'", "checks.toml:2:", "save the file as UTF-8"},
	{"\na = " + strings.Repeat("[", 100), "checks.toml:2: values are nested deeper than the limit of 64", "flatten"},
}

func TestAMistakeGetsItsPlaceAndRemedy(t *testing.T) {
	for _, m := range mistakes {
		_, err := Parse("/app/checks.toml", m.text)
		if err == nil || !strings.HasPrefix(err.Error(), "checks.toml:") || !strings.Contains(err.Error(), m.place) || !strings.Contains(err.Error(), m.remedy) {
			t.Errorf("%s\ngave %v\nwant %s … %s", m.text, err, m.place, m.remedy)
		}
	}
}

func TestAHintKeepsWhatTheUserMeant(t *testing.T) {
	const lint, route = "[[lint]]\nrun = 'a'\n", withServer + "[[routes]]\n"
	for text, want := range map[string]string{
		lint + `cache = "false"`:          "write cache = false,",
		lint + `cache = "Yes"`:            "write cache = true,",
		lint + `cache = 0`:                "write cache = false,",
		lint + `cache = False # slow`:     "write cache = false,",
		lint + `cache = [false]`:          "write cache = false,",
		lint + `cache = "never"`:          "write true or false,",
		lint + `nocache = true`:           `"cache" means the opposite; use that key, with true and false swapped`,
		lint + `pass_on_output = true`:    `"fail_on_output" means the opposite`,
		lint + `timeout = 5m`:             `write timeout = "5m",`,
		lint + `timeout = "10 Minutes"`:   `write timeout = "10m",`,
		lint + `timeout = "1h 30min"`:     `write timeout = "1h30m",`,
		lint + `timeout = "600"`:          `write timeout = "600s" if that is in seconds`,
		lint + `timeout = 1.5`:            `write timeout = "1.5s" if`,
		lint + `timeout = "1h30"`:         "write a number and its unit",
		lint + `timeout = "1,5h"`:         "write a number and its unit",
		lint + `timeout = 00:05:00`:       "write a number and its unit",
		lint + `timeout = -1`:             "write a number and its unit",
		lint + `max_age = 0`:              `write max_age = "0s"`,
		lint + `max_age = "2 days"`:       `write max_age = "48h",`,
		lint + `env = { V = 1.10 }`:       "write the value as one string",
		lint + `env = { "a.b" = 1 }`:      `write "a.b" = "1",`,
		lint + `inputs = ["a", 2]`:        `write inputs = ["a", "2"],`,
		lint + `inputs = a, b`:            "put each item between quotes",
		lint + "[lint.env]\nKEY = abc123": "text and durations go between quotes;",
		route + `status = [200, "404"]`:   "write status = [200, 404],",
		route + `status = "200, 404"`:     "write status = [200, 404],",
		route + `status = 200, 404`:       "write status = [200, 404],",
		route + `status = "2xx"`:          "write digits,",
		route + `path = ["/a", "/b"]`:     `write paths = ["/a", "/b"],`,
		route + `contains_not = "a"`:      `did you mean "not_contains"?`,
		route + `min_time = "1s"`:         `"max_time" means the opposite; choose from`,
		"[browser]\nno_sandbox = true":    `"sandbox" means the opposite`,
		"jobs = 8.0":                      "write jobs = 8,",
	} {
		if _, err := Parse("/app/checks.toml", text); err == nil || !strings.Contains(err.Error(), "\nhint: "+want) {
			t.Errorf("%s\ngave %v\nwant %s", text, err, want)
		}
	}
}

func TestTheErrorForInputPastALimitNamesTheLimit(t *testing.T) {
	for want, text := range map[string]string{
		"limit of 4096 KiB": strings.Repeat("#", maxFileSize+1),
		"limit of 50000":    withServer + "[[routes]]\npaths = [" + strings.Repeat("'/',", maxChecks+1) + "]",
	} {
		_, err := Load(testenv.NewProject(t, map[string]string{FileName: text}).Root, "")
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want the %s", err, want)
		}
	}
}

func TestBracketsInTextAreNotNesting(t *testing.T) {
	brackets := strings.Repeat("[{", 100)
	if got := parse(t, "[[tests]]\nrun = '"+brackets+"' # "+brackets).Checks[0].Command().Run; got != brackets {
		t.Errorf("got %q", got)
	}
}
