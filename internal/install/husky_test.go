package install

import "testing"

func TestWhereTheCallGoesInAHuskyScript(t *testing.T) {
	for script, want := range map[string]string{
		"":                               "V\n",
		"npm test":                       "npm test\nV\n",
		"a\r\nexit 0\r\n# end\r\n":       "a\r\nV\r\nexit 0\r\n# end\r\n",
		"a && b\nexec c\n":               "a && b\nV\nexec c\n",
		"exec </dev/tty\n":               "exec </dev/tty\nV\n",
		"a && b\n":                       "a && b\n[ $? = 0 ] && V\n",
		"! grep TODO a\nexit $?\n":       "! grep TODO a\n[ $? = 0 ] && V\nexit $?\n",
		"if on_main; then\nexit 1\nfi\n": "if on_main; then\nexit 1\nfi\nV\n",
	} {
		if got := withHuskyCall(userFile{text: script}, "V"); got != want {
			t.Errorf("%q: got %q, want %q", script, got, want)
		}
	}
}
