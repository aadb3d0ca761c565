package connfile

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/joho/godotenv"

	"batchscope/kafka/settings"
)

func isDotenv(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	return strings.HasPrefix(name, ".env") || filepath.Ext(name) == ".env"
}

// hidden stands for a character that a parser must not act on. It is for private use, so no text has it.
const hidden = "\ue000"

var (
	// The library reads such a comment as the value.
	onlyComment  = regexp.MustCompile(`(?m)^([ \t]*(?:export[ \t]+)?\w+[ \t]*=)[ \t]+#.*$`)
	shellDefault = regexp.MustCompile(`\$\{(\w+):?-`)
)

func parseDotenv(text string) ([][]pair, error) {
	// The library would take $A in a password for a variable, and drop it.
	text = onlyComment.ReplaceAllString(strings.NewReplacer("$", hidden, "\r\n", "\n", "\r", "\n").Replace(text), "$1")
	variables, err := godotenv.Unmarshal(text + "\n")
	if err != nil {
		return nil, errors.New("a line is not NAME=value, or a quote is not closed")
	}
	var pairs []pair
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		value := strings.NewReplacer(`\`+hidden, "$", hidden, "$").Replace(variables[name])
		pairs = append(pairs, pair{key: name, value: shellDefault.ReplaceAllString(value, "$${$1:")})
	}
	return [][]pair{pairs}, nil
}

// fromVariables gives the keys that the variables of a .env file stand for.
func (r *reader) fromVariables(variables []pair) (pairs []pair) {
	r.remember(variables)
	spring := map[string]string{}
	for _, key := range springKeys() {
		spring[relaxed(strings.ReplaceAll(key, ".", ""))] = key
	}
	for _, p := range variables {
		p.origin = p.file + ": " + p.key
		rest, prefixed := strings.CutPrefix(strings.ToLower(strings.ReplaceAll(p.key, "_", ".")), "kafka.")
		switch name := cmp.Or(looseNames[rest], rest); {
		case p.value == "":
			continue
		case spring[relaxed(p.key)] != "":
			p.key = spring[relaxed(p.key)]
		case prefixed && settings.Applies(name):
			p.key = name
		// Without the prefix, only names that no other system has.
		case slices.Contains([]string{settings.Bootstrap, settings.SecurityProtocol, settings.RegistryURL}, rest), strings.HasPrefix(rest, "sasl."):
			pairs = slices.Insert(pairs, 0, pair{key: rest, value: p.value, file: p.file, origin: p.origin})
			continue
		}
		pairs = append(pairs, p)
	}
	return pairs
}
