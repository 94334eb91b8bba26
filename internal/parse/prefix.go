package parse

import (
	"cmp"
	"strings"

	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/lint"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/text"
)

// maxLanes limits the number of lanes. Further tasks share the first lane.
const maxLanes = 1024

var (
	// These match a line that reveals the prefix that a wrapper puts on one task's lines.
	pnpmTask   = pattern.New(`^((\S+) [\w:-]+)\$ \S`)                                                 // packages/web test$ vitest
	turboTask  = pattern.New(`^(\S+:[\w:-]+:) cache (?:miss|hit|bypass)`)                             // web:test: cache miss
	taggedLine = pattern.New(`^(\[\d{1,2}\]|[\w.-]+[-_]\d+ +\|| +\[(?:junit|javac|testng)\])(?: |$)`) // concurrently, Docker Compose, Ant
	// A name in brackets may be a log level, so it is a prefix only on a typical first line of a tool.
	namedTask = pattern.New(`^(\[([a-z][\w:.-]*) *\])(?: $| +(?:PASS|FAIL|RUN) | > \S+@|.* test session starts )`)
)

// route passes a line to the lane of the task that printed it.
func (p *Parser) route(raw string) {
	p.hasOutput = p.hasOutput || strings.TrimSpace(raw) != ""
	if text.HasAnyPrefix(raw, `{"Time":`, `{"Action":`, `{"ImportPath":`) && p.routeEvent(raw) {
		return
	}
	l, rest := p.cutPrefix(raw)
	if l == p.lanes[0] && p.learnPrefix(raw) {
		l, rest = p.cutPrefix(raw)
	}
	l.read(text.NewLine(rest))
}

func (p *Parser) learnPrefix(raw string) bool {
	if !text.ContainsAny(raw, "]", "$", "|", ": cache ") {
		return false // quicker than the patterns
	}
	prefix, dir := cmp.Or(turboTask.Group(raw), taggedLine.Group(raw)), "."
	if m := pnpmTask.Find(raw); m != nil {
		prefix, dir = m[1]+":", m[2]
	} else if m := namedTask.Find(raw); m != nil && !lint.IsSeverity(m[2]) {
		prefix = m[1]
	}
	if prefix == "" || p.isROutput(prefix) || p.byPrefix[prefix] != nil || len(p.lanes) >= maxLanes {
		return false
	}
	l := p.addLane()
	if l.Project.Enter(dir); turboTask.Matches(raw) {
		name, _, _ := strings.Cut(prefix, ":")
		l.Project.EnterPackage(name)
	}
	p.byPrefix[strings.Clone(prefix)] = l
	return true
}

// isROutput reports whether a prefix such as [1] is the index that R prints before a value, not concurrently's task number.
func (p *Parser) isROutput(prefix string) bool {
	above := p.lanes[0].Previous
	return prefix[0] == '[' && text.IsDigit(prefix[1]) && prefix != "[0]" && len(p.byPrefix) == 0 &&
		above != "" && !strings.Contains(above, "concurrently") && !explain.Noise.Matches(above)
}

func (p *Parser) cutPrefix(raw string) (*lane, string) {
	for end := 1; len(p.byPrefix) > 0 && end <= min(len(raw), 100); end++ {
		if end < len(raw) && raw[end] != ' ' {
			continue
		}
		if l := p.byPrefix[raw[:end]]; l != nil {
			return l, raw[min(end+1, len(raw)):]
		}
	}
	return p.lanes[0], raw
}

func (p *Parser) addLane() *lane {
	l := newLane(p.project, p.options)
	p.lanes, l.Transcript = append(p.lanes, l), p.transcript.NewTask(l.Project)
	return l
}
