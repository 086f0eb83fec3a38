package skill

// Script is where a binding looks for a value that only a page's script files hold, such as an id that each build
// of the site makes anew. The scripts are searched as text with the selector's Pattern, and never run.
const Script = "script"

// bindingSource checks a binding's selector, which alone may read a page's scripts.
func (v *validator) bindingSource(binding Binding) {
	from := binding.From
	if from.In == Script {
		hasOnlyPattern := from.Pattern != "" && from.Rows+from.Path+from.Attr+from.Param == ""
		v.require(hasOnlyPattern && !binding.InRefusal, "a value in a script is found by a pattern alone")
		from.In = Text
	}
	v.selector(from)
}
