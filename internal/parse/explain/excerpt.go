package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/text"
)

// Limits of an excerpt. It may have more lines than a summary, which joins short ones.
const (
	maxExcerptLines = 30
	maxExcerptBytes = 1800
	ExcerptWidth    = 230
	shortLine       = 24
	// MinExcerptLines is how many lines are shown even if none looks like a failure.
	MinExcerptLines = 8
)

// Scores of a line. The higher the score, the sooner an excerpt includes the line.
const (
	scoreNearby     = 3
	ScoreSuspicious = 6
	// scoreEvidence is for a compared value or a place in the project.
	scoreEvidence = 7
	ScoreError    = 8
)

var (
	// levelTag matches the prefix that Maven and sbt put on every line, including stack frames.
	levelTag  = pattern.New(`^\[(?i:error|warn|warning|info)\]\s+`)
	longRuler = pattern.New(`(━━━|───|═══|===|---|___|\.\.\.|  )[━─═=_. -]{6,}`)
)

// Candidate is a line that an excerpt may include.
type Candidate struct {
	Text         string
	order, Score int
}

// Excerpt explains output in an unknown format by its highest-scoring lines, in their original order.
func Excerpt(p *place.Project, lines []text.Line) checks.Failure {
	all := Candidates(p, lines)
	scoreNeighbours(all)
	for i := max(0, len(all)-MinExcerptLines); i < len(all) && len(lines) > text.BlockTail; i++ {
		all[i].Score = max(all[i].Score, 1) // the end of a long log is always worth showing
	}
	slices.SortStableFunc(all, func(a, b Candidate) int {
		if a.Score == 0 && b.Score == 0 {
			return b.order - a.order
		}
		return cmp.Or(b.Score-a.Score, a.order-b.order)
	})
	var chosen []Candidate
	size := 0
	for _, c := range all {
		if len(chosen) == maxExcerptLines || c.Score == 0 && len(chosen) >= MinExcerptLines {
			break
		}
		if size+len(c.Text) <= maxExcerptBytes {
			chosen, size = append(chosen, c), size+len(c.Text)
		}
	}
	slices.SortFunc(chosen, func(a, b Candidate) int { return a.order - b.order })
	f := checks.Failure{Output: linesToCompare(p, lines)}
	for i, c := range chosen {
		if i == 0 && c.Score >= ScoreSuspicious {
			f.Message = c.Text
		} else {
			f.Detail = append(f.Detail, c.Text)
		}
	}
	return f
}

// linesToCompare returns the lines used to compare this output with a later run's. If the output was too
// long to keep whole, it returns only those that look like failures.
func linesToCompare(p *place.Project, lines []text.Line) []string {
	var texts []string
	for _, l := range lines {
		s, score := scoreLine(p, text.Shorten(p.Relative(l.Text), MaxText))
		if s != "" && (score >= ScoreSuspicious || len(lines) < text.LongBlockLines) {
			texts = append(texts, strings.Clone(text.Shorten(s, ExcerptWidth)))
		}
	}
	return texts
}

// Candidates scores the lines, dropping noise, passed tests and repeats.
func Candidates(p *place.Project, lines []text.Line) []Candidate {
	var all []Candidate
	groupSizes := map[uint64]int{}
	for _, s := range contrastLines(text.Texts(lines), isValueLine) {
		if s, score := scoreLine(p, text.Shorten(p.Relative(s), MaxText)); s != "" {
			s = text.Shorten(s, ExcerptWidth)
			all = append(all, Candidate{Text: s, Score: score})
			groupSizes[groupKey(s)]++
		}
	}
	var kept []Candidate
	seen, members := map[string]bool{}, map[uint64]int{}
	for i, c := range all {
		group := groupKey(c.Text)
		members[group]++
		// A short line, such as a label or a value, is kept when repeated, because its context differs.
		isShort, isLast := len(c.Text) <= shortLine, i >= len(all)-text.MaxSimilar
		isLog := groupSizes[group] > largeGroup && (!isShort || c.Score == ScoreSuspicious || groupSizes[group] > 2*largeGroup)
		isSample := members[group] <= 2 || isLast
		switch {
		case !isShort && seen[c.Text]:
			continue
		case isLog && !isSample && c.Score == scoreEvidence:
			c.Score = 1
		case isLog && !isSample:
			continue
		case isLog && c.Score <= ScoreSuspicious:
			c.Score = 0
		}
		c.order, seen[c.Text] = len(kept), true
		kept = append(kept, c)
	}
	return kept
}

// scoreLine returns a line as an excerpt would show it, or "" to drop it, and its score.
func scoreLine(p *place.Project, s string) (string, int) {
	if at, ok := place.Frame(levelTag.Replace(s, "")); ok {
		if own := p.Own(at); len(own) > 0 {
			return "at " + own[0].String(), ScoreSuspicious
		}
		return "", 0
	}
	if markedSource.Matches(s) {
		return s, 1
	}
	if isDecoration(s) || Noise.Matches(s) || passLine.Matches(s) && !StatedError.Matches(s) {
		return "", 0
	}
	s = place.Normalize(longRuler.Replace(s, "$1"))
	at, placed := place.Find(s)
	switch {
	case Exception.Matches(s) || StatedError.Matches(s) && !tally.Summary.Matches(s):
		return s, ScoreError
	case minorWord.Matches(s):
		return s, 1
	case placed && len(p.Own(at)) > 0, labelledValue.Matches(s):
		return s, scoreEvidence
	case FailureWord.Matches(s), IsDiffLine(s), strings.Contains(s, " at line "):
		return s, ScoreSuspicious
	default:
		return s, 0
	}
}

// scoreNeighbours raises the scores around a suspicious line, because those lines often name the test or its values.
func scoreNeighbours(all []Candidate) {
	original := slices.Clone(all)
	for i, c := range original {
		if c.Score < ScoreSuspicious {
			continue
		}
		for offset, score := range map[int]int{-2: 1, -1: scoreNearby, 1: scoreNearby + 2, 2: scoreNearby + 1, 3: scoreNearby, 4: 2, 5: 1} {
			if j := i + offset; j >= 0 && j < len(all) {
				all[j].Score = max(all[j].Score, score)
			}
		}
	}
}

// Tail returns the last n lines that are not blank or noise.
func Tail(p *place.Project, lines []text.Line, n int) []string {
	var texts []string
	for _, l := range slices.Backward(lines) {
		if len(texts) < n && l.Text != "" && !RulerLine.Matches(l.Text) && !Noise.Matches(l.Text) && !place.PlacelessFrame.Matches(l.Text) {
			texts = append(texts, text.Shorten(p.Relative(l.Text), ExcerptWidth))
		}
	}
	slices.Reverse(texts)
	return texts
}

// PromoteDetail makes the first line of detail the message, if there is no message.
func PromoteDetail(f checks.Failure) checks.Failure {
	if f.Message == "" && len(f.Detail) > 0 {
		f.Message, f.Detail = f.Detail[0], f.Detail[1:]
	}
	return f
}
