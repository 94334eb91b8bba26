package server

import (
	"testing"
	"time"

	"github.com/verify/verify/internal/proc"
)

// pastReload is a kept server whose output and processes are all from the past, so that nothing has to be awaited.
type pastReload struct {
	Process
	changed time.Time
	// before is logged before the change, and after a moment later.
	before, after string
	members       []proc.Member
}

func (pastReload) Alive() bool              { return true }
func (p pastReload) Members() []proc.Member { return p.members }

func (p pastReload) Attach(_ time.Time, receive func(time.Time, []byte)) {
	receive(p.changed.Add(-time.Second), []byte(p.before))
	receive(p.changed.Add(time.Second), []byte(p.after))
}

func TestWhatCountsAsASignOfReloading(t *testing.T) {
	changed := time.Now().Add(-time.Minute)
	same := []proc.Member{{ID: 1}, {ID: 2}}
	replacedAt := func(offset time.Duration) []proc.Member {
		return []proc.Member{{ID: 1}, {ID: 3, Started: changed.Add(offset)}}
	}
	for name, c := range map[string]struct {
		before, after string
		members       []proc.Member
		want          bool
	}{
		"silence":                              {"", "", same, false},
		"a new line":                           {"", "loaded 12 modules\n", same, true},
		"a request":                            {"", `127.0.0.1 "GET /cart HTTP/1.1" 200` + "\n", same, false},
		"a heartbeat":                          {"12:00:01 alive\n", "12:00:03 alive\n", same, false},
		"Vite's second update":                 {"[vite] hmr update /a.js\n", "[vite] hmr update /a.js\n", same, true},
		"a restart that has not happened":      {"", "Restarting 'app.js'\n", same, false},
		"a restart":                            {"", "Restarting 'app.js'\n", replacedAt(time.Second), true},
		"a restart for an earlier edit":        {"app.py changed, reloading.\n", "Starting development server\n", replacedAt(-time.Second), false},
		"a silent restart for an earlier edit": {"", "listening\n", replacedAt(-time.Second), false},
		"a heartbeat with an id":               {"job 9f1c2ab4-77de-4c01-a9b3-5e2f0c8d1abc done\n", "job e3b0c442-fcad-4e14-9afb-f4c8996fb924 done\n", same, false},
		"a build that has begun":               {"", "Running build command!\n", same, false},
		"a build that has ended":               {"", "Compiling...\nDone in 31ms\n", same, true},
		"a compiler that still runs":           {"", "main.go\n", append(same, proc.Member{ID: 3, Started: changed.Add(time.Second)}), false},
		"a second restart":                     {"Restarting 'app.js'\n", "Restarting 'app.js'\n", replacedAt(time.Second), true},
	} {
		history := &History{Current: changed.Add(-time.Minute), Members: []int{1, 2}}
		process := pastReload{changed: changed, before: c.before, after: c.after, members: c.members}
		if _, got := awaitReload(t.Context(), process, history, Change{Latest: changed}); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestAnUnknownLineLongAfterTheChangeIsNoSign(t *testing.T) {
	changed := time.Now()
	for line, want := range map[string]bool{"sent the daily report\n": false, "[vite] page reload index.html\n": true} {
		reader := &signReader{changed: changed, routine: map[string]bool{}}
		if reader.add(changed.Add(time.Minute), []byte(line)); reader.signs().first.IsZero() == want {
			t.Errorf("%q: want a sign: %t", line, want)
		}
	}
}

func TestASilentReloaderMayMissAnOldModificationTime(t *testing.T) {
	for _, isBackdated := range []bool{false, true} {
		history := &History{Traits: traitsOf("=> Rails 6.1.7 application starting in development", t.TempDir())}
		if _, got := awaitReload(t.Context(), pastReload{}, history, Change{Latest: time.Now().Add(-time.Minute), IsBackdated: isBackdated}); got == isBackdated {
			t.Errorf("backdated %t: got %t", isBackdated, got)
		}
	}
}

func TestWhichServersReloadSilently(t *testing.T) {
	for output, want := range map[string]time.Duration{
		"> next dev\n\n▲ Next.js 16.5.3 (Turbopack)\n":                                 500 * time.Millisecond,
		"▲ Next.js 16.5.3 (Turbopack)\n  Creating an optimized production build ...\n": -1,
		"12:00:01 web.1  | => Rails 7.1.3 application starting in development \n":      signLimit,
		"=> Rails 7.1.3 application starting in production \n":                         -1,
		"VITE v8.4.0  ready in 300 ms\n":                                               -1,
	} {
		got := time.Duration(-1)
		if reloader := traitsOf(output, t.TempDir()).Reloader; reloader != nil {
			got = reloader.Delay
		}
		if got != want {
			t.Errorf("%q: got %v, want %v", output, got, want)
		}
	}
}
