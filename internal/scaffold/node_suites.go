package scaffold

import (
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/scaffold/source"
)

// This file drafts a project's own Playwright or Cypress suite, to run against a server that verify starts.

var (
	// baseURLValue also matches the constant that a shorthand `baseURL,` refers to.
	baseURLValue = lazyre.New(`(?i)\bbase_?URL["']?\s*[:=]\s*((?:\s*(?:\|\||\?\?)\s*|[^,;\n])+)`)
	envVariable  = lazyre.New(`\bprocess\.env(?:\.|\[["'])(\w+)`)
	webServerKey = lazyre.New(`(?s)\bwebServer\b.*`)
	reusesServer = lazyre.New(`reuseExistingServer:\s*(true|!process\.env\.CI)\b`)
	usesDatabase = lazyre.New(`(?i)\b(?:pg|postgres\w*|psycopg\w*|pgx|mysql\w*|\w*sqlite\w*|\w*mongo\w*|prisma|drizzle|sequelize|typeorm|knex|lowdb|redis|ioredis|` +
		`supabase|firebase|\w*sqlalchemy|sqlmodel|gorm|active_?record|eloquent)\b|\bdjango\.db\b`)
)

// suite is a browser test suite that takes the address of the app.
type suite struct {
	command
	// variable takes the address. Without one, the suite visits usual.
	variable string
	usual    address
}

// browserSuite returns the package's suite, unless it has none or that starts its own server.
func (n nodePackage) browserSuite() *suite {
	var s *suite
	var tool string
	switch {
	case n.dependsOn("@playwright/test", "playwright") && n.Has("playwright.config.*"):
		s, tool = playwrightSuite(source.StripComments(n.Texts("playwright.config.*"), "//", "/*", "*")), "playwright test"
	case n.dependsOn("cypress") && n.Has("cypress.config.*") && n.Has("cypress/e2e/**", "cypress/{tests,integration}/**", "**/e2e/**/*.cy.*"):
		settings := source.StripComments(n.Texts("cypress.config.*"), "//", "/*", "*")
		if value := source.FirstGroup(baseURLValue(), settings); value != "" {
			s, tool = &suite{variable: "CYPRESS_BASE_URL", usual: addressIn(value)}, "cypress run"
		}
	}
	if s == nil {
		return nil
	}
	s.name, s.run = strings.Fields(tool)[0], n.toolCommand(tool)
	for _, name := range n.scriptNames() {
		if n.scripts[name] == tool && n.scripts["pre"+name] == "" {
			s.run = n.scriptCommand(name, "")
			break
		}
	}
	return s
}

func playwrightSuite(settings string) *suite {
	s := &suite{variable: "PLAYWRIGHT_TEST_BASE_URL"} // the default of baseURL
	if values := strings.Join(baseURLValue().FindAllString(settings, -1), "\n"); values != "" {
		s.variable, s.usual = source.FirstGroup(envVariable(), values), addressIn(values)
		if s.variable == "CI" || strings.HasSuffix(s.variable, "PORT") || s.variable == "" && !s.usual.isLocal() {
			return nil
		}
	}
	ownServer := webServerKey().FindString(settings)
	condition, _, _ := strings.Cut(ownServer, "{")
	reuse := source.FirstGroup(reusesServer(), ownServer)
	switch {
	case ownServer == "", s.variable != "" && strings.Contains(condition, s.variable):
	case s.variable != "" && reuse != "" && strings.Count(ownServer, "command:") == 1 && strings.Contains(strings.ToLower(strings.ReplaceAll(ownServer, "_", "")), "url: baseurl"):
		if reuse != "true" {
			s.env = map[string]string{"CI": ""} // verify sets it
		}
	default:
		return nil
	}
	return s
}

func addressIn(code string) address {
	a, _ := parseAddress(source.FirstGroup(quotedURL(), code))
	return a
}

// addSuite gives the project's browser suite its server, in place of a check that would run it without one.
func (p *project) addSuite(sites []*site) {
	if p.suite == nil {
		return
	}
	c, to := p.suite.command, p.suite.server(p.dir, sites)
	if to == nil || p.suite.variable == "" && !to.pin(p.suite.usual, "where "+c.name+" looks for it") {
		return
	}
	if c.server = to; p.suite.variable != "" {
		c.setEnv(p.suite.variable, "${VERIFY_URL}"+p.suite.usual.path)
	}
	// Tests may read the front end's variables too, to prepare their data through the API.
	for name, value := range to.env {
		if i := slices.IndexFunc(to.needs, func(s *site) bool { return strings.HasPrefix(value, s.urlReference()) }); i >= 0 {
			c.setEnv(name, value)
			if !slices.Contains(c.needs, to.needs[i].name) {
				c.needs = append(c.needs, to.needs[i].name)
			}
		}
	}
	slices.Sort(c.needs)
	if to.keepsData() {
		c.disabled = "This suite would change your development data. Give the servers a database in ${VERIFY_TMP} first."
		p.addNote("its %s suite is commented out, because it would change your development data", c.name)
	}
	p.tests = append(slices.DeleteFunc(p.tests, func(other command) bool { return other.run == c.run }), c)
	p.notes = slices.DeleteFunc(p.notes, func(note string) bool { return strings.HasPrefix(note, `the script "test:e2e"`) })
	p.generated = append(p.generated, map[string][]string{
		"playwright": {"/test-results/", "/playwright-report/", "/blob-report/"},
		"cypress":    {"/cypress/screenshots/", "/cypress/videos/", "/cypress/downloads/"},
	}[c.name]...)
}

// server returns the only server at the suite's usual port, or else in its folder, or else with pages.
func (s *suite) server(dir string, sites []*site) *site {
	for _, fits := range []func(*site) bool{
		func(at *site) bool { return at.role == frontEnd && at.usualPorts()[0] == s.usual.port },
		func(at *site) bool { return at.role == api && slices.Contains(at.usualPorts(), s.usual.port) },
		func(at *site) bool { return at.role != assets && at.folder.Dir == dir },
		func(at *site) bool { return at.role == frontEnd },
		func(at *site) bool { return at.role == api },
	} {
		if found := slices.DeleteFunc(slices.Clone(sites), func(at *site) bool { return !fits(at) }); len(found) == 1 {
			return found[0]
		}
	}
	return nil
}

// keepsData reports whether a request to the server may reach a database, or a server that verify does not start.
func (s *site) keepsData() bool {
	manifests := s.folder.Texts("package.json", "Gemfile", "go.mod", "requirements*.txt", "pyproject.toml", "**/settings{,/*}.py")
	if len(s.outside) > 0 || usesDatabase().MatchString(manifests) || s.folder.Has("config/database.{yml,php}") {
		return true
	}
	for _, text := range s.texts {
		if strings.Contains(text, "sqlite") {
			return true
		}
	}
	return slices.ContainsFunc(s.needs, (*site).keepsData)
}
