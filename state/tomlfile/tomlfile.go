// Package tomlfile reads the TOML files that people write, and knows the line of everything in them.
package tomlfile

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// Entry is one value, or one list of them.
type Entry struct {
	// Key is the whole path to it. An item of a list of tables has its number there, from 0.
	Key    []string
	Values []string
	Line   int
}

// File is a valid TOML file.
type File struct {
	Name    string
	Entries []Entry
	text    []byte
	lines   map[string]int
	// breaks has the offset of each line's end. The parser's own count starts from the top each time.
	breaks []int
}

// Parse checks the syntax. name is what errors call the file.
func Parse(name, text string) (*File, error) {
	f := &File{Name: name, text: []byte(text), lines: map[string]int{}}
	if at := strings.IndexRune(text, utf8.RuneError); at >= 0 {
		return nil, fmt.Errorf("%s:%d: this is not UTF-8: save the file as UTF-8", name, 1+strings.Count(text[:at], "\n"))
	}
	if err := toml.Unmarshal(f.text, &map[string]any{}); err != nil {
		return nil, f.explain(err)
	}
	for at, b := range f.text {
		if b == '\n' {
			f.breaks = append(f.breaks, at)
		}
	}
	var parser unstable.Parser
	var table []string
	items := map[string]int{}
	for parser.Reset(f.text); parser.NextExpression(); {
		node := parser.Expression()
		if node.Kind == unstable.KeyValue {
			f.walk(table, node)
			continue
		}
		parts, line := f.keyOf(node)
		table = nil
		for i, part := range parts {
			table = append(table, part)
			path := strings.Join(table, ".")
			if node.Kind == unstable.ArrayTable && i == len(parts)-1 {
				items[path]++
			}
			if items[path] > 0 {
				table = append(table, strconv.Itoa(items[path]-1))
			}
		}
		f.lines[strings.Join(table, ".")] = line
	}
	return f, nil
}

func (f *File) lineOf(node *unstable.Node) int {
	before, _ := slices.BinarySearch(f.breaks, int(node.Raw.Offset))
	return before + 1
}

func (f *File) keyOf(node *unstable.Node) (parts []string, line int) {
	for key := node.Key(); key.Next(); {
		parts, line = append(parts, string(key.Node().Data)), f.lineOf(key.Node())
	}
	return parts, line
}

func (f *File) walk(table []string, pair *unstable.Node) {
	parts, line := f.keyOf(pair)
	f.add(Entry{Key: slices.Concat(table, parts), Line: line}, pair.Value())
}

func (f *File) add(entry Entry, value *unstable.Node) {
	f.lines[strings.Join(entry.Key, ".")] = entry.Line
	switch children := value.Children(); value.Kind {
	case unstable.InlineTable:
		for children.Next() {
			f.walk(entry.Key, children.Node())
		}
		return
	case unstable.Array:
		for i := 0; children.Next(); i++ {
			if child := children.Node(); child.Kind == unstable.InlineTable {
				f.add(Entry{Key: append(slices.Clone(entry.Key), strconv.Itoa(i)), Line: entry.Line}, child)
			} else {
				entry.Values = append(entry.Values, string(child.Data))
				if child.Kind == unstable.String {
					f.lines[fmt.Sprint(strings.Join(entry.Key, "."), ".", i)] = f.lineOf(child)
				}
			}
		}
	case unstable.Integer:
		entry.Values = []string{strings.ReplaceAll(string(value.Data), "_", "")}
	default:
		entry.Values = []string{string(value.Data)}
	}
	f.Entries = append(f.Entries, entry)
}

// Decode fills a struct, and refuses a key that it has no field for.
func Decode[T any](f *File) (into T, err error) {
	err = toml.NewDecoder(bytes.NewReader(f.text)).DisallowUnknownFields().Decode(&into)
	return into, f.explain(err)
}

var goWords = regexp.MustCompile(`cannot decode TOML (\w+) into .*`)

func (f *File) explain(err error) error {
	if strict, is := errors.AsType[*toml.StrictMissingError](err); is {
		line, _ := strict.Errors[0].Position()
		return fmt.Errorf("%s:%d: unknown key %s", f.Name, line, strings.Join(strict.Errors[0].Key(), "."))
	}
	if syntax, is := errors.AsType[*toml.DecodeError](err); is {
		line, _ := syntax.Position()
		return fmt.Errorf("%s:%d: %s", f.Name, line, goWords.ReplaceAllString(strings.TrimPrefix(syntax.Error(), "toml: "), "this cannot be of type $1"))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.Name, err)
	}
	return nil
}

// Place is the file and the line of a dotted key, or of the nearest table around it.
func (f *File) Place(key string) string {
	for f.lines[key] == 0 && strings.Contains(key, ".") {
		key = key[:strings.LastIndex(key, ".")]
	}
	return fmt.Sprintf("%s:%d", f.Name, max(1, f.lines[key]))
}
