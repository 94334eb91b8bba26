package proc

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/verify/verify/internal/testenv"
)

func TestASocketsPathMayBeLong(t *testing.T) {
	dir := strings.Repeat("long", 30)
	p := testenv.NewProject(t, map[string]string{dir + "/other": ""})
	path := p.Path(dir + "/s")
	listener, err := Listen(path)
	p.Must(err)
	defer listener.Close()
	go func() {
		if conn, err := listener.Accept(); err == nil {
			_, _ = io.WriteString(conn, "hello")
			conn.Close()
		}
	}()
	_, err = os.Lstat(path)
	p.Must(err)
	conn, err := Dial(path)
	p.Must(err)
	defer conn.Close()
	if got, err := io.ReadAll(conn); string(got) != "hello" || err != nil {
		t.Errorf("read %q: %v", got, err)
	}
}
