package redact

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/verify/verify/internal/testenv"
)

func TestString(t *testing.T) {
	secrets := []string{"s3cret/value+1", "short", "password", "first-line-of-key\nsecond-line-of-key"}
	for text, want := range map[string]string{
		"got s3cret/value+1.":                        "got [redacted].",
		"GET /?key=s3cret%2Fvalue%2B1":               "GET /?key=[redacted]",
		"tests/test_password.py":                     "tests/test_password.py",
		"a short word":                               "a short word",
		"  second-line-of-key":                       "  [redacted]",
		"postgres://app:hunter2hunter2@db/app":       "postgres://app:[redacted]@db/app",
		"Set-Cookie: sid=0123456789ab; Path=/a/long": "Set-Cookie: sid=[redacted]; Path=/a/long",
		"expected total=1234567890":                  "expected total=1234567890",
	} {
		if got := String(text, secrets); got != want {
			t.Errorf("String(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestSecretsGoByTheVariablesName(t *testing.T) {
	root := t.TempDir()
	for name, text := range map[string]string{
		".env":         "\ufeffexport DB_PASSWORD=\"from the env file\"\r\nKEYBOARD=not-a-secret\r\n",
		".env.example": "API_KEY=placeholder-value\n",
	} {
		if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("GITHUB_TOKEN", "from-the-environment")
	t.Setenv("SSH_KEY_PATH", "/keys/deploy.pem")
	got := Secrets(root, map[string]string{"STRIPE_APIKEY": "from-a-table"})
	for value, want := range map[string]bool{
		"from the env file": true, "from-the-environment": true, "from-a-table": true,
		"not-a-secret": false, "placeholder-value": false, "/keys/deploy.pem": false,
	} {
		if slices.Contains(got, value) != want {
			t.Errorf("%q counts as a secret: %v", value, !want)
		}
	}
}

func TestWriterIsBlindToHowOutputIsSplit(t *testing.T) {
	testenv.Seeded(t)
	const secret = "tok_0123456789"
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{secret, "tok_", "\n", "é", " "})).Draw(t, "parts"), "")
		var out strings.Builder
		w := Writer(&out, []string{secret})
		for part := range slices.Chunk([]byte(text), rapid.IntRange(1, 20).Draw(t, "size")) {
			_, _ = w.Write(part)
		}
		w.Close()
		if want := strings.ReplaceAll(text, secret, mask); out.String() != want {
			t.Fatalf("got %q, want %q", out.String(), want)
		}
	})
}

func TestWriterMasksASecretAcrossTheCutOfALongLine(t *testing.T) {
	var out strings.Builder
	w := Writer(&out, []string{"tok_0123456789"})
	_, _ = w.Write([]byte(strings.Repeat("x", maxHeld) + "tok_012"))
	_, _ = w.Write([]byte("3456789"))
	w.Close()
	if got := strings.TrimLeft(out.String(), "x"); got != mask {
		t.Errorf("the line ends in %q", got)
	}
}
