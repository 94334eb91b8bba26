package checks

// Quoted is a failure with what its log holds about it. It is never stored.
type Quoted struct {
	// Failure lacks the lines of detail that a quote repeats.
	Failure
	Quotes []Quote
}

// Quote is a passage of a log.
type Quote struct {
	// Title is verify's own description. It says so if the lines may be another test's.
	Title string
	Lines []QuotedLine
	// EndMatters is set if the last lines are the likeliest to be the test's.
	EndMatters bool
}

// QuotedLine is a line of output. Number is its line in the log.
type QuotedLine struct {
	Text   string
	Number int
}
