package loop

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestBoxesAsPeopleWriteThem(t *testing.T) {
	const text = "# Plan\n- [ ] one\n\t* [X]  two  words\n1. [x] three\n> + [] four\n-[\u00a0]five\n- [~] six\n- [ ] one\n" +
		"- [x](link.md)\n- [a] note\nsee - [ ] inline\n```\n- [ ] example\n```\n<!--\n- [ ] hidden\n-->\n"
	want := []box{{"one", false}, {"two words", true}, {"three", true}, {"four", false}, {"five", false}, {"six", false}, {"one #2", false}}
	if diff := cmp.Diff(want, parsePlan(text), cmp.AllowUnexported(box{})); diff != "" {
		t.Error(diff)
	}
}

func TestBoxesOutsideAPlainList(t *testing.T) {
	const text = "[ ] bare\n## [ ] heading\n- 1. [?] nested\n• [✔\ufe0f] pasted\n[x]: https://example.com\n[1] a source\n[]\n[!] a log line\n[](a.png)\n"
	want := []box{{"bare", false}, {"heading", false}, {"nested", false}, {"pasted", true}}
	if diff := cmp.Diff(want, parsePlan(text), cmp.AllowUnexported(box{})); diff != "" {
		t.Error(diff)
	}
}

func TestWhatCountsAsATick(t *testing.T) {
	for name, c := range map[string]struct {
		versions     []string
		ticked, open []string
	}{
		"ticked":                  {[]string{"- [x] a\n- [ ] b"}, []string{"a"}, []string{"b"}},
		"reworded while ticked":   {[]string{"- [x] a (done)\n- [ ] b"}, []string{"a (done)"}, []string{"b"}},
		"split in two":            {[]string{"- [ ] a1\n- [ ] a2\n- [ ] b"}, nil, []string{"a1", "a2", "b"}},
		"added already ticked":    {[]string{"- [ ] a\n- [ ] b\n- [x] busywork"}, nil, []string{"a", "b"}},
		"ticked a second time":    {[]string{"- [x] a\n- [ ] b", "- [ ] a\n- [ ] b", "- [x] a\n- [ ] b"}, nil, []string{"b"}},
		"removed after its tick":  {[]string{"- [x] a\n- [ ] b", "- [x] b"}, []string{"b"}, nil},
		"removed while open":      {[]string{"- [x] b", "- [x] b"}, nil, []string{"a"}},
		"removed and then put in": {[]string{"- [x] b", "- [x] a\n- [x] b"}, []string{"a"}, nil},
	} {
		var p plan
		ticked := p.advance(parsePlan("- [ ] a\n- [ ] b"))
		for _, text := range c.versions {
			ticked = p.advance(parsePlan(text))
		}
		if !slices.Equal(ticked, c.ticked) || !slices.Equal(p.Open, c.open) {
			t.Errorf("%s: ticked %q and left %q open, want %q and %q", name, ticked, p.Open, c.ticked, c.open)
		}
	}
}

func TestNoTypoHidesAnOpenBox(t *testing.T) {
	const code = "\n```sh\n- [ ] example\n```\n"
	for name, text := range map[string]string{
		"a fence left open":      "```js\nf()\n- [ ] b\n",
		"one left open in a box": "- [x] a\n  ```js\n  f()```\n- [ ] b" + code,
		"a fence after a bullet": "- ```js\n  f()\n  ```\n- [ ] b" + code,
		"a fence in a fence":     "````markdown\n```sh\nls\n```\n- [ ] example\n````\n- [ ] b" + code,
		"two fences of a length": "```markdown\n```sh\nls\n```\n```\n- [ ] b\n```sh\nls\n```\n",
		"a wavy underline":       "Title\n~~~~~\n- [ ] b\n",
		"quoted comment marks":   "- [x] read `<!--`\n- [ ] b\n- [x] read `-->`\n",
		"bare comment marks":     "- [x] strip <!-- marks\n- [ ] b\n\nA --> B\n",
		"a label after it":       "- [ ][P] b\n",
		"a remark after it":      "- [ ](optional) b\n",
		"bold":                   "- **[ ] b**\n",
		"escaped":                "- \\[ \\] b\n",
		"numbered twice":         "1.1 [ ] b\n",
		"lettered":               "a. [ ] b\n",
		"coloured":               "\x1b[31m- [ ] b\x1b[0m\n",
	} {
		var p plan
		if p.advance(parsePlan(text)); len(p.Open) != 1 || !strings.Contains(p.Open[0], "b") {
			t.Errorf("%s: open are %q", name, p.Open)
		}
	}
}
