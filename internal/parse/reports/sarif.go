package reports

import (
	"cmp"
	"encoding/json"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/verify/verify/internal/parse/lint"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
)

// These types are the parts of SARIF 2.1.0 that affect the verdict or how a finding is shown.

type sarifRun struct {
	Tool struct {
		Driver     sarifComponent
		Extensions []sarifComponent
	}
	Invocations        []sarifInvocation
	OriginalURIBaseIDs map[string]sarifArtifact
	Artifacts          []struct{ Location sarifArtifact }
	Results            []sarifResult
}

type sarifComponent struct {
	Name, GUID           string
	Rules, Notifications []sarifDescriptor
	GlobalMessageStrings map[string]sarifMessage
	// byKey finds rules and notifications by id and by GUID.
	byKey map[sarifKey]*sarifDescriptor
}

type sarifKey struct {
	name           string
	isNotification bool
}

type sarifDescriptor struct {
	ID, GUID             string
	ShortDescription     sarifMessage
	MessageStrings       map[string]sarifMessage
	DefaultConfiguration struct{ Level string }
}

type sarifReference struct {
	ID, GUID      string
	Index         *int
	ToolComponent struct {
		GUID  string
		Index *int
	}
}

type sarifInvocation struct {
	ExecutionSuccessful                                            *bool
	ProcessStartFailureMessage, ExitCodeDescription                string
	ToolExecutionNotifications, ToolConfigurationNotifications     []sarifNotification
	RuleConfigurationOverrides, NotificationConfigurationOverrides []sarifOverride
}

type sarifOverride struct {
	Descriptor    sarifReference
	Configuration struct{ Level string }
}

type sarifResult struct {
	RuleID                     string
	RuleIndex                  *int
	Rule                       sarifReference
	Kind, Level, BaselineState string
	Message                    sarifMessage
	Locations                  []sarifLocation
	AnalysisTarget             sarifArtifact
	Suppressions               []sarifSuppression
	Provenance                 struct{ InvocationIndex *int }
}

type sarifSuppression struct{ Status string }

type sarifNotification struct {
	Descriptor sarifReference
	Level      string
	Message    sarifMessage
	Locations  []sarifLocation
	Exception  struct{ Message string }
}

type sarifMessage struct {
	Text, Markdown, ID string
	Arguments          []string
}

type sarifLocation struct {
	PhysicalLocation struct {
		ArtifactLocation sarifArtifact
		Region           struct{ StartLine int }
	}
}

type sarifArtifact struct {
	URI, URIBaseID string
	Index          *int
}

// isSARIF excludes version 1, which has another structure and is read as generic linter JSON.
func isSARIF(report gjson.Result) bool {
	version := report.Get("version").Str
	return report.Get("runs").Exists() && !strings.HasPrefix(version, "1.") &&
		(strings.HasPrefix(version, "2.") || report.Get("runs.0.tool").Exists() || report.Get("runs.0.results").Exists())
}

func (r *Reader) readSARIF(report gjson.Result) {
	var found []lint.Finding
	if !report.Get("runs").IsArray() {
		found = append(found, lint.Finding{Severity: "error", Message: "the SARIF report has no runs, so its tool failed"})
	}
	for _, raw := range report.Get("runs").Array() {
		var run sarifRun
		_ = json.Unmarshal([]byte(raw.Raw), &run) // the JSON is valid, and a value of the wrong type stays empty
		inRun := slices.Concat(run.notifications(r.Project), run.findings(r.Project))
		if why := run.incompleteReason(raw); why != "" && !slices.ContainsFunc(inRun, func(f lint.Finding) bool { return f.Severity == "error" }) {
			inRun = append(inRun, lint.Finding{Severity: "error", Message: cmp.Or(run.Tool.Driver.Name, "the tool") + " " + why})
		}
		found = append(found, inRun...)
	}
	for i, f := range found {
		f.Column = i + 1 // keep identical results from being merged
		r.findings.Report(f)
	}
}

// incompleteReason says why results are missing, or "". It follows the appendix on incomplete result sets in SARIF 2.1.0.
func (r *sarifRun) incompleteReason(raw gjson.Result) string {
	succeeded := false
	for _, invocation := range r.Invocations {
		if success := invocation.ExecutionSuccessful; success != nil && !*success {
			return text.Join(": ", "did not finish, its report says", cmp.Or(invocation.ProcessStartFailureMessage, invocation.ExitCodeDescription))
		}
		succeeded = succeeded || invocation.ExecutionSuccessful != nil
	}
	switch {
	case raw.Get("externalPropertyFileReferences.results.0").Exists():
		return "keeps its results in other files, which are not read; have it write one file"
	case r.Results != nil, succeeded && !raw.Get("results").Exists(): // some tools leave out an empty list
		return ""
	default:
		return "did not start its analysis: its report has no list of results"
	}
}

