package focus

func nodeCall(place, []word) *call   { return nil }
func pythonCall(place, []word) *call { return nil }
func rubyCall(place, []word) *call   { return nil }
func cargoCall(place, []word) *call  { return nil }
