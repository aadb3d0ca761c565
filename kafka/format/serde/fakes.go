package serde

import (
	"fmt"
	"strings"

	"github.com/brianvoe/gofakeit/v7"
)

var fakes = map[string]part{
	"name":    fake((*gofakeit.Faker).Name),
	"street":  fake((*gofakeit.Faker).Street),
	"city":    fake((*gofakeit.Faker).City),
	"country": fake((*gofakeit.Faker).Country),
	"company": fake((*gofakeit.Faker).Company),
	"product": fake((*gofakeit.Faker).ProductName),
	"word":    fake((*gofakeit.Faker).NounConcrete),
	// gofakeit's own addresses and numbers may be someone's, and a consumer may act on them. These are reserved for examples.
	"email": fake(func(f *gofakeit.Faker) string {
		return fmt.Sprintf("%s%d@example.com", strings.ToLower(f.FirstName()), f.IntN(1000))
	}),
	"phone": fake(func(f *gofakeit.Faker) string { return fmt.Sprintf("%d55501%02d", 201+f.IntN(789), f.IntN(100)) }),
}

func fake(draw func(*gofakeit.Faker) string) part {
	return func(f *Filling) string { return draw(gofakeit.NewFaker(f.source, false)) }
}

func oneOf(words []string) part {
	return func(f *Filling) string { return words[f.draws.IntN(len(words))] }
}
