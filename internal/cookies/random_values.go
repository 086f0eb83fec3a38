package cookies

// RandomValues returns the values that look random, and so may be sessions. Each is as a server reads it.
func RandomValues(all []Cookie) (values []string) {
	for _, cookie := range all {
		if value := cookie.HTTP().Value; LooksRandom(value) {
			values = append(values, value)
		}
	}
	return values
}
