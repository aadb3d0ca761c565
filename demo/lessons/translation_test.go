package lessons

import (
	"regexp"
	"slices"
	"testing"
)

func textsOf(lesson *Lesson) []Text {
	texts := []Text{lesson.Title, lesson.Exception}
	for _, step := range lesson.Steps {
		texts = append(texts, step.Say, step.Ask, step.Explain, step.Missed)
		for _, choice := range step.Choices {
			texts = append(texts, choice.Text, choice.Wrong)
		}
	}
	return texts
}

func TestTheCourseIsWholeInBothLanguages(t *testing.T) {
	sentenceEnd := regexp.MustCompile(`[.?!]( |$)`)
	// These are left as they are in a translation: figures, settings and Java's exceptions.
	name := regexp.MustCompile(`\{[a-z_.]+\}|[a-z]+(\.[a-z]+)+|\w+Exception`)
	namesIn := func(text string) []string {
		return slices.Compact(slices.Sorted(slices.Values(name.FindAllString(text, -1))))
	}
	for _, lesson := range Course() {
		for _, text := range textsOf(lesson) {
			english, russian := text.In(English), text.In(Russian)
			switch {
			case (text.En == "") != (text.Ru == ""):
				t.Errorf("%s: one language is missing from %+v", lesson.Name, text)
			case !slices.Equal(namesIn(english), namesIn(russian)):
				t.Errorf("%s: the languages name different things in %+v", lesson.Name, text)
			case len(sentenceEnd.FindAllString(english, -1)) != len(sentenceEnd.FindAllString(russian, -1)):
				// A sentence that has strayed from another text, or has been left out, shows in the count.
				t.Errorf("%s: translate sentence by sentence in %+v", lesson.Name, text)
			}
		}
	}
}
