package parse_test

import (
	"os"
	"testing"

	"github.com/verify/verify/internal/parse"
	"github.com/verify/verify/internal/web/errorpage"
)

// TestMain hands the reader of pages to the tests within package parse, which cannot import it.
func TestMain(m *testing.M) {
	parse.QuotedReader = errorpage.QuotedReader
	os.Exit(m.Run())
}
