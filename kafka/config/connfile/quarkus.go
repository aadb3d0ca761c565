package connfile

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"batchscope/kafka/config/settings"
)

var quarkusProfile = regexp.MustCompile(`^%([\w,-]+)\.(.+)$`)

// profiledPairs applies the rules that Quarkus and Micronaut share: each profile's own file beats the main one,
// and a later profile an earlier one. Within a file, Quarkus lets %profile.key beat key.
func (r *reader) profiledPairs() (pairs []pair, err error) {
	documents, err := r.readFormats(stemOf(r.path))
	if err != nil {
		return nil, err
	}
	r.remember(slices.Concat(documents...))
	profiles, named, err := r.namedProfiles(index(slices.Concat(documents...)))
	if err = cmp.Or(err, r.checkProfiles(profiles)); err != nil {
		return nil, err
	}
	pairs = underProfiles(documents, profiles)
	for _, profile := range profiles {
		if !named && !r.isMain() {
			break
		}
		if documents, err = r.readFormats(stemOf(r.path) + "-" + profile); err != nil {
			return nil, err
		}
		pairs = append(pairs, underProfiles(documents, profiles)...)
	}
	_, variable := r.variable("quarkus.config.locations")
	switch {
	case r.framework == quarkus && cmp.Or(variable, index(pairs)["quarkus.config.locations"]) != "":
		r.unread = "the source in quarkus.config.locations"
	case r.framework == micronaut && r.getenv("MICRONAUT_CONFIG_FILES") != "":
		r.unread = "the source in MICRONAUT_CONFIG_FILES"
	}
	return pairs, nil
}

// namedProfiles lists the active profiles. named is false if the list is only Quarkus's default.
func (r *reader) namedProfiles(values byKey) (profiles []string, named bool, err error) {
	if r.framework == micronaut {
		return splitList(r.getenv("MICRONAUT_ENVIRONMENTS")), true, nil
	}
	parents, parentErr := r.list(values, "quarkus.config.profile.parent")
	profiles, err = r.list(values, "quarkus.profile")
	if len(profiles) == 0 {
		return append(parents, "prod"), false, cmp.Or(err, parentErr)
	}
	return append(parents, profiles...), true, cmp.Or(err, parentErr)
}

// underProfiles joins the files that differ only in format. Which of them wins depends on the application's
// dependencies, so a key that two of them set has a rival.
func underProfiles(documents [][]pair, profiles []string) (pairs []pair) {
	earlier := map[string]pair{}
	for _, document := range documents {
		for _, p := range withProfileKeys(document, profiles) {
			if rival, found := earlier[identityOf(p.key)]; found && rival.file != p.file {
				p.rival = &rival
			}
			earlier[identityOf(p.key)] = p
			pairs = append(pairs, p)
		}
	}
	return pairs
}

func withProfileKeys(document []pair, profiles []string) []pair {
	rank := func(p pair) (rank int) {
		if found := quarkusProfile.FindStringSubmatch(p.key); found != nil {
			for _, profile := range splitList(found[1]) {
				rank = max(rank, slices.Index(profiles, profile)+1)
			}
		}
		return rank
	}
	ranked := make([][]pair, len(profiles)+1)
	for _, p := range document {
		at := rank(p)
		if at > 0 {
			p = p.renamed(quarkusProfile.ReplaceAllString(p.key, "$2"))
		}
		ranked[at] = append(ranked[at], p)
	}
	return lastOfEach(slices.Concat(ranked...))
}

// runtimeBrokers finds the brokers in the project's .env or config/application.properties. Quarkus puts those
// files first, but only if the application is started in the folder that holds them.
func (r *reader) runtimeBrokers() entry {
	folder, err := filepath.Abs(filepath.Dir(r.path))
	if r.framework != quarkus || !r.isMain() || err != nil {
		return entry{}
	}
	project := strings.TrimSuffix(folder, filepath.FromSlash("/src/main/resources"))
	for _, name := range []string{".env", "config/application.properties"} {
		// A file that is missing or holds no Kafka setting has no entries.
		file, _ := Read(filepath.Join(project, name), r.getenv)
		if brokers := settings.BrokersIn(file.Entries); brokers.Name != "" {
			return entry{Entry: brokers, setting: settings.Bootstrap}
		}
	}
	return entry{}
}
