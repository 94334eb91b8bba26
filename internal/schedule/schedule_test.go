//go:build unix

package schedule

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/redact"
	"github.com/verify/verify/internal/services"
	"github.com/verify/verify/internal/state"
	"github.com/verify/verify/internal/testenv"
)

// testSink starts jobs as it is told, and lists its calls.
type testSink struct {
	starts map[string]Start
	mu     sync.Mutex
	calls  []string
}

func (s *testSink) note(call string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls = append(s.calls, call)
}

func (s *testSink) Begin(job state.Job, blocked bool) Start {
	s.note(fmt.Sprint("begin ", job.Check.Name, " blocked=", blocked))
	return s.starts[job.Check.Name]
}

func (s *testSink) End(_ context.Context, job state.Job, outcome Outcome) {
	s.note(fmt.Sprint("end ", job.Check.Name, " ", outcome.Results[0].Status, " reused=", outcome.Reused))
}

func setUp(t *testing.T, configuration string) (testenv.Project, *Scheduler, []state.Job) {
	t.Parallel()
	p := testenv.NewProject(t, map[string]string{"checks.toml": configuration})
	cfg, err := config.Load(p.Root, "")
	p.Must(err)
	pool := services.NewPool(services.Options{Root: cfg.Root, ReadSecrets: func() *redact.Project { return cfg.ReadSecrets() }})
	t.Cleanup(pool.Close)
	return p, New(pool, cfg.Jobs, nil), state.Jobs(cfg.Checks, state.Request{})
}

func TestTheSinkSeesEachJobAfterItsNeeds(t *testing.T) {
	p, scheduler, jobs := setUp(t, `lint = [
	{ name = "last", run = "echo last >>ran", needs = ["fails"] },
	{ name = "fails", run = "echo {files} >>ran; false", inputs = ["*"], needs = ["reused"] },
	{ name = "reused", run = "echo reused >>ran" },
]`)
	sink := &testSink{starts: map[string]Start{"reused": {Reuse: []checks.Result{{Status: checks.Pass}}}, "fails": {Files: []string{"checks.toml"}}}}
	scheduler.Run(t.Context(), jobs, sink)
	want := []string{
		"begin reused blocked=false", "end reused pass reused=true",
		"begin fails blocked=false", "end fails fail reused=false",
		"begin last blocked=true", "end last error reused=false",
	}
	if !slices.Equal(sink.calls, want) || p.Read("ran") != "checks.toml\n" {
		t.Errorf("the calls were %q, and the commands wrote %q", sink.calls, p.Read("ran"))
	}
}

func TestAnInterruptedJobHasNoOutcome(t *testing.T) {
	p, scheduler, jobs := setUp(t, `lint = [{ name = "slow", run = "echo yes >started; sleep 600" }, { run = "true", needs = ["slow"] }]`)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		testenv.WaitFor(func() bool { return p.Read("started") != "" })
		cancel()
	}()
	sink := new(testSink)
	if scheduler.Run(ctx, jobs, sink); !slices.Equal(sink.calls, []string{"begin slow blocked=false"}) {
		t.Errorf("the calls were %q", sink.calls)
	}
}

func TestJobsLimitsCommandsAtOnce(t *testing.T) {
	const alone = `{ run = "mkdir busy && sleep 0.05 && rmdir busy" }`
	_, scheduler, jobs := setUp(t, "jobs = 1\ntests = ["+alone+", "+alone+"]\nlint = ["+alone+"]")
	if results := collect(t, scheduler, jobs); len(results) != 3 || !checks.Passed(results) {
		t.Errorf("got %+v", results)
	}
}

func TestAPostRunsBetweenTheRoutesAroundIt(t *testing.T) {
	var mu sync.Mutex
	var methods string
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/slow" {
			time.Sleep(20 * time.Millisecond)
		}
		mu.Lock()
		defer mu.Unlock()
		methods += r.Method[:1]
		fmt.Fprintln(w, "fine")
	}))
	t.Cleanup(app.Close)
	_, scheduler, jobs := setUp(t, fmt.Sprintf(`routes = [
	{ paths = ["%[1]s/slow", "%[1]s/a"] }, { path = "%[1]s/slow", method = "POST" }, { paths = ["%[1]s/b", "%[1]s/c"] },
]`, app.URL))
	if results := collect(t, scheduler, jobs); !checks.Passed(results) || methods != "GGPGG" {
		t.Errorf("the order was %s: %+v", methods, results)
	}
}

func collect(t *testing.T, scheduler *Scheduler, jobs []state.Job) []checks.Result {
	return slices.Concat(scheduler.Collect(t.Context(), jobs, AsConfigured)...)
}
