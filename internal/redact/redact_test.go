package redact

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/verify/verify/internal/testenv"
)

const (
	apiKey = "mk_live_7Qz4Lw9Xb2Rt6Vn1Hc8Jd3Fs5Gp0KyUe7Ao4Im9"
	token  = "7be3a90c51f84d26e0c9b7a3"
)

var someSecrets = []string{
	apiKey, "s3cret/value+1", "short", "password", "first-line-of-key\nsecond-line-of-key", `it's a "q&a" <1>`,
	"storefront", "django-insecure-development-settings-only", "sk_test_1234567890abcdefGh", "00000000-0000-0000-0000-000000000001",
}

func TestKnownSecretsAreMasked(t *testing.T) {
	for text, want := range map[string]string{
		"got s3cret/value+1.":                                "got [redacted].",
		"GET /?q=s3cret%2Fvalue%2B1":                         "GET /?q=[redacted]",
		`{"got":"s3cret\/value+1"}`:                          `{"got":"[redacted]"}`,
		`{"got":"it's a \"q\u0026a\" \u003c1\u003e"}`:        `{"got":"[redacted]"}`,
		"<p>it&#x27;s a &quot;q&amp;a&quot; &lt;1&gt;</p>":   "<p>[redacted]</p>",
		"  second-line-of-key":                               "  [redacted]",
		`bad password for database "storefront"`:             `bad password for database "[redacted]"`,
		`relation "s3cret/value+1"`:                          `relation "[redacted]"`,
		"wrong: storefront.":                                 "wrong: [redacted].",
		"'mk_live_7Qz4Lw9Xb2R[22 chars]Ue7Ao4Im9' != 'test'": "'[redacted][22 chars][redacted]' != 'test'",
		"'django-insec...settings-only' == ''":               "'[redacted]...[redacted]' == ''",
		apiKey[:25] + "\n  " + apiKey[25:]:                   "[redacted]\n  [redacted]",
		"- " + apiKey[:20] + "[-0-]" + apiKey[21:]:           "- [redacted][-0-][redacted]",
		"\x1b[31ms3cret\x1b[7m/value\x1b[27m+1\x1b[0m\nnext": "[redacted]\nnext",
		`"a\n1Hc8Jd3Fs5Gp0"`:                                 `"a[redacted]"`,
	} {
		if got := String(text, someSecrets); got != want {
			t.Errorf("String(%q) = %q, want %q", text, got, want)
		}
	}
	for _, user := range []string{"", "a", "ab", "admin"} {
		encoded := base64.StdEncoding.EncodeToString([]byte(user + ":s3cret/value+1"))
		if got := String(encoded, someSecrets); len(got) > len(mask)+len(encoded)-16 || !strings.Contains(got, mask) {
			t.Errorf("%s became %s", encoded, got)
		}
	}
}

