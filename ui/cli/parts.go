package cli

import (
	"errors"
	"slices"

	"batchscope/kafka/config/connfile"
	"batchscope/kafka/config/settings"
)

// uses reports whether the command makes use of that part of the settings. The UI can use all.
func (s *shared) uses(part settings.Part) bool {
	name := s.command.Name()
	if !s.command.HasParent() || name == "lesson" || part == settings.ConnectionPart {
		return true
	}
	return slices.Contains(map[settings.Part][]string{
		settings.ServicesPart: {"produce", "consume", "check", "proxy"},
		settings.ProducerPart: {"produce", "compare", "code"},
		settings.ReadingPart:  {"consume"},
	}[part], name)
}

// apply passes over a file's settings that the command does not use, if they would stop it. One that no client accepts still does.
func (s *shared) apply(entries []settings.Entry) (settings.Settings, error) {
	if all, err := (settings.Settings{}).Apply(entries...); err == nil {
		return all, nil
	}
	return settings.Settings{}.Apply(slices.DeleteFunc(entries, func(entry settings.Entry) bool {
		part := settings.PartOf(entry.Name)
		setting, _ := settings.Find(entry.Name)
		_, conflicts := errors.AsType[connfile.ConflictError](entry.Err)
		valid := conflicts || entry.Err == nil && setting.Check(entry.Value) == nil
		return entry.File != "" && !s.uses(part) && (part == settings.ServicesPart || valid)
	})...)
}

// warningsOf adds the caveats of the settings that the command uses, unless the user has set them some other way. check gives all.
func (s *shared) warningsOf(c connection) []string {
	warnings := slices.Clone(c.warnings)
	for _, caveat := range c.caveats {
		replaced := slices.ContainsFunc(c.Settings.Typed(), func(typed settings.Setting) bool {
			return typed.Name == caveat.Setting
		})
		if !replaced && (s.uses(settings.PartOf(caveat.Setting)) || s.command.Name() == "check") {
			warnings = append(warnings, caveat.Text)
		}
	}
	return warnings
}