func (r *sarifRun) findings(p *place.Project) []lint.Finding {
	overrides := make([]map[*sarifDescriptor]string, len(r.Invocations))
	for i, invocation := range r.Invocations {
		overrides[i] = r.overriddenLevels(invocation.RuleConfigurationOverrides, false)
	}
	var found []lint.Finding
	for _, result := range r.Results {
		reference := result.Rule
		reference.ID, reference.Index = cmp.Or(reference.ID, result.RuleID), cmp.Or(reference.Index, result.RuleIndex)
		component, rule := r.descriptor(reference, false)
		invocation := result.Provenance.InvocationIndex
		if invocation == nil && len(r.Invocations) == 1 {
			invocation = new(0)
		}
		var override string
		if levels := itemAt(overrides, invocation); levels != nil {
			override = (*levels)[rule]
		}
		if level := cmp.Or(result.Level, override, rule.DefaultConfiguration.Level, "warning"); level != "none" && result.isOpenProblem() {
			at := r.locate(p, result.Locations, result.AnalysisTarget)
			found = append(found, sarifFinding(at, level, cmp.Or(reference.ID, rule.ID), result.Message.resolve(component, rule)))
		}
	}
	return found
}

func (r sarifResult) isOpenProblem() bool {
	disputed := func(s sarifSuppression) bool { return s.Status == "underReview" || s.Status == "rejected" }
	suppressed := len(r.Suppressions) > 0 && !slices.ContainsFunc(r.Suppressions, disputed)
	return cmp.Or(r.Kind, "fail") == "fail" && r.BaselineState != "absent" && !suppressed
}

// notifications returns the errors of the tool itself. It ignores lower levels, which are only its log.
func (r *sarifRun) notifications(p *place.Project) []lint.Finding {
	var found []lint.Finding
	for _, invocation := range r.Invocations {
		overrides := r.overriddenLevels(invocation.NotificationConfigurationOverrides, true)
		for _, n := range slices.Concat(invocation.ToolConfigurationNotifications, invocation.ToolExecutionNotifications) {
			component, descriptor := r.descriptor(n.Descriptor, true)
			if cmp.Or(n.Level, overrides[descriptor], descriptor.DefaultConfiguration.Level) == "error" {
				s := text.Join("\n", n.Message.resolve(component, descriptor), n.Exception.Message)
				found = append(found, sarifFinding(r.locate(p, n.Locations, sarifArtifact{}), "error", cmp.Or(n.Descriptor.ID, descriptor.ID), s))
			}
		}
	}
	return found
}

func sarifFinding(at place.Place, level, rule, s string) lint.Finding {
	f := lint.Finding{At: at, Severity: level, Rule: rule}
	if lines := text.Texts(text.Lines(strings.TrimSpace(s))); len(lines) > 0 {
		f.Message, f.Detail = strings.TrimPrefix(lines[0], rule+": "), lines[1:]
	}
	return f
}

func (r *sarifRun) overriddenLevels(overrides []sarifOverride, ofNotifications bool) map[*sarifDescriptor]string {
	levels := map[*sarifDescriptor]string{}
	for _, override := range overrides {
		_, descriptor := r.descriptor(override.Descriptor, ofNotifications)
		levels[descriptor] = override.Configuration.Level
	}
	return levels
}

// descriptor resolves a reference to a rule or notification. For an unknown one it returns an empty descriptor.
func (r *sarifRun) descriptor(to sarifReference, isNotification bool) (*sarifComponent, *sarifDescriptor) {
	component := cmp.Or(itemAt(r.Tool.Extensions, to.ToolComponent.Index), &r.Tool.Driver)
	for i := range r.Tool.Extensions {
		if guid := to.ToolComponent.GUID; guid != "" && strings.EqualFold(guid, r.Tool.Extensions[i].GUID) {
			component = &r.Tool.Extensions[i]
		}
	}
	if found := component.find(to, isNotification); found != nil {
		return component, found
	}
	to.Index = nil // some tools name an extension's rule by its id alone
	for i := range r.Tool.Extensions {
		if found := r.Tool.Extensions[i].find(to, isNotification); found != nil {
			return &r.Tool.Extensions[i], found
		}
	}
	// Store it, so that an override and a result with this id get the same descriptor.
	unknown := &sarifDescriptor{ID: to.ID}
	if to.ID != "" {
		component.byKey[sarifKey{to.ID, isNotification}] = unknown
	}
	return component, unknown
}

