package text

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestEachPhraseIsInTheCodeAndKeepsItsVerbs(t *testing.T) {
	var source strings.Builder
	err := filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		code, err := os.ReadFile(path)
		source.Write(code)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	verbs := regexp.MustCompile(`%[\d.]*[a-z]`)
	for english, translated := range russian().Phrases {
		if !strings.Contains(source.String(), strconv.Quote(english)) {
			t.Errorf("no code has %q", english)
		}
		if !slices.Equal(verbs.FindAllString(english, -1), verbs.FindAllString(translated, -1)) {
			t.Errorf("%q and %q take different arguments", english, translated)
		}
	}
}

func TestRussianNounsAgreeWithTheirNumbers(t *testing.T) {
	for n, want := range map[int64]string{0: "записей", 1: "запись", 3: "записи", 11: "записей", 14: "записей", 21: "запись", 112: "записей", 122: "записи"} {
		if got, _ := russianNoun(n, "record"); got != want {
			t.Errorf("%d %s, want %s", n, got, want)
		}
	}
}
