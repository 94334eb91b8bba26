package redact

import (
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/verify/verify/checks"
)

func writeFiles(t *testing.T, root string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// checkMasking checks that the secrets mask each hidden value completely, and no part of the shown ones.
func checkMasking(t *testing.T, secrets, hidden, shown []string) {
	t.Helper()
	for _, value := range hidden {
		if got := String(value, secrets); strings.Trim(strings.ReplaceAll(got, mask, ""), "\n") != "" {
			t.Errorf("%q became %q", value, got)
		}
	}
	for _, value := range shown {
		if got := String(value, secrets); got != value {
			t.Errorf("%q became %q", value, got)
		}
	}
}

func TestEveryCandidateValueInAnEnvFileIsMasked(t *testing.T) {
	t.Setenv("FROM_SHELL", "shell")
	for text, values := range map[string][]string{
		"\ufeffexport DB_PASSWORD=\"two words\"\r\nA=b\r\n":  {"two words"},
		"  api.key = spaced out # a comment":                 {"spaced out"},
		"TOKEN:no-space-here":                                {"no-space-here"},
		"TOKEN=\n\"next-line\"":                              {"next-line"},
		`TOKEN="red\tapple\x41"`:                             {"red\tappleA", "redtapplex41"},
		"[ -z \"$A\" ] && export TOKEN=red-apple":            {"red-apple"},
		`: "${TOKEN:=red-apple}"`:                            {"red-apple"},
		`TOKENS={"shop":"red-apple"}`:                        {"red-apple"},
		"TOKEN: yaml-style":                                  {"yaml-style"},
		"TOKEN=red-apple#pie":                                {"red-apple", "red-apple#pie"},
		"TOKEN='one # two' # it's mine":                      {"one # two"},
		"TOKEN=`back'tick\"s`":                               {`back'tick"s`},
		`TOKEN="red-apple\"pie\\x"`:                          {`red-apple\`, `red-apple\"pie\\x`, `red-apple"pie\x`},
		`TOKEN="first-one\nsecond-one\tx"`:                   {"first-one\nsecond-one\tx", `second-one\tx`},
		"TOKEN=\"first-one\nsecond-one\"\nA=b":               {"first-one\nsecond-one"},
		"A=\"unclosed\nTOKEN=red-apple\nB=\"c\"":             {"red-apple"},
		`TOKEN="unclosed-one`:                                {"unclosed-one"},
		`TOKEN='it'\''s-mine'`:                               {"it's-mine"},
		`TOKEN=red\ apple\!`:                                 {"red apple!"},
		"TOKEN=red-\\\napple":                                {"red-apple"},
		"export A=b TOKEN=red-apple":                         {"red-apple"},
		"TOKEN=red-apple; export TOKEN":                      {"red-apple"},
		"A=red\nTOKEN=${A}-$B\nB=apple":                      {"red-apple"},
		"TOKEN=${UNSET_ONE:-${UNSET_TWO-red-apple}}":         {"red-apple"},
		"FROM_SHELL=file\nTOKEN=${FROM_SHELL}-fish":          {"file-fish", "shell-fish"},
		`TOKEN="pa\$\$word$$1"`:                              {"pa$$word$1", "pa$$word$$1"},
		"TOKEN='pa$sword1'":                                  {"pa$sword1"},
		"PW=red-apple\nURL=amqp://app:${PW}%21@mq":           {"red-apple%21", "red-apple!"},
		"DB=app:red-apple@tcp(db)/shop":                      {"red-apple"},
		"DB='Server=db;Password=red-apple;'":                 {"red-apple"},
		`CREDENTIALS={"type":"a","private_key":"red-apple"}`: {"red-apple"},
	} {
		t.Run(text, func(t *testing.T) {
			root := t.TempDir()
			writeFiles(t, root, map[string]string{".env": text})
			checkMasking(t, Secrets(root, nil), values, []string{"a comment", "${UNSET_ONE"})
		})
	}
}

func TestExponentialExpansionIsLimited(t *testing.T) {
	text := "TOKEN=12345678\n" + strings.Repeat("TOKEN=$TOKEN$TOKEN\n", 80)
	for _, secret := range secretsIn(parseEnv(text), map[string]string{}, true) {
		if len(secret) > maxValue {
			t.Fatalf("a value has %d bytes", len(secret))
		}
	}
}

func TestVariableNamesDecideWhatIsSecret(t *testing.T) {
	root := t.TempDir()
	writeFiles(t, root, map[string]string{
		".env.example":       "API_KEY=your-key-here\nOTHER_KEY=placeholder-1\n",
		".env.local.example": "API_KEY=placeholder-2\n",
		".env": `API_KEY=your-key-here
KEYBOARD=not-a-secret
CACHE_KEY=product-list
TOKEN_TYPE=access-token
TOKEN_URL=https://auth.example.com/oauth/token
DATABASE_URL=postgres://shop-admin:shop-admin@db/shop
SLACK_WEBHOOK=https://hooks.example.com/services/` + token + `
PRIVATE_KEY=-----BEGIN PRIVATE KEY-----\nc2FtcGxlIGtleQ\n-----END PRIVATE KEY-----`,
	})
	t.Setenv("GITHUB_TOKEN", "from-the-shell")
	t.Setenv("SSH_KEY_PATH", "/keys/deploy.pem")
	checkMasking(t, Secrets(root, map[string]string{"STRIPE_APIKEY": "from-a-table"}),
		[]string{"from-the-shell", "from-a-table", token, "c2FtcGxlIGtleQ"},
		[]string{
			"your-key-here", "placeholder-1", "placeholder-2", "not-a-secret", "product-list", "access-token", "shop-admin", "/keys/deploy.pem",
			"https://auth.example.com/oauth/token", "https://hooks.example.com/services/", "-----BEGIN PRIVATE KEY-----",
		})
}

func TestAnEnvFileHoldsSecretsUnderOtherNames(t *testing.T) {
	root := t.TempDir()
	hidden := map[string]string{
		"MYSQL_PWD": "Sunflower2024", "DBPASS": "Marigold2024", "SMTP_PW": "Bluebell2024", "MAILER": "Zq8vT3mK9xW2pL7nR4bY6c",
		"HEROKU": "550e8400-e29b-41d4-a716-446655440000", "PIN": "x9!Tq#4vLp2$Zr8w",
	}
	shown := map[string]string{
		"PWD": "/gone/folder", "OLDPWD": "/gone/before", "HOST_PWD": root, "PROXY_BYPASS": "intranet", "MODEL": "llama-3.1-8b-q4_K_M",
		"TENANT_ID": "9c1f27d04be86a35", "DB_HOST": "c9x2k7q4w8z1v5.example", "CACHE": "/var/cache/4f9c2e71d0b85a36",
	}
	text := "RPC_URL=https://eth.example.com/v2/" + token + "\n"
	for _, values := range []map[string]string{hidden, shown} {
		for name, value := range values {
			text += name + "='" + value + "'\n"
		}
	}
	writeFiles(t, root, map[string]string{".env": text})
	t.Setenv("BUILD_COMMIT", "0b7d41e9c3a85f26")
	checkMasking(t, Secrets(root, nil), append(slices.Collect(maps.Values(hidden)), token),
		append(slices.Collect(maps.Values(shown)), "https://eth.example.com/v2/", "0b7d41e9c3a85f26"))
}

func TestIssuedTakesOnlyGeneratedValuesUnderVagueKeys(t *testing.T) {
	for _, key := range []string{"key", "access", "refresh"} {
		if got := SecretsInResponse(`[{"` + key + `":"read-and-write"},{"` + key + `":"` + token + `"}]`); !slices.Equal(got, []string{token}) {
			t.Errorf("%s: got %q", key, got)
		}
	}
}

func TestFindsTheFilesThatAProjectLoads(t *testing.T) {
	top := t.TempDir()
	loaded := []string{
		"repo/.env", "repo/app/.env.local", "repo/app/.hidden/.env", "repo/app/.hidden/api/.env.test", "repo/app/packages/group/ui/.env",
		"outside/.env", "named/a", "named/b", "named/c", "named/d", "named/e", "named/f", "named/g", "entered/.env",
	}
	ignored := []string{".env", "repo/app/node_modules/a/.env", "repo/app/test/fixtures/.env", "named/unused"}
	files := map[string]string{
		"repo/.git/HEAD":        "",
		"repo/app/package.json": `{"scripts": {"test": "env-cmd -f ../../named/e jest"}}`,
		"repo/app/compose.yaml": "services:\n  web:\n    env_file:\n      - path: ../../named/f\n        required: false\n",
	}
	values := func(paths []string) (all []string) {
		for _, path := range paths {
			value := "in" + strings.NewReplacer("/", "", ".", "", "repo", "R", "app", "A", "hidden", "H").Replace(path) + "-1234"
			files[path], all = "API_KEY="+value, append(all, value)
		}
		return all
	}
	hidden, shown := values(loaded), values(ignored)
	writeFiles(t, top, files)
	root := filepath.Join(top, "repo", "app")
	project := NewProject(root, []Command{
		{Folder: filepath.Join(root, ".hidden", "api"), Script: "DB_PASSWORD=in-the-script npm test"},
		{Folder: filepath.Join(top, "outside"), Script: "node --env-file=../named/a x.js && . ../named/b; cd ../entered && dotenv -e ../named/c -- jest"},
		{Folder: root, Args: []string{"uv", "run", "--env-file", "../../named/d", "pytest"}, Env: map[string]string{"DOTENV_CONFIG_PATH": "../../named/g"}},
	})
	checkMasking(t, project.Secrets(), append(hidden, "in-the-script"), shown)
}

func TestRefreshReadsOnlyWhatHasChanged(t *testing.T) {
	root := t.TempDir()
	old := time.Now().Add(-time.Hour)
	put := func(text string) {
		writeFiles(t, root, map[string]string{".env": text})
		if err := os.Chtimes(filepath.Join(root, ".env"), old, old); err != nil {
			t.Fatal(err)
		}
	}
	put("TOKEN=value-one")
	writeFiles(t, root, map[string]string{"api/package.json": "{}"})
	project := NewProject(root, nil)
	put("TOKEN=value-two") // same time and size, so it looks unchanged
	for _, text := range []string{"TOKEN=written-1", "TOKEN=written-2"} {
		writeFiles(t, root, map[string]string{"api/.env": text})
		project.Refresh()
	}
	checkMasking(t, project.Secrets(), []string{"value-one", "written-1", "written-2"}, []string{"value-two"})
}

func TestSessionPreferencesAreNotSecrets(t *testing.T) {
	const id = "550e8400-e29b-41d4-a716-446655440000"
	secrets := SecretsInSession(checks.Session{
		Cookies: []*http.Cookie{
			{Name: "locale", Value: "en-US"}, {Name: "tz", Value: "America%2FNew_York", HttpOnly: true}, {Name: "user", Value: "ann@example.com"},
			{Name: "connect.sid", Value: "s%3Aann-is-in"}, {Name: "shop", Value: `"` + token + `"`}, {Name: "who", Value: "made-up-visitor-one", HttpOnly: true},
		},
		Storage: map[string]checks.Storage{"http://localhost": {Local: map[string]string{
			"theme": "high-contrast", "last": "/orders/" + id, "jwt": "Bearer red-apple",
			"persist:root": `{"auth":"{\"accessToken\":\"green-apple\",\"user\":{\"id\":\"` + id + `\",\"name\":\"Ann Example\"}}"}`,
		}}},
	})
	checkMasking(t, secrets,
		[]string{"s:ann-is-in", token, "made-up-visitor-one", "red-apple", "green-apple"},
		[]string{"en-US", "America/New_York", "ann@example.com", "high-contrast", id, "Ann Example"})
}

func TestIssuedSelectsValuesByKey(t *testing.T) {
	got := SecretsInResponse(`{"refresh_token":"made-up-words","token":"IDENTIFIER","password":"is_required","name":"Annabelle","next":"/a?api_key=red%2Bapple"}`)
	if want := []string{"made-up-words", "red%2Bapple", "red+apple"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
