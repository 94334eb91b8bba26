package parse

import (
	"github.com/tidwall/gjson"

	"github.com/verify/verify/internal/parse/text"
)

// goPackage holds the output of one package, because go test -json interleaves packages.
type goPackage struct {
	lane  *lane
	lines text.Splitter
	test  string
}

// routeEvent converts an event of go test -json to the text of go test -v. It reports whether the line was an event.
func (p *Parser) routeEvent(raw string) bool {
	var action, name, test, output string
	for key, value := range gjson.Parse(raw).ForEach {
		switch key.Str {
		case "Action":
			action = value.Str
		case "Package":
			name = value.Str
		case "Test":
			test = value.Str
		case "Output":
			output = value.Str
		}
	}
	if action == "" {
		return false
	}
	if p.packages[name] == nil && len(p.packages) >= maxLanes {
		name = ""
	}
	pkg := p.goPackage(name)
	if test != pkg.test && output != "" && test != "" {
		pkg.lines.Flush()
		pkg.lane.read(text.NewLine("=== NAME  " + test))
		pkg.test = test
	}
	pkg.lines.Write([]byte(output))
	if test == "" && (action == "pass" || action == "fail" || action == "skip") {
		pkg.lines.Flush()
		pkg.lane.Rest, pkg.test = text.Block{}, ""
		p.idle = append(p.idle, pkg)
		delete(p.packages, name)
	}
	return true
}

// goPackage returns a package's state. It reuses the lanes of finished packages to keep memory bounded.
func (p *Parser) goPackage(name string) *goPackage {
	if pkg := p.packages[name]; pkg != nil {
		return pkg
	}
	if len(p.idle) == 0 {
		l := p.addLane()
		l.read(text.NewLine("=== NAME"))
		p.idle = append(p.idle, &goPackage{lane: l, lines: text.Splitter{Emit: func(raw string) { l.read(text.NewLine(raw)) }}})
	}
	p.packages[name], p.idle = p.idle[len(p.idle)-1], p.idle[:len(p.idle)-1]
	return p.packages[name]
}
