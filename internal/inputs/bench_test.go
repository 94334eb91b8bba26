package inputs

import (
	"fmt"
	"testing"
	"time"

	"github.com/verify/verify/internal/testenv"
)

func BenchmarkScanOf10000UnchangedFiles(b *testing.B) {
	p := testenv.NewProject(b, map[string]string{".verify/.gitignore": "*\n"})
	for i := range 10_000 {
		p.Write(fmt.Sprintf("pkg%d/f%d.txt", i/100, i%100), fmt.Sprint(i))
	}
	p.Commit()
	time.Sleep(100 * time.Millisecond) // newer files are not remembered
	scan := func() {
		snapshot, err := Scan(b.Context(), Options{Root: p.Root, StateDir: p.Path(".verify")})
		p.Must(err)
		snapshot.Digest(nil)
	}
	scan()
	b.ReportAllocs()
	for b.Loop() {
		scan()
	}
}
