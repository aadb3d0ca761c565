package connfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const mostProfiles = 100

var indexed = regexp.MustCompile(`^(.+)\[(\d+)\]$`)

// joinLists turns key[0], key[1] into one key with commas.
func joinLists(document []pair) (pairs []pair) {
	var items []string
	for _, p := range document {
		found := indexed.FindStringSubmatch(p.key)
		if found != nil {
			p.key = found[1]
		}
		if last := len(pairs) - 1; found != nil && found[2] != "0" && last >= 0 && pairs[last].key == p.key {
			items = append(items, p.value)
			continue
		}
		closeList(pairs, items)
		pairs, items = append(pairs, p), []string{p.value}
	}
	closeList(pairs, items)
	return pairs
}

func closeList(pairs []pair, items []string) {
	if len(items) > 1 {
		pairs[len(pairs)-1].value = strings.Join(items, ",")
	}
}

// byKey has the last value of each key, in its relaxed form.
type byKey map[string]string

func index(pairs []pair) byKey {
	values := byKey{}
	for _, p := range pairs {
		values[relaxed(p.key)] = p.value
	}
	return values
}

func (values byKey) onProfile() string {
	return cmp.Or(values["spring.config.activate.onprofile"], values["spring.profiles"])
}

// list reads a key whose value is a list with commas. The environment comes before the file.
func (r *reader) list(values byKey, key string) (items []string, err error) {
	_, value := r.variable(key)
	if value == "" {
		value, err = r.expand(values[relaxed(key)], 0)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %s: %w", r.path, key, err)
	}
	return splitList(value), nil
}

func splitList(value string) (items []string) {
	for item := range strings.SplitSeq(value, ",") {
		item = strings.TrimSpace(item)
		if item != "" {
			items = append(items, item)
		}
	}
	return items
}

// activeProfiles lists them with the one that wins last. A group's members follow it.
func (r *reader) activeProfiles(shared byKey) (profiles []string, err error) {
	named, activeErr := r.list(shared, "spring.profiles.active")
	included, includeErr := r.list(shared, "spring.profiles.include")
	fallback, defaultErr := r.list(shared, "spring.profiles.default")
	pending := slices.Concat(included, named)
	if len(pending) == 0 {
		pending = splitList(cmp.Or(strings.Join(fallback, ","), "default"))
	}
	for err = cmp.Or(activeErr, includeErr, defaultErr); err == nil && len(pending) > 0; {
		profile := pending[0]
		pending = pending[1:]
		if slices.Contains(profiles, profile) {
			continue
		}
		if len(profiles) == mostProfiles {
			return nil, fmt.Errorf("%s: more than the limit of %d profiles are active", r.path, mostProfiles)
		}
		var members []string
		members, err = r.list(shared, "spring.profiles.group."+profile)
		profiles, pending = append(profiles, profile), slices.Concat(members, pending)
	}
	return profiles, err
}

// active joins what Spring would apply, with what wins last: the file's parts, the profiles' own files beside it, and variables.
func (r *reader) active(documents [][]pair) ([]pair, error) {
	var shared []pair
	for i, document := range documents {
		documents[i] = joinLists(document)
		if index(documents[i]).onProfile() == "" {
			shared = append(shared, documents[i]...)
		}
	}
	r.remember(shared)
	isSpring := func(p pair) bool { return strings.HasPrefix(p.key, "spring.") }
	if !slices.ContainsFunc(slices.Concat(documents...), isSpring) && !strings.HasPrefix(filepath.Base(r.path), "application.") {
		return shared, nil
	}
	values := index(shared)
	profiles, err := r.activeProfiles(values)
	if err != nil {
		return nil, err
	}
	siblings, err := r.profileFiles(profiles)
	if err != nil {
		return nil, err
	}
	var pairs []pair
	for _, document := range slices.Concat(documents, siblings) {
		applies, err := r.applies(document, profiles, values)
		if err != nil {
			return nil, err
		}
		if applies {
			pairs = append(pairs, document...)
		}
	}
	if imported := index(pairs)["spring.config.import"]; imported != "" {
		r.Warnings = append(r.Warnings, r.path+": what spring.config.import names is not read")
	}
	return append(pairs, r.overrides()...), nil
}

// profileFiles reads application-prod.yml and its like. As in Spring, a properties file beats a YAML one.
func (r *reader) profileFiles(profiles []string) (documents [][]pair, err error) {
	stem := strings.TrimSuffix(r.path, filepath.Ext(r.path))
	for _, profile := range profiles {
		if strings.ContainsAny(profile, `/\`) {
			return nil, fmt.Errorf("%s: a profile's name cannot hold a slash", r.path)
		}
		for _, extension := range []string{".yaml", ".yml", ".properties"} {
			own, err := readDocuments(stem + "-" + profile + extension)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
			for _, document := range own {
				documents = append(documents, joinLists(document))
			}
		}
	}
	return documents, nil
}

func (r *reader) applies(document []pair, profiles []string, shared byKey) (bool, error) {
	values := index(document)
	if platform := values["spring.config.activate.oncloudplatform"]; platform != "" && !strings.EqualFold(platform, r.cloudPlatform(shared)) {
		r.Warnings = append(r.Warnings, fmt.Sprintf("%s: the part for the platform %s is left out; SPRING_MAIN_CLOUD_PLATFORM chooses it", document[0].file, platform))
		return false, nil
	}
	if values.onProfile() == "" {
		return true, nil
	}
	only, err := r.expand(values.onProfile(), 0)
	matched := false
	for _, expression := range splitList(only) {
		holds, wrong := matchProfiles(expression, profiles)
		matched, err = matched || holds, cmp.Or(err, wrong)
	}
	if err != nil {
		return false, fmt.Errorf("%s: on-profile %.80q: %w", document[0].file, values.onProfile(), err)
	}
	if !matched {
		r.Warnings = append(r.Warnings, fmt.Sprintf("%s: the part for profile %s is left out; SPRING_PROFILES_ACTIVE chooses it", document[0].file, only))
	}
	return matched, nil
}

func (r *reader) cloudPlatform(shared byKey) string {
	_, named := r.variable("spring.main.cloud-platform")
	if r.getenv("KUBERNETES_SERVICE_HOST") != "" && r.getenv("KUBERNETES_SERVICE_PORT") != "" {
		return cmp.Or(named, shared["spring.main.cloudplatform"], "kubernetes")
	}
	return cmp.Or(named, shared["spring.main.cloudplatform"], "none")
}
