// Package russian translates the screens that lessons show.
//
// To translate a new phrase, pass it through T or Tf of the view's Language, and run this package's tests.
// They print the line that ru.toml needs.
package russian

import (
	_ "embed"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"batchscope/kafka/text"
)

//go:embed ru.toml
var file []byte

// Language returns Russian.
var Language = sync.OnceValue(func() text.Language { return text.NewLanguage(readCatalog()) })

func readCatalog() text.Catalog {
	// A comma is the decimal point in Russian, so it cannot separate thousands.
	catalog := text.Catalog{NounForm: nounForm, ThousandsSeparator: " "}
	if err := toml.Unmarshal(file, &catalog); err != nil {
		panic(err)
	}
	return catalog
}

// nounForm chooses among the forms that a noun takes after 1, after 2 and after 5.
func nounForm(n int64) int {
	n = max(n, -n)
	switch last := n % 10; {
	case n%100/10 == 1:
		return 2
	case last == 1:
		return 0
	case last >= 2 && last <= 4:
		return 1
	default:
		return 2
	}
}
