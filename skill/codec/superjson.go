package codec

// superjson keeps a plain copy of its value under "json". "meta" only says which parts were dates, sets and so on.
func isSuperJSON(s Source) bool {
	members, _ := Shallow(s.JSON).(map[string]any)
	return has(members, "json") && (len(members) == 1 || len(members) == 2 && has(members, "meta"))
}

func decodeSuperJSON(s Source) (any, error) {
	value := s.value()
	if !has(value, "json") {
		return nil, ErrMalformed
	}
	return member(value, "json"), nil
}

// withoutSuperJSON unwraps a value if superjson wrapped it.
func withoutSuperJSON(value any) any {
	if isSuperJSON(Source{JSON: value}) {
		return member(value, "json")
	}
	return value
}
