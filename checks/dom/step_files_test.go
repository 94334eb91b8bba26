package dom

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/verify/verify/internal/browser/chrome"
)

func TestUpload(t *testing.T) {
	const show = `<script>async function show([file]) { document.title = [file.name, file.type, await file.text()] }</script>`
	const input = `<input id="f" type="file" hidden onchange="show(this.files)">`
	tests := []pageTest{
		{name: "a hidden input", page: "Hi" + input, table: "#f"},
		{name: "its label", page: `<label for="f">Photo</label>` + input, table: "text=Photo"},
		{name: "a zone that holds it", page: `<div>Drop here` + input + `</div>`, table: "div"},
		{name: "a button that opens a chooser", page: `<button onclick="f.click()">Pick</button>` + input, table: "button"},
		{
			name: "an input outside the document", table: "button",
			page: `<button onclick="Object.assign(document.createElement('input'), { type: 'file', onchange() { show(this.files) } }).click()">Pick</button>`,
		},
		{name: "a zone without an input", page: `<div ondragover="return false" ondrop="show(event.dataTransfer.files); return false">Drop here</div>`, table: "div"},
	}
	for i := range tests {
		tt := &tests[i]
		tt.page, tt.files, tt.want = tt.page+show, files{"data/ä b.txt": "Tea"}, "pass 1 assertion, 1 step"
		tt.table = stepsTOML(`upload = "`+tt.table+`", with = "data/ä b.txt"`) + expectTOML(`title = "ä b.txt,text/plain,Tea"`)
	}
	runPageTests(t, append(tests,
		pageTest{
			name: "several files", page: `<input type="file" multiple onchange="document.title = [...files].map((f) => f.name)">`, files: files{"a.txt": "a", "b.txt": "b"},
			table: stepsTOML(`upload = "input", with = "*.txt"`) + expectTOML(`title = "a.txt,b.txt"`), want: "pass 1 assertion, 1 step",
		},
		pageTest{name: "too many files", page: "Hi" + input, files: files{"a.txt": "a"}, table: stepsTOML(`upload = "#f", with = "*.*"`), want: "fail\nstep 1 (upload): #f takes one file, but *.* matches 2"},
		pageTest{name: "a missing file", page: "Hi" + input, table: stepsTOML(`upload = "#f", with = "a.png"`), want: "fail\nstep 1 (upload): the file a.png does not exist; …"},
		pageTest{name: "a folder", page: "Hi" + input, table: stepsTOML(`upload = "#f", with = "."`), want: "fail\nstep 1 (upload): \".\" is not a file; …"},
		pageTest{
			name: "a button that does nothing", page: `<button>Pick</button>`, table: stepsTOML(`upload = "button", with = "index.html"`),
			want: "fail\nstep 1 (upload): button is no file input, opens no file chooser and takes no dropped file",
		},
	))
}

func TestDownload(t *testing.T) {
	needBrowser(t)
	_, _ = shared.currentStart().wait(t.Context()) // its profile must outlive this test
	t.Setenv("TMPDIR", t.TempDir())
	link := func(href string) string { return `<a href="` + href + `" download>Get</a>` }
	const blob = `<a download="r.csv" onclick="href = window.URL.createObjectURL(new Blob([new Uint16Array([0xfeff, ...[...'Total'].map((c) => c.charCodeAt())])]))" href="#">Get</a>`
	get := stepsTOML(`download = "a", with = "Total"`)
	tests := []pageTest{
		{name: "a file", page: link("/after/300ms/r.csv"), table: get, want: "pass 1 step"},
		{name: "an attachment", page: `<a href="/r.zip">Get</a>`, table: stepsTOML(`download = "a"`), want: "pass 1 step"},
		{name: "a blob in UTF-16", page: blob, table: get, want: "pass 1 step"},
		{name: "another text", page: link("/r.csv"), table: stepsTOML(`download = "a", with = "Sum"`), want: "fail\n" + `step 1 (download): r.csv lacks the text "Sum"; it holds "Tea,3\nTotal,3"`},
		{name: "another case", page: link("/r.csv"), table: stepsTOML(`download = "a", with = "total"`), want: "fail\n" + `step 1 (download): r.csv lacks the text "total"; nearest: "Total,3"`},
		{name: "a missing file", page: link("/gone.csv"), table: get, want: "fail\nthe download of /gone.csv failed (404)"},
		{name: "a missing file after a click", page: link("/after/300ms/gone.csv"), table: stepsTOML(`click = "a"`), want: "fail\nthe download of /after/300ms/gone.csv failed (404)"},
		{name: "a third party's", page: `<a href="$CDN/r.zip">Get</a>`, table: stepsTOML(`download = "a", with = "PK"`), want: "pass 1 step"},
		{name: "the app's page", page: link("/page/r.csv"), table: stepsTOML(`download = "a"`), want: "fail\nstep 1 (download): /page/r.csv is missing: what arrived is a web page"},
		{name: "a stubbed file", page: link("/export"), table: `stubs = [{ url = "/export", body = "Total" }]` + "\n" + get, want: "pass 1 step"},
		{name: "a stubbed error", page: link("/export"), table: `stubs = [{ url = "/export", status = 500 }]` + "\n" + get, want: "fail\nstep 1 (download): the download of /export failed…"},
		{name: "a redirect to nothing", page: link("/to/gone"), table: get, want: "fail\nthe download of /gone failed (404)"},
		{name: "none", page: `<a>Get</a>`, table: get, timesOut: true, want: "fail\nstep 1 (download): a started no download"},
		{name: "a page", page: `<a href="/page/login">Get</a>`, table: get, timesOut: true, want: "fail\nstep 1 (download): a started no download, but opened /page/login…"},
	}
	for i := range tests {
		tests[i].files = files{"r.csv": "Tea,3\nTotal,3", "r.zip": "PK"}
	}
	runPageTests(t, tests)

	cutOff := listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/r.csv" {
			w.Header().Set("Content-Disposition", "attachment")
			w.Header().Set("Transfer-Encoding", "chunked")
			_, _ = w.Write(make([]byte, 5000))
			_ = http.NewResponseController(w).Flush()
			panic(http.ErrAbortHandler)
		}
		_, _ = io.WriteString(w, `<!doctype html><a href="/r.csv">Get</a>`)
	}))
	wantReport(t, shared.Run(t.Context(), settingsOf(t, stepsTOML(`click = "a"`)), "/", cutOff), "fail\nthe download of /r.csv …")
	if left, _ := filepath.Glob(filepath.Join(os.TempDir(), chrome.DownloadPrefix+"*")); len(left) > 0 {
		t.Errorf("left on disk: %q", left)
	}
}
