// Package connfile reads the connection files that people already hold: Java's properties, kcat's and Spring's.
package connfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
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
	r := reader{path: path, getenv: getenv, written: map[string]string{}}
	pairs, err := r.active(documents)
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
	if len(r.Entries) == 0 {
		return File{}, fmt.Errorf("%s holds no Kafka setting: expected names such as bootstrap.servers or spring.kafka.bootstrap-servers", path)
	}
	return r.File, nil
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
	// expansions counts the placeholders filled, to bound what they can multiply.
	expansions int
	// Spring's consumer settings beat its common ones, and its producer settings beat both.
	common, consumer, producer []settings.Entry
}

// A line of a secret that has lost its backslash reads as a key, so only what looks like a name is repeated.
var nameLike = regexp.MustCompile(`^[a-z][a-z0-9-]*(\.[a-z][a-zA-Z0-9_-]*)+$`)

func (r *reader) skip(key string) {
	if !nameLike.MatchString(key) {
		key = "(a line that is not a setting)"
	}
	r.Unused = append(r.Unused, key)
}

func (r *reader) take(p pair) {
	entry, into := settings.Entry{Name: p.key, Value: p.value, Origin: cmp.Or(p.origin, p.file+": "+p.key), File: r.path}, &r.common
	name, client, isSpring := springName(p.key)
	if isSpring || !p.literal {
		entry.Value, entry.Err = r.expand(p.value, 0)
	} else {
		entry.Value, entry.Err = r.provide(p.value)
	}
	if isSpring {
		entry.Name, entry.Value = name, springValue(name, entry.Value)
		into = map[string]*[]settings.Entry{"": &r.common, "consumer": &r.consumer, "producer": &r.producer}[client]
	}
	if !settings.Applies(entry.Name) || into == nil {
		r.skip(p.key)
		return
	}
	setting, _ := settings.Find(entry.Name)
	switch _, unusable := (settings.Settings{}).Apply(entry); {
	case strings.ContainsRune(entry.Value, utf8.RuneError):
		entry.Err = errors.New("the value is not UTF-8: save the file as UTF-8")
	case unusable != nil && (setting.Name == settings.Partitioner || setting.Name == settings.Strategy):
		r.Warnings = append(r.Warnings, fmt.Sprintf("%s: batchscope cannot run %s, and uses %s", entry.Origin, entry.Value, setting.Default))
		return
	case setting.Name == settings.TransactionalID:
		r.Warnings = append(r.Warnings, entry.Origin+": a send will fence any other producer that has this id")
	}
	*into = append(*into, entry)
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
			err = fmt.Errorf("the variable %s is not set", found[2])
		}
		return r.getenv(found[2])
	}), err
}

func (r *reader) finish() {
	for i, ours := range r.producer {
		for _, theirs := range r.consumer {
			secures := slices.ContainsFunc(settings.ConnectionCatalog, func(s settings.Setting) bool { return s.Name == ours.Name })
			if secures && theirs.Name == ours.Name && theirs.Value != ours.Value {
				r.producer[i].Err = fmt.Errorf("the consumer's differs, and batchscope has one connection: choose with -X %s=…", ours.Name)
			}
		}
	}
	if r.isKcats() {
		r.KeyWarning = r.path + " names no partitioner, so keys are placed by murmur2, as Java does. kcat would use CRC-32: " +
			"set partitioner=consistent_random to match it, or partitioner=murmur2_random to keep this"
	}
	r.Entries = slices.Concat(r.librdkafkaDefaults(), r.common, r.consumer, r.producer)
}

func (r *reader) isKcats() bool { return strings.EqualFold(filepath.Ext(r.path), ".conf") }

// librdkafkaDefaults gives the settings that make librdkafka's, which Java's rules would refuse, mean what they do there.
func (r *reader) librdkafkaDefaults() (implied []settings.Entry) {
	const javaRequestTimeout, javaMostInFlight = 30_000, 5
	for i, entry := range r.common {
		number, err := strconv.Atoi(strings.TrimSpace(entry.Value))
		switch setting, _ := settings.Find(entry.Name); {
		case err != nil || !r.isKcats() && entry.Name == setting.Name:
		case setting.Name == settings.DeliveryTimeout && number == 0:
			r.common[i].Value = strconv.Itoa(math.MaxInt32)
		case setting.Name == settings.DeliveryTimeout && number < 2*javaRequestTimeout:
			implied = append(implied, settings.Entry{Name: settings.RequestTimeout, Value: strconv.Itoa(max(100, number/2)), Origin: entry.Origin})
		case setting.Name == settings.InFlight && number > javaMostInFlight:
			r.common[i].Value = strconv.Itoa(min(number, settings.MostInFlight))
			implied = append(implied, settings.Entry{Name: settings.Idempotence, Value: "false", Origin: entry.Origin})
		}
	}
	return implied
}
