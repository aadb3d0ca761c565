package settings

import (
	"slices"
	"strings"
)

// Typed lists the settings that were last set or cleared by hand, and not by a file or a variable.
func (s Settings) Typed() []Setting {
	return slices.DeleteFunc(slices.Clone(catalog), func(setting Setting) bool {
		entry, given := s.origins[setting.Name]
		return !given || entry.Origin != "" || entry.File != ""
	})
}

// FromEnvironment names the settings that environment variables gave.
func (s Settings) FromEnvironment() (names []string) {
	for _, setting := range catalog {
		if strings.HasPrefix(s.origins[setting.Name].Origin, "$") {
			names = append(names, setting.Name)
		}
	}
	return names
}

// FromFile reports whether a connection file or a profile gave the setting.
func (s Settings) FromFile(name string) bool { return s.origins[name].File != "" }

// Public gives a setting as it was chosen, unless it is secret. A service's URL is public if it has no place for a login.
func (s Settings) Public(setting Setting) (value string, public bool) {
	value = s.chosen[setting.Name]
	bareURL := (setting.Name == RegistryURL || setting.Name == ConnectURL) && !strings.ContainsAny(value, "@?#")
	if setting.Secret && !bareURL || setting.Name == OAuthExtensions {
		return "", false
	}
	return value, true
}

// ForCommand divides the typed settings into the NAME=VALUE pairs that a command line can repeat, and the names of
// those that are secret. It leaves out the bootstrap address and the needless settings.
func (s Settings) ForCommand(needless []Setting) (pairs, secrets []string) {
	for _, setting := range s.Typed() {
		same := func(other Setting) bool { return other.Name == setting.Name }
		switch value, public := s.Public(setting); {
		case setting.Name == Bootstrap || slices.ContainsFunc(needless, same):
		case public:
			pairs = append(pairs, setting.Name+"="+value)
		default:
			secrets = append(secrets, setting.Name)
		}
	}
	return pairs, secrets
}
