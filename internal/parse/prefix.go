package parse

import (
	"strings"

	"github.com/tidwall/gjson"
)

// maxLanes bounds the tools that are told apart. Further ones share the first lane.
const maxLanes = 4096

var (
	// Each of these lines shows a prefix that a wrapper puts before one tool's lines.
	pnpmTask   = re(`^((\S+) [\w:-]+)\$ \S`)
	turboTask  = re(`^(\S+:[\w:-]+:) cache (?:miss|hit|bypass)`)
	taggedLine = re(`^(\[\d{1,2}\]|[\w.-]+[-_]\d+ +\|)(?: |$)`)
)

// route hands a line to the lane of the tool that printed it.
func (p *Parser) route(raw string) {
	p.printed = p.printed || strings.TrimSpace(raw) != ""
	if startsWithAny(raw, `{"Time":`, `{"Action":`, `{"ImportPath":`) && p.routeEvent(raw) {
		return
	}
	if m := pnpmTask.find(raw); m != nil {
		if prefix := m[1] + ":"; p.byPrefix[prefix] == nil {
			p.laneFor(prefix).enter(m[2])
		}
		p.prefixed = true
	} else if prefix := turboTask.group(raw) + taggedLine.group(raw); prefix != "" {
		p.laneFor(prefix)
		p.prefixed = true
	}
	l, text := p.cutPrefix(raw)
	l.read(newLine(text))
}

// cutPrefix looks for a known prefix among the line's first words.
func (p *Parser) cutPrefix(raw string) (*lane, string) {
	for end := 1; p.prefixed && end <= min(len(raw), 100); end++ {
		if end < len(raw) && raw[end] != ' ' {
			continue
		}
		if l := p.byPrefix[raw[:end]]; l != nil {
			return l, raw[min(end+1, len(raw)):]
		}
	}
	return p.lanes[0], raw
}

func (p *Parser) laneFor(prefix string) *lane {
	if l := p.byPrefix[prefix]; l != nil {
		return l
	}
	if len(p.lanes) >= maxLanes {
		return p.lanes[0]
	}
	l := newLane(p.project, p.options.Lint)
	p.lanes, p.byPrefix[strings.Clone(prefix)] = append(p.lanes, l), l
	return l
}

// goPackage is the output of one package under go test -json, which interleaves them.
type goPackage struct {
	lane  *lane
	lines splitter
	test  string
}

// routeEvent turns an event of go test -json back into the text of go test -v.
func (p *Parser) routeEvent(raw string) bool {
	var action, name, test, output string
	gjson.Parse(raw).ForEach(func(key, value gjson.Result) bool {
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
		return true
	})
	if action == "" {
		return false
	}
	pkg := p.goPackage(name)
	if test != pkg.test && output != "" && test != "" {
		pkg.lines.flush()
		pkg.lane.read(newLine("=== NAME  " + test))
		pkg.test = test
	}
	pkg.lines.write([]byte(output))
	if test == "" && (action == "pass" || action == "fail" || action == "skip") {
		pkg.lines.flush()
		pkg.lane.rest = block{}
		delete(p.packages, name)
	}
	return true
}

func (p *Parser) goPackage(name string) *goPackage {
	if len(p.packages) >= maxLanes {
		name = ""
	}
	if p.packages[name] == nil {
		l := p.laneFor("\x00" + name)
		l.read(newLine("=== NAME"))
		p.packages[name] = &goPackage{lane: l, lines: splitter{emit: func(raw string) { l.read(newLine(raw)) }}}
	}
	return p.packages[name]
}
