package urls

import (
	"net/url"
	"testing"
)

func TestApp(t *testing.T) {
	app := App{Home: &url.URL{Scheme: "https", Host: "www.shop.example"}}
	for _, tt := range []struct {
		address, short       string
		serves, isFirstParty bool
	}{
		{"https://www.shop.example/a?b=1#c", "/a?b=1#c", true, true},
		{"https://api.shop.example/a", "https://api.shop.example/a", false, true},
		{"http://localhost:5173/a.js", "http://localhost:5173/a.js", false, true},
		{"https://ann:pw@cdn.example/a.js", "https://ann:xxxxx@cdn.example/a.js", false, false},
		{"about:blank", "about:blank", false, false},
	} {
		short, serves, isFirstParty := app.Short(tt.address), app.Serves(tt.address), app.IsFirstParty(tt.address)
		if short != tt.short || serves != tt.serves || isFirstParty != tt.isFirstParty {
			t.Errorf("got %s, %t, %t; want %+v", short, serves, isFirstParty, tt)
		}
	}
}
