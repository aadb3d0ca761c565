package keymap

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
)

// Rebinding gives an action other keys. Place says where the user wrote it.
type Rebinding struct {
	Action Action
	Keys   []string
	Place  string
}

// With returns the default map with some actions rebound. Two actions may share a key only if they do so by default.
func With(changes ...Rebinding) (Map, error) {
	m, defaults := Default(), Default()
	for _, change := range changes {
		entry, known := m.entries[change.Action]
		if !known {
			return defaults, fmt.Errorf("%s: there is no action %q: docs/keys.md lists them", change.Place, change.Action)
		}
		names := strings.Fields(strings.Join(change.Keys, " "))
		if at := slices.IndexFunc(names, func(name string) bool { return !isKey(name) }); at >= 0 {
			return defaults, fmt.Errorf("%s: a terminal has no key %q: write one such as x, X, ctrl+x, alt+x, f5 or space", change.Place, names[at])
		} else if len(names) == 0 {
			return defaults, fmt.Errorf("%s: %s needs a key", change.Place, change.Action)
		}
		entry.binding = bind(change.Action, strings.Join(names, " "), "", "").binding
		entry.yields = false
		m.entries[change.Action] = entry
	}
	for action, entry := range m.entries {
		if entry.yields {
			entry.binding.SetKeys(slices.DeleteFunc(entry.binding.Keys(), func(name string) bool {
				return slices.ContainsFunc(changes, func(change Rebinding) bool { return m.Matches(name, change.Action) })
			})...)
			m.entries[action] = entry
		}
	}
	for _, section := range m.Sections {
		for i, entry := range section.Entries {
			section.Entries[i] = m.entries[entry.Action]
		}
	}
	for _, change := range changes {
		for _, name := range m.entries[change.Action].binding.Keys() {
			for _, other := range slices.Sorted(maps.Keys(m.entries)) {
				if other != change.Action && m.Matches(name, other) && (!defaults.Matches(name, other) || !defaults.Matches(name, change.Action)) {
					return defaults, fmt.Errorf("%s: %s is the key of both %s and %s: rebind one of them", change.Place, shown(name), change.Action, other)
				}
			}
		}
	}
	return m, nil
}

func isKey(name string) bool {
	// Bubble Tea numbers its special keys down from -1, and the control characters by their codes.
	const lowest, highest = -100, 127
	name = strings.TrimPrefix(name, "alt+")
	for kind := tea.KeyType(lowest); kind <= highest; kind++ {
		if kind != tea.KeyRunes && name != "" && kind.String() == name {
			return true
		}
	}
	return isText(name) || name == "space"
}