func TestASecretInEchoedJSONIsMasked(t *testing.T) {
	for _, text := range []string{
		`say \"h\u00e9\" <\ud83d\ude00> again`, `say \\\"h\\u00e9\\\" <\\ud83d\\ude00> again`, `say \\\"hé\\\" \\u003c😀\\u003e again`,
	} {
		if got := String(text, []string{`say "hé" <😀> again`}); got != mask {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestCredentialsAreRecognised(t *testing.T) {
	for form, value := range map[string]string{
		"postgres://app:%s@db/app":                          "hunter2",
		"redis://:%s@cache:6379/0":                          "p@ss:w0rd",
		"mongodb+srv://app:%s@cluster/db?appName=a@b":       "p@ss#w0rd9x",
		"['amqp://app:%s@mq','ann@example.com']":            "p@s/s?w@rd",
		"https://app:%s@registry/@scope/a":                  "hunter2",
		"jdbc:postgresql://db/app?user=a&password=%s&ssl=1": "Sunflower2024",
		`{"Output":"?user=a\u0026password=%s\n"}`:           "hunter2",
		"'Server=db;Uid=sa;Pwd=%s;Encrypt=no'":              "Sun&flower",
		"('host=db user=app password=%s')":                  "Sunflower",
		"host=db password='%s' port=1":                      "two words",
		"mysql --password=%s shop":                          "Sunflower",
		"dsn=app:%s@tcp(db:3306)/app":                       "Mari:g@ld",
		"mysql://app:%s@unix(/tmp/db)/app":                  "Marigold2024",
		"refused %s.":                                       "sk_live_" + token,
		`"refused\n%s"`:                                     "ghp_" + token,
		"amqp://app:%s@mq":                                  "ab/cd#ef",
		`{"url":"mysql:\/\/app:%s@db\/app"}`:                "hunter2",
		"https://%s@git.example/repo":                       token,
		"Set-Cookie: sid=%s; Path=/a/long":                  "0123456789ab",
		"cookie: 'locale=en-US; shop=%s; tz=Europe/Rome'":   token,
		`{"access_token":"%s","expires_in":3600}`:           token,
		`{"Output":"{\"refreshToken\": \"%s\"}\n"}`:         token,
		"{'client_secret': b'%s'}":                          "x9!Tq#4vLp2$Zr8w",
		`{:api_key=>"%s"}`:                                  token,
		"&quot;token&quot;:&quot;%s&quot;":                  token,
		"Authorization: Bearer %s":                          "12|" + token,
		"map[Authorization:[Basic %s]]":                     "YWRtaW46aGk=",
		"X-Api-Key: %s":                                     token,
		"STRIPE_KEY=%s":                                     token,
		"Invalid API key provided: %s.":                     token,
		"/cb?state=open&code=%s&x=1":                        token,
		"/login?next=%%2Fa%%3Ftoken%%3D%s%%26b":             token,
		"user=ann&csrf_token=%s":                            token,
		`<input name="authenticity_token" value="%s">`:      token + "+/==",
		`<meta name="csrf-token" content="%s">`:             token,
		"<sessionId>%s</sessionId>":                         "550e8400-e29b-41d4-a716-446655440000",
		`json access_token is "%s", want 1`:                 token,
		`{"token":"%s…`:                                     token[:14],
		"could not verify %s.":                              "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl-_x",
	} {
		if got, want := String(fmt.Sprintf(form, value), nil), fmt.Sprintf(form, mask); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOrdinaryOutputIsNotMasked(t *testing.T) {
	for _, text := range []string{
		"tests/test_password.py::test_token[" + token + "] a short word",
		"storefront/tests/test_storefront.py:3 storefront.settings",
		"DJANGO_SETTINGS_MODULE=app-development-site mk_live_ sk_test_",
		"expected total=1234567890, id 00000000-0000-0000-0000-000000000002",
		"token: IDENT, token: STRING_LITERAL_START, Token{kind: TemplateLiteralHead}",
		`{"token":"getUserByIdAndEmail","password":"must_be_longer","token_type":"bearer","tokens":1234567890123456}`,
		`expected {access_token: 'test-access-token'} to equal {access_token: 'abc123'}`,
		"token = base64UrlEncodeV2(secret); api_key=settings.STRIPE_API_KEY_V2",
		`KeyError: '` + token + `' cacheKey: ` + token + ` key="` + token + `" signature: ` + token + " commit " + token,
		"token: 0xc000123abc45 token 2026-01-31T20:00:20Z secret: dist/index-4f9c2e71d0.js:3",
		"Cookie: locale=en-US; theme=high-contrast; Expires=Wednesday; SameSite=Strict",
		"http://localhost:5173/@vite/client http://[::1]:80/@fs/a http://localhost:3000?to=ann@example.com",
		"['http://localhost:3000','ann@example.com'] ssh://git@example.com:22/a webpack://app:1/node_modules/@a/b",
		"postgres://app:${DB_PASSWORD}@db postgres://%s:%s@db redis://:***@cache",
		`relation "storefront" does not exist; no such table: storefront; SELECT 1 FROM storefront JOIN public.storefront`,
		`login(user=ann, password=chosen) ?password=${PASSWORD}&a=1 ?password=[redacted] "%s:%s@tcp(db)/app" root@tcp(db) HOME=/a PWD=/a/b`,
		`npm_package_optionalDependencies sk-learn-compatible-model task-` + token + ` {"key":"` + token + `"}`,
		"sourceMappingURL=data:application/json;base64,eyJ2ZXJzaW9uIjozLCJzb3VyY2VzIjpbXX0=",
	} {
		if got := String(text, someSecrets); got != text {
			t.Errorf("%q\nbecame %q", text, got)
		}
	}
}

func TestRecordedOutputIsNotMasked(t *testing.T) {
	paths, _ := filepath.Glob("../../testdata/recordings/*/summary.txt")
	if len(paths) == 0 {
		t.Fatal("no recordings")
	}
	for _, path := range paths {
		text, _ := os.ReadFile(path)
		if got := String(string(text), nil); got != string(text) {
			t.Errorf("%s became\n%s", path, got)
		}
	}
}

var alphabets = []string{
	"0123456789abcdef", lowerCase + "0123456789", strings.ToUpper(lowerCase) + "234567",
	lowerCase + strings.ToUpper(lowerCase) + "0123456789", lowerCase + strings.ToUpper(lowerCase) + "0123456789+/",
	lowerCase + strings.ToUpper(lowerCase) + "0123456789-_",
}

func randomString(random *rand.Rand, alphabet string, length int) string {
	value := make([]byte, length)
	for i := range value {
		value[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(value)
}

func TestGeneratedValuesLookRandom(t *testing.T) {
	for _, alphabet := range alphabets {
		for length, allowed := range map[int]int{16: 120, 24: 20, 32: 6} {
			random, missed := rand.New(rand.NewPCG(1, 2)), 0
			for range 2000 {
				if !looksRandom(randomString(random, alphabet, length)) {
					missed++
				}
			}
			if missed > allowed {
				t.Errorf("%d of 2000 values of %d characters from %s read as words", missed, length, alphabet)
			}
		}
	}
}

func writeInChunks(text string, secrets []string, sizes ...int) string {
	var out strings.Builder
	w := Writer(&out, secrets)
	for i := 0; text != ""; i++ {
		n := min(len(text), sizes[i%len(sizes)])
		_, _ = io.WriteString(w, text[:n])
		text = text[n:]
	}
	w.Close()
	return out.String()
}

func TestLongFragmentsAreMaskedHoweverWritesAreSplit(t *testing.T) {
	testenv.FixSeed(t)
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		secret := randomString(random, rapid.SampledFrom(alphabets).Draw(t, "alphabet"), rapid.IntRange(32, 120).Draw(t, "length"))
		piece := rapid.Custom(func(t *rapid.T) string {
			start := rapid.IntRange(0, len(secret)).Draw(t, "start")
			return secret[start:rapid.IntRange(start, len(secret)).Draw(t, "end")]
		})
		other := rapid.SampledFrom([]string{secret, "\n", "é", " ", "...", "\x1b[7m", `"`, `\`, "token=", token, "a://u:", "@", "cookie: ", "eyJ"})
		text := strings.Join(rapid.SliceOf(rapid.OneOf(piece, other)).Draw(t, "parts"), "")
		got := writeInChunks(text, []string{secret}, rapid.SliceOfN(rapid.IntRange(1, 80), 1, 5).Draw(t, "sizes")...)
		if want := String(text, []string{secret}); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
		for i := range len(secret) - minRandomFragment + 1 {
			if strings.Contains(got, secret[i:i+minRandomFragment]) {
				t.Fatalf("%q holds a piece of %q", got, secret)
			}
		}
	})
}

func TestJSONStaysValid(t *testing.T) {
	testenv.FixSeed(t)
	const secret = `n4"Qz\7<Lw9Xb2&Rt6Vn1Hc8\`
	parts := []string{secret, secret[1:], secret[:12], secret[2:], "\n", `"`, `\`, " ", "'", "token", ":", "=", token, "a://u:", "@", "cookie", "é", "&password=", "@tcp(", "sk-", "#"}
	rapid.Check(t, func(t *rapid.T) {
		text := func(label string) string {
			return strings.Join(rapid.SliceOf(rapid.SampledFrom(parts)).Draw(t, label), "")
		}
		document, _ := json.Marshal([]any{map[string]string{text("key"): text("value")}, text("next"), 1})
		if got := String(string(document), []string{secret}); !json.Valid([]byte(got)) {
			t.Fatalf("%s became %s", document, got)
		}
	})
}

func TestWriterMasksAcrossTheSplitOfALongLine(t *testing.T) {
	const middle = " " + apiKey + " token=" + token + " a://u:hunter2@h "
	for _, place := range []int{maxBuffered - overlap, maxBuffered} {
		for before := 0; before < len(middle); before += 23 {
			text := strings.Repeat("x", place-before) + middle + strings.Repeat("x", 2*overlap)
			if got := strings.Trim(writeInChunks(text, []string{apiKey}, 70000, 13), "x"); got != " [redacted] token=[redacted] a://u:[redacted]@h " {
				t.Errorf("%d bytes before %d: %q", before, place, got)
			}
		}
	}
}

func BenchmarkWriter(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	secrets := slices.Clone(someSecrets)
	for range 20 {
		secrets = append(secrets, randomString(random, alphabets[3], 40))
	}
	var recorded []byte
	paths, _ := filepath.Glob("../../testdata/recordings/*/output.txt")
	for _, path := range paths {
		text, _ := os.ReadFile(path)
		recorded = append(recorded, text...)
	}
	for name, text := range map[string]string{
		"recorded": string(recorded),
		"passes":   strings.Repeat("--- PASS: TestSession/keeps_the_token (0.00 seconds)\n", 20000),
		"colours":  strings.Repeat("\x1b[32m✓\x1b[39m src/cart.test.ts \x1b[2m(12 tests)\x1b[22m\n", 20000),
		"secrets":  strings.Repeat("GET /?token="+token+" "+apiKey+"\n", 20000),
		"one-line": strings.Repeat("key=a://b:cookie:eyJ.", 200000),
	} {
		b.Run(name, func(b *testing.B) {
			data := []byte(text)
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				w := Writer(io.Discard, secrets)
				for part := range slices.Chunk(data, 32<<10) {
					_, _ = w.Write(part)
				}
				w.Close()
			}
		})
	}
}
