// Package keymap names every action and gives it its keys and its words.
// Key handling, the hints, the help and the palette are all drawn from it.
package keymap

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/bubbles/key"
)

// Action is something that a key does. It means the same on every screen that offers it.
type Action string

// Entry describes an action.
type Entry struct {
	Action Action
	// Hint is a word or two for the bottom line, and Help a phrase for the menu, the help and the palette.
	Hint, Help string
	// Writes marks an action that changes the cluster, which read-only mode turns off.
	Writes bool
	// yields marks an action that gives up a key which the user has given to another.
	yields  bool
	binding key.Binding
}

// Section is actions that belong together.
type Section struct {
	Title   string
	Entries []Entry
}

// Map is the actions with their keys.
type Map struct {
	Sections []Section
	entries  map[Action]Entry
}

// Default is the map that batchscope comes with.
func Default() Map {
	m := Map{entries: map[Action]Entry{}}
	m.Sections = []Section{
		generalSection(), viewSection(), listSection(), flowSection(), mapSection(), readingSection(), journeySection(),
		redriveSection(), composingSection(), adminSection(), lessonSection(), producerSection(),
	}
	for _, section := range m.Sections {
		for _, entry := range section.Entries {
			m.entries[entry.Action] = entry
		}
	}
	return m
}

func bind(action Action, keys, hint, help string) Entry {
	names := strings.Fields(keys)
	if at := slices.Index(names, "space"); at >= 0 {
		names[at] = " "
	}
	return Entry{Action: action, Hint: hint, Help: help, binding: key.NewBinding(key.WithKeys(names...))}
}

func writing(entry Entry) Entry {
	entry.Writes = true
	return entry
}

// yielding is for an action that is newer than a user's config file may be.
func yielding(entry Entry) Entry {
	entry.yields = true
	return entry
}

// Entry describes an action.
func (m Map) Entry(action Action) Entry { return m.entries[action] }

// Matches reports whether a key, by Bubble Tea's name for it, is one of the action's.
func (m Map) Matches(pressed string, action Action) bool {
	return slices.Contains(m.entries[action].binding.Keys(), pressed)
}

// Key is the key to show for an action. While typing it is one that is not text, or "" if there is none.
func (m Map) Key(action Action, typing bool) string {
	for _, name := range m.entries[action].binding.Keys() {
		if !typing || !isText(name) {
			return shown(name)
		}
	}
	return ""
}

// formActions keep their digits and signs on a form, where every other character is text.
var formActions = []Action{
	ShowFlow, ShowTopics, ShowCompose, ShowTail, ShowBatches, ShowGroups, ShowLessons, ShowSequence, ShowApps,
	Menu, Help,
}

// IsTextOnForm reports whether a form takes a key as text, even while no field has the cursor.
func (m Map) IsTextOnForm(pressed string) bool {
	if !isText(pressed) {
		return false
	}
	if strings.ContainsFunc(pressed, unicode.IsLetter) {
		return true
	}
	return !slices.ContainsFunc(formActions, func(action Action) bool { return m.Matches(pressed, action) })
}

// KeyOnForm is the key to show for an action while a form is on screen.
// If all of the action's keys would be taken as text, the menu's key comes first, as in "0 then C".
func (m Map) KeyOnForm(action Action) string {
	for _, name := range m.entries[action].binding.Keys() {
		if !m.IsTextOnForm(name) {
			return shown(name)
		}
	}
	key := m.Key(action, false)
	if key == "" || action == Menu {
		return ""
	}
	return m.KeyOnForm(Menu) + " then " + key
}

// Keys lists the keys as people read them.
func (e Entry) Keys() []string {
	var names []string
	for _, name := range e.binding.Keys() {
		names = append(names, shown(name))
	}
	return names
}

// isText reports whether a key writes a character when a field has the cursor.
func isText(name string) bool { return utf8.RuneCountInString(name) == 1 }

var keyNames = map[string]string{
	" ": "space", "up": "↑", "down": "↓", "left": "←", "right": "→", "shift+left": "shift+←", "shift+right": "shift+→",
}

func shown(name string) string { return cmp.Or(keyNames[name], name) }
