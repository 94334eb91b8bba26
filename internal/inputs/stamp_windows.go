package inputs

// stamper has no time of change to offer here, so every file is read every time.
type stamper struct {
	root string
}

func (*stamper) of(string) stamp { return stamp{} }
func (*stamper) close()          {}
