package redact

import (
	"fmt"
	"strings"
	"testing"

	"github.com/verify/verify/checks"
)

func TestOmittedFailuresAreRedacted(t *testing.T) {
	const secret = "k9Xv2mQp7LwZ4rT8"
	r := checks.Result{Failures: []checks.Failure{{Output: []string{secret}, Omitted: []checks.Failure{{Name: secret, Message: secret}}}}}
	if text := fmt.Sprint(Result(r, []string{secret})); strings.Contains(text, secret) {
		t.Errorf("the secret is in %s", text)
	}
}
