package place

import "testing"

func TestAWindowsRootIsRemovedWithAnySeparator(t *testing.T) {
	p := NewProject("C:/my shop", "", nil)
	for text, want := range map[string]string{
		`cannot read C:\my shop\src\a.json or C:/my shop/b, see \d`: `cannot read src/a.json or b, see \d`,
		`No such file: 'C:\\my shop\\data\\a.csv'\n`:                `No such file: 'data/a.csv'\n`,
		`C:\my shop2\a and D:\my shop\a`:                            `C:\my shop2\a and D:\my shop\a`,
	} {
		if got := p.Relative(text); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}
