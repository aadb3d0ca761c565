// Package connfile reads the connection files that people already hold: Java's properties, kcat's, those of Java's frameworks, and .env.
package connfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"batchscope/kafka/settings"
)

// Largest is the limit on a file of settings.
const Largest = 1 << 20

// File is what a connection file says.
type File struct {
	Entries []settings.Entry
	// Unused names the keys that do not apply. Warnings are what the user must be told even so.
	Unused, Warnings []string
	Caveats          []Caveat
	// KeyWarning, if not "", is for a send with a key while no partitioner has been chosen.
	KeyWarning string
}

// pair is a key and its value as they are written.
type pair struct {
	key, value string
	// literal is false where ${…} is Spring's to fill.
	literal bool
	// file is where it is written. origin is set instead for a variable.
	file, origin string
}

// ReadText reads a small text file, which may begin with a byte-order mark.
func ReadText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer io.Closer(file).Close()
	data, err := io.ReadAll(io.LimitReader(file, Largest+1))
	if err != nil {
		return "", err
	}
	if len(data) > Largest {
		return "", fmt.Errorf("%s is larger than the limit of %d MiB", path, Largest>>20)
	}
	text, _, err := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), string(data))
	if strings.Contains(text, "\x00") {
		return "", fmt.Errorf("%s is not text: if it is UTF-16, save it as UTF-8", path)
	}
	return text, err
}

// Read reads a file in the syntax that its extension names.
func Read(path string, getenv func(string) string) (File, error) {
	documents, err := readDocuments(path)
	if err != nil {
		return File{}, err
	}
	r := reader{path: path, getenv: getenv, written: map[string]string{}, used: map[string]bool{}}
	pairs, err := r.inForce(documents)
	if err != nil {
		return File{}, err
	}
	r.remember(pairs)
	// An overridden value is never used, so a placeholder in it need not be set.
	last := map[string]int{}
	for i, p := range pairs {
		last[relaxed(p.key)] = i
	}
	for i, p := range pairs {
		if last[relaxed(p.key)] == i {
			r.take(p)
		}
	}
	r.finish()
	if len(r.Entries)+len(r.Caveats) == 0 {
		err = fmt.Errorf("%s holds no Kafka setting: expected names such as bootstrap.servers, spring.kafka.bootstrap-servers or KAFKA_BOOTSTRAP_SERVERS", path)
		return File{}, errors.New(strings.Join(append([]string{err.Error()}, r.Warnings...), ". "))
	}
	return r.File, nil
}

// inForce lists the keys that the file's own framework would use, with those that win last.
func (r *reader) inForce(documents [][]pair) (pairs []pair, err error) {
	if isDotenv(r.path) {
		return r.fromVariables(documents[0]), nil
	}
	if pairs, err = r.active(documents); err == nil {
		pairs, err = r.chosenBinder(pairs)
	}
	r.prefixed = r.usesPrefixed(pairs)
	if err == nil && r.prefixed {
		return r.withPrefixedRules(slices.DeleteFunc(pairs, func(p pair) bool { return p.file == "" }))
	}
	return pairs, err
}

// usesPrefixed reports whether the keys under kafka. are Kafka's. Beside Kafka's or Spring's own names they are the application's, unless only they name the brokers.
func (r *reader) usesPrefixed(pairs []pair) bool {
	var others, prefixed []string
	for _, p := range pairs {
		if name, _, _ := r.kafkaName(p.key); settings.Applies(name) && p.file != "" {
			setting, _ := settings.Find(name)
			others = append(others, setting.Name)
		} else if found := prefixedKey.FindStringSubmatch(quarkusProfile.ReplaceAllString(p.key, "$2")); found != nil {
			prefixed = append(prefixed, prefixedName(found[3]))
		}
	}
	return len(others) == 0 && len(prefixed) > 0 || !slices.Contains(others, settings.Bootstrap) && slices.Contains(prefixed, settings.Bootstrap)
}

func readDocuments(path string) ([][]pair, error) {
	text, err := ReadText(path)
	if err != nil {
		return nil, err
	}
	parse := parseProperties
	switch strings.ToLower(filepath.Ext(path)) {
	case ".conf":
		parse = parseKcat
	case ".yml", ".yaml":
		parse = parseYAML
	case ".toml":
		parse = parseTOML
	}
	if isDotenv(path) {
		parse = parseDotenv
	}
	documents, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for _, document := range documents {
		for i := range document {
			document[i].file = path
		}
	}
	return documents, nil
}

// remember keeps values for placeholders to refer to.
func (r *reader) remember(pairs []pair) {
	for _, p := range pairs {
		r.written[p.key] = p.value
	}
}

