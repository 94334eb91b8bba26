package parse

import (
	"cmp"
	"strings"
)

// maxLanes bounds the tools that are told apart. Further ones share the first lane.
const maxLanes = 1024

var (
	// Each of these lines shows a prefix that a wrapper puts before one tool's lines.
	pnpmTask   = re(`^((\S+) [\w:-]+)\$ \S`)
	turboTask  = re(`^(\S+:[\w:-]+:) cache (?:miss|hit|bypass)`)
	taggedLine = re(`^(\[\d{1,2}\]|[\w.-]+[-_]\d+ +\|| +\[(?:junit|javac|testng)\])(?: |$)`)
	// A name in brackets may be a log's level, so it counts only where a tool's output starts.
	namedTask = re(`^(\[([a-z][\w:.-]*) *\])(?: $| +(?:PASS|FAIL|RUN) | > \S+@|.* test session starts )`)
)

// route hands a line to the lane of the tool that printed it.
func (p *Parser) route(raw string) {
	p.printed = p.printed || strings.TrimSpace(raw) != ""
	if startsWithAny(raw, `{"Time":`, `{"Action":`, `{"ImportPath":`) && p.routeEvent(raw) {
		return
	}
	l, text := p.cutPrefix(raw)
	if l == p.lanes[0] && p.learnPrefix(raw) {
		l, text = p.cutPrefix(raw)
	}
	l.read(newLine(text))
}

// learnPrefix opens a lane if the line shows a new prefix.
func (p *Parser) learnPrefix(raw string) bool {
	if !holdsAny(raw, "]", "$", "|", ": cache ") {
		return false // quicker than the patterns
	}
	prefix, folder := cmp.Or(turboTask.group(raw), taggedLine.group(raw)), "."
	if m := pnpmTask.find(raw); m != nil {
		prefix, folder = m[1]+":", m[2]
	} else if m := namedTask.find(raw); m != nil && severityOf(m[2]) == "" {
		prefix = m[1]
	}
	if prefix == "" || p.isIndex(prefix) || p.byPrefix[prefix] != nil || len(p.lanes) >= maxLanes {
		return false
	}
	l := p.addLane()
	if l.enter(folder); turboTask.matches(raw) {
		name, _, _ := strings.Cut(prefix, ":")
		l.enterPackage(name)
	}
	p.byPrefix[strings.Clone(prefix)] = l
	return true
}

// isIndex holds for a number in brackets amid a tool's own lines, as R prints before a value.
func (p *Parser) isIndex(prefix string) bool {
	above := p.lanes[0].previous
	return prefix[0] == '[' && isDigit(prefix[1]) && prefix != "[0]" && len(p.byPrefix) == 0 &&
		above != "" && !strings.Contains(above, "concurrently") && !chatter.matches(above)
}

// cutPrefix looks for a known prefix among the line's first words.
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
	p.lanes = append(p.lanes, newLane(p.project, p.options.Lint))
	return p.lanes[len(p.lanes)-1]
}