func (c *sarifComponent) find(to sarifReference, isNotification bool) *sarifDescriptor {
	lists := map[bool][]sarifDescriptor{false: c.Rules, true: c.Notifications}
	if c.byKey == nil {
		c.byKey = map[sarifKey]*sarifDescriptor{}
		for kind, list := range lists {
			for i := range list {
				c.byKey[sarifKey{list[i].ID, kind}], c.byKey[sarifKey{strings.ToLower(list[i].GUID), kind}] = &list[i], &list[i]
			}
			delete(c.byKey, sarifKey{"", kind})
		}
	}
	named := func(name string) *sarifDescriptor { return c.byKey[sarifKey{name, isNotification}] }
	// An id may have one more component than its rule's id, as in CA5350/md5.
	return cmp.Or(itemAt(lists[isNotification], to.Index), named(strings.ToLower(to.GUID)), named(to.ID), named(path.Dir(to.ID)))
}

// itemAt returns nil if the index is absent or out of range, as SARIF's default of -1 is.
func itemAt[T any](list []T, index *int) *T {
	if index == nil || *index < 0 || *index >= len(list) {
		return nil
	}
	return &list[*index]
}

var (
	sarifPlaceholder = pattern.New(`\{\{|\}\}|\{\d+\}`)
	// sarifLink matches a link to another location of the result, such as [here](3).
	sarifLink = pattern.New(`\[((?:[^\[\]\\]|\\.)+)\]\(\d+\)`)
)

func (m sarifMessage) resolve(component *sarifComponent, rule *sarifDescriptor) string {
	s := cmp.Or(m.Text, rule.MessageStrings[m.ID].Text, component.GlobalMessageStrings[m.ID].Text, m.Markdown)
	if s == "" {
		return cmp.Or(text.Join(": ", cmp.Or(rule.ShortDescription.Text, m.ID), strings.Join(m.Arguments, ", ")), "no message")
	}
	// Expand only messages that use the template syntax, because few tools escape the braces in plain text.
	if m.ID != "" || len(m.Arguments) > 0 {
		s = sarifPlaceholder.Regexp().ReplaceAllStringFunc(s, func(mark string) string {
			if len(mark) == 2 {
				return mark[:1]
			}
			return *cmp.Or(itemAt(m.Arguments, new(text.Number(mark[1:len(mark)-1]))), &mark)
		})
	}
	return sarifLink.Replace(s, "$1")
}

func (r *sarifRun) locate(p *place.Project, locations []sarifLocation, artifact sarifArtifact) place.Place {
	var at place.Place
	for _, location := range locations {
		if physical := location.PhysicalLocation; physical.ArtifactLocation != (sarifArtifact{}) {
			artifact, at.Line = physical.ArtifactLocation, physical.Region.StartLine
			break
		}
	}
	if listed := itemAt(r.Artifacts, artifact.Index); listed != nil && artifact.URI == "" {
		artifact = listed.Location
	}
	at.Path = pathOfURI(artifact.URI)
	// The limit guards against base ids that form a cycle.
	for range len(r.OriginalURIBaseIDs) {
		artifact = r.OriginalURIBaseIDs[artifact.URIBaseID]
		base := pathOfURI(artifact.URI)
		// A tool in a container has another root. Ignore that base if the path so far exists in the project.
		elsewhere := place.IsAbsolute(base) && !strings.HasPrefix(path.Join(base, at.Path), p.Root+"/") && p.Exists(p.Locate(at).Path)
		if at.Path == "" || place.IsAbsolute(at.Path) || elsewhere {
			break
		}
		at.Path = path.Join(base, at.Path)
	}
	return at
}

func pathOfURI(uri string) string {
	parsed, err := url.Parse(uri)
	switch {
	case err != nil || parsed.Scheme != "file" || parsed.Path == "":
		return text.Unescape(uri)
	case len(parsed.Path) > 1 && place.IsAbsolute(parsed.Path[1:]): // a Windows drive letter
		return parsed.Path[1:]
	default:
		return parsed.Path
	}
}
