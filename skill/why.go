package skill

// A StepReason is the evidence for which learning put one request in a skill, and for each value that it sends.
type StepReason struct {
	// Request is the step's method, origin and path.
	Request  string        `json:"request"`
	Evidence []string      `json:"evidence"`
	Values   []ValueReason `json:"values,omitempty"`
}

// A ValueReason is the evidence for one value of a request. It holds no recorded text that the skill itself does not.
type ValueReason struct {
	// Where is the value's place in the request, such as "query q" or "path segment 2".
	Where    string   `json:"where"`
	Template string   `json:"template"`
	Evidence []string `json:"evidence"`
}
