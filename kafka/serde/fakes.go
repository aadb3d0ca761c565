package serde

import (
	"fmt"
	"strings"

	"github.com/brianvoe/gofakeit/v7/data"
)

// Only gofakeit's word lists are used. Its generators call methods by name, so the linker would keep every method of every dependency.
var fakes = map[string]part{
	"name": func(f *Filling) string { return f.pick(data.Person["first"]) + " " + f.pick(data.Person["last"]) },
	"email": func(f *Filling) string {
		return fmt.Sprintf("%s%d@example.com", strings.ToLower(f.pick(data.Person["first"])), f.draws.IntN(1000))
	},
	"phone": func(f *Filling) string { return fmt.Sprintf("%d55501%02d", 201+f.draws.IntN(789), f.draws.IntN(100)) },
	"street": func(f *Filling) string {
		return fmt.Sprintf("%d %s %s", 1+f.draws.IntN(999), f.pick(data.Person["last"]), f.pick(data.Address["street_name"]))
	},
	"city":    oneOf(data.Address["city"]),
	"country": oneOf(data.Address["country"]),
	"company": oneOf(data.Company["name"]),
	"product": oneOf(data.Product["name"]),
	"word":    oneOf(data.Word["noun_concrete"]),
}

func oneOf(words []string) part { return func(f *Filling) string { return f.pick(words) } }

func (f *Filling) pick(words []string) string { return words[f.draws.IntN(len(words))] }
