package schema

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/jsonc"
	"github.com/twmb/avro"

	"batchscope/kafka/config/connfile"
	"batchscope/kafka/format/serde"
)

// compileAvro is as lenient as a registry is with what it has stored. If the schema is refused, it is tried without all that no layout depends on.
func compileAvro(sources []source) (avroCodec, error) {
	c, err := parseAvro(sources, nil)
	if err == nil {
		return c, nil
	}
	// The last try is for a schema that spells out the types that it also refers to.
	for _, some := range [][]source{sources, sources[len(sources)-1:]} {
		if bare, again := parseAvro(some, []string{"default", "aliases", "order", "doc"}); again == nil {
			return bare, nil
		}
	}
	return c, err
}

func parseAvro(sources []source, dropped []string) (c avroCodec, err error) {
	var cache avro.SchemaCache
	named := map[string]*avroType{}
	for _, one := range sources {
		text := one.text
		// The library's own message for broken JSON says where.
		if tree, err := parseAvroJSON(text); err == nil {
			walkAvro(tree, "", func(node map[string]dynamic, _ string) {
				if node["namespace"] == nil {
					delete(node, "namespace")
				}
				mendDecimal(node)
				for _, name := range dropped {
					delete(node, name)
				}
			}, func(string, string) {})
			mended, _ := json.Marshal(tree)
			text = string(mended)
		}
		if c.binary, err = cache.Parse(text, avro.WithLaxNames(nil)); err != nil {
			return c, err
		}
		c.root = resolve(c.binary.Root(), "", named)
	}
	return c, nil
}

// parseAvroJSON allows comments and NaN, as Java's parser does.
func parseAvroJSON(text string) (dynamic, error) {
	standard, _ := serde.Standard(jsonc.ToJSON([]byte(text)))
	return parseJSON(standard)
}

// walkAvro visits the types and fields that are objects, with the full name of a named type, and the types that are given by a name.
func walkAvro(tree dynamic, namespace string, object func(node map[string]dynamic, defines string), name func(name, namespace string)) {
	switch node := tree.(type) {
	case string:
		name(node, namespace)
	case []dynamic:
		for _, item := range node {
			walkAvro(item, namespace, object, name)
		}
	case map[string]dynamic:
		defines := ""
		if kind, _ := node["type"].(string); slices.Contains([]string{"record", "error", "enum", "fixed"}, kind) {
			if own, given := node["namespace"].(string); given {
				namespace = own
			}
			defines, _ = node["name"].(string)
			defines = fullName(defines, namespace)
			namespace = defines[:max(0, strings.LastIndex(defines, "."))]
		}
		object(node, defines)
		for _, inner := range []string{"type", "fields", "items", "values"} {
			walkAvro(node[inner], namespace, object, name)
		}
	}
}

func fullName(name, namespace string) string {
	if strings.Contains(name, ".") || namespace == "" {
		return name
	}
	return namespace + "." + name
}

// mendDecimal keeps the scale of a decimal whose precision is missing or too small, as Kafka Connect reads it.
func mendDecimal(node map[string]dynamic) {
	if node["logicalType"] != "decimal" {
		return
	}
	number := func(name string) int {
		n, _ := strconv.Atoi(fmt.Sprint(node[name]))
		return n
	}
	const connectsPrecision = 64
	scale, room := number("scale"), mostDigits
	if node["type"] == "fixed" {
		room = int(math.Log10(2) * float64(8*number("size")-1))
	}
	node["scale"], node["precision"] = scale, min(room, max(scale, cmp.Or(max(0, number("precision")), connectsPrecision)))
	if scale < 0 || scale > room || room < 1 {
		delete(node, "logicalType")
	}
}

const mostSiblings = 1000

// withSiblings puts before a local schema the .avsc files of its folder that define the types it uses.
func withSiblings(main source) (sources []source) {
	type file struct {
		source
		defines, uses []string
	}
	read := func(s source) *file {
		f := &file{source: s}
		tree, _ := parseAvroJSON(s.text)
		walkAvro(tree, "", func(_ map[string]dynamic, name string) { f.defines = append(f.defines, name) },
			func(name, namespace string) { f.uses = append(f.uses, fullName(name, namespace), name) })
		return f
	}
	definedBy := map[string]*file{}
	entries, _ := os.ReadDir(filepath.Dir(main.name))
	entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool { return !strings.EqualFold(filepath.Ext(entry.Name()), ".avsc") })
	for _, entry := range entries[:min(len(entries), mostSiblings)] {
		// One that cannot be read matters only if it is needed, and then its type is named as unknown.
		path := filepath.Join(filepath.Dir(main.name), entry.Name())
		text, _ := connfile.ReadText(path)
		sibling := read(source{path, text})
		for _, name := range sibling.defines {
			definedBy[name] = cmp.Or(definedBy[name], sibling)
		}
	}
	defined := map[string]bool{"": true}
	var add func(*file)
	add = func(f *file) {
		for _, name := range f.defines {
			defined[name] = true
		}
		for _, name := range f.uses {
			if !defined[name] && definedBy[name] != nil {
				add(definedBy[name])
			}
		}
		sources = append(sources, f.source)
	}
	add(read(main))
	return sources
}