type reader struct {
	File
	path    string
	getenv  func(string) string
	written map[string]string
	// used has the keys that count under another name.
	used map[string]bool
	// expansions counts the placeholders filled, to bound what they can multiply.
	expansions int
	// prefixed means that the settings stand under kafka., as Quarkus and Micronaut have them.
	prefixed bool
	layers   [layers][]settings.Entry
}

// A line of a secret that has lost its backslash reads as a key, so only what looks like a name is repeated.
var nameLike = regexp.MustCompile(`^%?[a-z][a-z0-9,-]*(\.[a-z][a-zA-Z0-9_-]*)+$`)

func (r *reader) skip(key string) {
	if r.used[key] || strings.HasSuffix(relaxed(key), "binder.defaultbrokerport") {
		return
	}
	if !nameLike.MatchString(key) && !isDotenv(r.path) {
		key = "(a line that is not a setting)"
	}
	r.Unused = append(r.Unused, key)
}

func (r *reader) take(p pair) {
	entry := settings.Entry{Value: p.value, Origin: cmp.Or(p.origin, p.file+": "+p.key), File: r.path}
	name, into, isFrameworks := r.kafkaName(p.key)
	if !settings.Applies(name) || into == otherClient {
		r.skip(p.key)
		return
	}
	entry.Name = name
	if isFrameworks || !p.literal {
		entry.Value, entry.Err = r.expand(p.value, 0)
	} else {
		entry.Value, entry.Err = r.provide(p.value)
	}
	if isFrameworks {
		entry.Value = springValue(name, entry.Value)
	}
	if into == binder && name == settings.Bootstrap {
		entry.Value = r.withBinderPort(p.key, entry.Value)
	}
	if strings.ContainsRune(entry.Value, utf8.RuneError) {
		entry.Err = errors.New("the value is not UTF-8: save the file as UTF-8")
	}
	if r.adapt(&entry, isFrameworks) {
		r.layers[into] = append(r.layers[into], entry)
	}
}

var provided = regexp.MustCompile(`\$\{([^:}]+):([^}]*)\}`)

// provide fills in ${env:NAME} where the file has declared Kafka's provider of that name. All else is literal, as in Java.
func (r *reader) provide(value string) (filled string, err error) {
	return provided.ReplaceAllStringFunc(value, func(whole string) string {
		found := provided.FindStringSubmatch(whole)
		switch class := strings.TrimSpace(r.written["config.providers."+found[1]+".class"]); {
		case class == "":
			return whole
		case !strings.HasSuffix(class, ".EnvVarConfigProvider"):
			err = fmt.Errorf("the config provider %s is not supported; EnvVarConfigProvider is", class)
		case r.getenv(found[2]) == "":
			err = unfilledError{fmt.Errorf("the variable %s is not set", found[2])}
		}
		return r.getenv(found[2])
	}), err
}

func (r *reader) finish() {
	agree(r.layers[producer], r.layers[consumer], "the consumer's")
	agree(r.layers[channel], r.layers[channel], "another channel's")
	if r.isKcats() {
		r.KeyWarning = r.path + " names no partitioner, so keys are placed by murmur2, as Java does. kcat would use CRC-32: " +
			"set partitioner=consistent_random to match it, or partitioner=murmur2_random to keep this"
	}
	r.warnOfChannels()
	entries := slices.Concat(r.librdkafkaDefaults(), slices.Concat(r.layers[:]...))
	if r.prefixed || isDotenv(r.path) {
		entries = r.withProtocol(entries)
	}
	r.Entries = r.withoutIdleSecurity(entries)
}

func (r *reader) isKcats() bool { return strings.EqualFold(filepath.Ext(r.path), ".conf") }

// librdkafkaDefaults gives the settings that make librdkafka's, which Java's rules would refuse, mean what they do there.
func (r *reader) librdkafkaDefaults() (implied []settings.Entry) {
	const javaRequestTimeout, javaMostInFlight = 30_000, 5
	for _, entry := range r.layers[common] {
		number, err := strconv.Atoi(strings.TrimSpace(entry.Value))
		switch setting, _ := settings.Find(entry.Name); {
		case err != nil || !r.isKcats() && entry.Name == setting.Name:
		case setting.Name == settings.DeliveryTimeout && number < 2*javaRequestTimeout:
			implied = append(implied, settings.Entry{Name: settings.RequestTimeout, Value: strconv.Itoa(max(100, number/2)), Origin: entry.Origin})
		case setting.Name == settings.InFlight && number > javaMostInFlight:
			implied = append(implied, settings.Entry{Name: settings.Idempotence, Value: "false", Origin: entry.Origin})
		}
	}
	return implied
}
