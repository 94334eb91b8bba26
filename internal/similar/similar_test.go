package similar

import (
	"fmt"
	"slices"
	"testing"
)

func TestExamples(t *testing.T) {
	rows := func(odd map[int]string) []string {
		texts := make([]string, 20)
		for i := range texts {
			if texts[i] = odd[i]; texts[i] == "" {
				texts[i] = fmt.Sprintf("total of cart %d is 0", 100+i)
			}
		}
		return texts
	}
	for name, c := range map[string]struct {
		texts []string
		want  []int
	}{
		"repeats":             {[]string{"a", "a", "a"}, []int{0}},
		"three short":         {[]string{"a", "b", "a", "c"}, []int{0, 1, 3}},
		"first and last":      {rows(nil), []int{0, 19}},
		"an odd value":        {rows(map[int]string{7: "total of cart 107 is 55"}), []int{0, 7}},
		"two odd reasons":     {rows(map[int]string{4: "no cart was made", 9: "timed out"}), []int{0, 4, 9}},
		"a word for a number": {rows(map[int]string{5: "total of cart 105 is NaN"}), []int{0, 5}},
		"an odd first":        {rows(map[int]string{0: "timed out"}), []int{0, 1}},
	} {
		if got := Examples(c.texts, nil); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestTopics(t *testing.T) {
	for _, c := range []struct {
		messages []string
		want     []int
	}{
		{[]string{"open a.toml: no such file", "pool is exhausted", "open b.toml: no such file"}, []int{0, 1, 0}},
		{[]string{"load: open a.json: no such file", "load: cannot decode a string"}, []int{0, 1}},
		{[]string{"KeyError: apple", "KeyError: bread"}, []int{0, 0}},
		{[]string{"ApiError: quota exceeded", "ApiError: unknown user"}, []int{0, 1}},
		{[]string{"tea: got milk, want oats", "rice: got figs, want jam"}, []int{0, 0}},
		{[]string{"connection refused", "pool is exhausted", "bad checksum", "no space left"}, []int{0, 1, 2, 3}},
		{[]string{"tea", "milk", "oats", "rice"}, []int{0, 0, 0, 0}},
	} {
		if got := Topics(c.messages); !slices.Equal(got, c.want) {
			t.Errorf("%q: got %v, want %v", c.messages, got, c.want)
		}
	}
}

func TestClass(t *testing.T) {
	for message, want := range map[string]string{
		"KeyError: 'id'":                  "KeyError",
		"shop.Refused: no":                "shop.Refused",
		"Errno::ENOENT: no file":          "Errno::ENOENT",
		"** (KeyError) key :a not found":  "KeyError",
		"TypeError [ERR_INVALID_URL]: no": "TypeError",
		"panic: nil map":                  "panic",
		"AssertionError: 1 != 2":          "",
		"org.junit.ComparisonFailure: a":  "",
		"got 1, want 2":                   "",
	} {
		if got := Class(message); got != want {
			t.Errorf("%q: got %q, want %q", message, got, want)
		}
	}
}
