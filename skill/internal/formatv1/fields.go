// Package formatv1 describes the skills that a wayfare/v1 agent can read and run.
//
// It is frozen: never add a field, a name or a looser limit to it. It shares no code with the current format on
// purpose, so that anything which is added there falls outside this description without anybody having to say so.
package formatv1

type skill struct {
	Format      string   `json:"format"`
	ID          string   `json:"id"`
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Site        string   `json:"site"`
	Write       bool     `json:"write"`
	Login       bool     `json:"login"`
	Rendered    bool     `json:"rendered"`
	Inputs      []input  `json:"inputs"`
	Unexplained []string `json:"unexplained"`
	Auth        auth     `json:"auth"`
	Visit       []step   `json:"visit"`
	SignIn      []step   `json:"sign_in"`
	Refresh     []step   `json:"refresh"`
	Steps       []step   `json:"steps"`
	Outcome     outcome  `json:"outcome"`
	Paging      *paging  `json:"paging"`
	Graph       []edge   `json:"graph"`
}

type input struct {
	Name        string `json:"name"`
	Type        string `json:"type"`
	Required    bool   `json:"required"`
	Default     string `json:"default"`
	Description string `json:"description"`
}

type auth struct {
	Kinds    []string `json:"kinds"`
	Provider string   `json:"provider"`
	Cookies  []string `json:"cookies"`
	Stored   []struct {
		Secret string `json:"secret"`
		Area   string `json:"area"`
		Key    string `json:"key"`
	} `json:"stored"`
}

type step struct {
	Description string `json:"description"`
	Method      string `json:"method"`
	Origin      string `json:"origin"`
	Path        string `json:"path"`
	Query       []pair `json:"query"`
	Headers     []pair `json:"headers"`
	Body        *body  `json:"body"`
	Guards      []struct {
		selector
		Equals string `json:"equals"`
	} `json:"guards"`
	Bind []struct {
		Name string   `json:"name"`
		From selector `json:"from"`
	} `json:"bind"`
	Errors []struct {
		Status int     `json:"status"`
		Fields []field `json:"fields"`
	} `json:"errors"`
}

type pair struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type body struct {
	Kind   string `json:"kind"`
	Fields []pair `json:"fields"`
	Text   string `json:"text"`
}

type selector struct {
	In    string `json:"in"`
	Rows  string `json:"rows"`
	Where []struct {
		Path  string `json:"path"`
		Is    string `json:"is"`
		Value string `json:"value"`
	} `json:"where"`
	Path    string `json:"path"`
	Attr    string `json:"attr"`
	Param   string `json:"param"`
	Pattern string `json:"pattern"`
}

type outcome struct {
	As     string   `json:"as"`
	From   selector `json:"from"`
	Fields []field  `json:"fields"`
	Echoes []string `json:"echoes"`
	Shows  []string `json:"shows"`
	Empty  *struct {
		Within string `json:"within"`
		Like   string `json:"like"`
		Others int    `json:"others"`
	} `json:"empty"`
}

type field struct {
	Path string `json:"path"`
	Type string `json:"type"`
}

type paging struct {
	By    string    `json:"by"`
	Input string    `json:"input"`
	First int       `json:"first"`
	Size  string    `json:"size"`
	Next  *selector `json:"next"`
	More  string    `json:"more"`
	Total string    `json:"total"`
	List  string    `json:"list"`
}

type edge struct {
	Kind string `json:"kind"`
	From string `json:"from"`
	To   string `json:"to"`
}
