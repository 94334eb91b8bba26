package scaffold

import (
	"maps"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

// This file keeps an API's CORS settings from refusing a front end that verify starts.

var (
	corsSetup = lazyre.New(`(?i)\bcors\s*[(.]|CORSMiddleware|corsheaders|CORS_[A-Z_]*ORIGIN|Rack::Cors|enableCors|["'/]cors["']|Access-Control-Allow-Origin|allowed_origins`)
	anyOrigin = lazyre.New(`(?i)\b(?:enable)?cors(?:["']\))?\((?:app)?\)|\bcors\.(?:Default|AllowAll)\(|(?:ALLOW_ALL|ALL_ORIGINS)\w* = True|origins?["']?[\s:=>,(\[]+(?:\]string\{)?(?:["']\*["']|true\b)`)
	// originRead matches a variable that is read in a list of origins.
	originRead = lazyre.New(`(?i:origins?\b[^;)}]{0,120}?env[\w.]{0,12}?[.(\[]["']?)((?:[A-Z]+_)*(?:(?:FRONT_?END|CLIENT|WEB)_(?:URL|ORIGIN|HOST)|(?:CORS_|ALLOWED_)+ORIGINS?))\b`)
	originName = lazyre.New(`FRONT_?END|CLIENT|CORS|ORIGIN`)
)

// allowOrigin passes the front end's address to the API, if that takes it from a variable. Otherwise the
// front end gets the port on which it works for the developer.
func (s *site) allowOrigin(to *site, all []*site) {
	var settings strings.Builder
	for _, text := range to.texts {
		if corsSetup().MatchString(text) {
			settings.WriteString(text)
		}
	}
	code, env := settings.String(), to.folder.Env()
	if code == "" || anyOrigin().MatchString(code) && !loopbackURL().MatchString(code) && !originRead().MatchString(code) {
		return
	}
	if m := originRead().FindStringSubmatch(code); m != nil && !strings.Contains(m[0], "production") && !strings.Contains(to.env[m[1]], "VERIFY_") {
		if to.setEnv(m[1], s.urlReference()); strings.HasPrefix(env[m[1]], "[") {
			to.setEnv(m[1], `["`+s.urlReference()+`"]`)
		}
		return
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if originName().MatchString(name) {
			code += " " + env[name]
		}
	}
	var allowed []address
	for _, m := range loopbackURL().FindAllStringSubmatch(code, -1) {
		if s.isFree(m[2], all) {
			allowed = append(allowed, address{host: m[1], port: m[2]})
		}
	}
	best := address{port: s.usualPorts()[0]}
	if len(allowed) > 0 {
		best = allowed[max(slices.IndexFunc(allowed, func(a address) bool { return a.port == best.port }), 0)]
	}
	if s.isFree(best.port, all) {
		s.pin(best, "the origin that "+to.name+" allows")
	}
}

func (s *site) isFree(port string, all []*site) bool {
	return !slices.ContainsFunc(all, func(other *site) bool { return other != s && other.fixedPort == port })
}
