package connfile

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"batchscope/kafka/settings"
)

// springNames gives Kafka's name for each of Spring's own, written without its hyphens. The last two are refused by name.
var springNames = map[string]string{
	"bootstrapservers": settings.Bootstrap, "clientid": settings.ClientID, "security.protocol": settings.SecurityProtocol,
	"ssl.truststorelocation": settings.TrustStore, "ssl.truststorepassword": settings.TrustStorePassword, "ssl.truststorecertificates": settings.TrustedPEM,
	"ssl.keystorelocation": settings.KeyStore, "ssl.keystorepassword": settings.KeyStorePassword, "ssl.keystorekey": settings.KeyPEM,
	"ssl.keystorecertificatechain": settings.ChainPEM, "ssl.keypassword": settings.KeyPassword,
	"acks": settings.Acks, "retries": settings.Retries, "enableidempotence": settings.Idempotence, "batchsize": settings.BatchSize,
	"buffermemory": settings.BufferMemory, "compressiontype": settings.Compression,
	"groupid": settings.GroupID, "isolationlevel": settings.Isolation, "autooffsetreset": settings.OffsetReset, "enableautocommit": settings.AutoCommit,
	"autocommitinterval": settings.CommitInterval, "heartbeatinterval": settings.Heartbeat, "maxpollrecords": settings.PollRecords, "maxpollinterval": settings.PollInterval,
	"ssl.bundle": "ssl.bundle", "jaas.loginmodule": "sasl.login.module",
}

var springKey = regexp.MustCompile(`^spring\.kafka\.(?:(producer|consumer|admin|streams)\.)?(?:properties[.\[]+([^\]]+)\]?|(.+))$`)

// springName reads a key under spring.kafka. name is "" for one that has no counterpart.
func springName(key string) (name, client string, isSpring bool) {
	found := springKey.FindStringSubmatch(key)
	if found == nil {
		return "", "", false
	}
	return cmp.Or(found[2], springNames[strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(found[3]))]), found[1], true
}

var withUnit = regexp.MustCompile(`^(\d{1,9})\s*(ms|s|m|h|B|KB|MB|GB)$`)

// springValue undoes what Spring allows beyond Kafka: units, resource prefixes, and hyphens in a choice.
func springValue(name, value string) string {
	units := map[string]int64{"ms": 1, "s": 1000, "m": 60_000, "h": 3_600_000, "B": 1, "KB": 1 << 10, "MB": 1 << 20, "GB": 1 << 30}
	value = strings.TrimSpace(value)
	switch found := withUnit.FindStringSubmatch(value); {
	case found != nil && (strings.HasSuffix(name, ".ms") || name == settings.BatchSize || name == settings.BufferMemory):
		number, _ := strconv.ParseInt(found[1], 10, 64)
		return strconv.FormatInt(number*units[found[2]], 10)
	case name == settings.Isolation:
		return strings.ReplaceAll(value, "-", "_")
	case strings.HasSuffix(name, ".location"):
		// The class path's root is the folder that holds application.yml.
		return strings.NewReplacer("file://", "", "file:", "", "classpath:/", "", "classpath:", "").Replace(value)
	}
	return value
}

var indexed = regexp.MustCompile(`^(.+)\[(\d+)\]$`)

// active joins the documents that apply: those for no profile, and those for one that is active.
func (r *reader) active(documents [][]pair) (pairs []pair) {
	split := func(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }
	lookUp := func(document []pair, keys ...string) string {
		if at := slices.IndexFunc(document, func(p pair) bool { return slices.Contains(keys, p.key) }); at >= 0 {
			return document[at].value
		}
		return ""
	}
	named, _ := r.expand(lookUp(slices.Concat(documents...), "spring.profiles.active"), 0)
	profiles := split(cmp.Or(r.getenv("SPRING_PROFILES_ACTIVE"), named, "default"))
	for _, document := range documents {
		only := lookUp(document, "spring.config.activate.on-profile", "spring.profiles")
		if only != "" && !slices.ContainsFunc(split(only), func(name string) bool {
			return slices.Contains(profiles, strings.TrimPrefix(name, "!")) != strings.HasPrefix(name, "!")
		}) {
			r.Warnings = append(r.Warnings, fmt.Sprintf("%s: the part for profile %s is left out; SPRING_PROFILES_ACTIVE chooses it", r.path, only))
			continue
		}
		for _, p := range document {
			found := indexed.FindStringSubmatch(p.key)
			if found != nil {
				p.key = found[1]
			}
			if last := len(pairs) - 1; found != nil && found[2] != "0" && last >= 0 && pairs[last].key == p.key {
				pairs[last].value += "," + p.value
			} else {
				pairs = append(pairs, p)
			}
		}
	}
	return pairs
}

// expand fills in ${NAME} and ${NAME:default}, from the environment or else from the file's other keys.
func (r *reader) expand(value string, depth int) (string, error) {
	const deepest = 16
	var filled strings.Builder
	for {
		before, rest, found := strings.Cut(value, "${")
		end := closingBrace(rest)
		if !found || end < 0 {
			return filled.String() + value, nil
		}
		if r.expansions++; depth > deepest || r.expansions > Largest/16 || filled.Len() > Largest {
			return "", errors.New("its placeholders refer to each other without end")
		}
		name, fallback, hasDefault := strings.Cut(rest[:end], ":")
		inner, isKey := r.written[name]
		part := cmp.Or(r.getenv(name), r.getenv(strings.ToUpper(strings.NewReplacer(".", "_", "-", "_").Replace(name))))
		if part == "" && !isKey && !hasDefault {
			return "", fmt.Errorf("the variable %s is not set, and has no default", name)
		}
		if part == "" {
			var err error
			if part, err = r.expand(map[bool]string{true: inner, false: fallback}[isKey], depth+1); err != nil {
				return "", err
			}
		}
		filled.WriteString(before + part)
		value = rest[end+1:]
	}
}

func closingBrace(text string) int {
	open := 1
	for at, r := range text {
		if open += map[rune]int{'{': 1, '}': -1}[r]; open == 0 {
			return at
		}
	}
	return -1
}
