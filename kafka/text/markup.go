package text

import (
	"fmt"
	"regexp"
)

// Besides Markdown's own signs, these begin HTML, entities, formulas, links that need no brackets, emoji and mentions.
var markdownSigns = regexp.MustCompile("[\\\\`*_\\[\\]<>|~&#$@]|:[^ 0-9]|\\.[A-Za-z]")

// InMarkdown makes text from a user or a broker inert in a line of Markdown, or in a cell of a table.
func InMarkdown(outside string) string {
	return markdownSigns.ReplaceAllStringFunc(Safe(outside), func(match string) string {
		if rest := match[1:]; rest != "" {
			return `\` + match[:1] + InMarkdown(rest)
		}
		return `\` + match
	})
}

var mermaidSigns = regexp.MustCompile(`[!-'*+/:-@\[-^` + "`" + `{-~]`)

// InMermaid writes as codes all signs that could end a statement, or begin a directive or HTML.
func InMermaid(outside string) string {
	asCode := func(sign string) string { return fmt.Sprintf("#%d;", sign[0]) }
	return mermaidSigns.ReplaceAllStringFunc(Safe(outside), asCode)
}
