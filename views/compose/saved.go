package compose

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"batchscope/kafka/text"
	"batchscope/keymap"
	"batchscope/state/storage"
	"batchscope/views"
	"batchscope/views/words/report"
)

type savedDrafts struct {
	saved []storage.Saved
	err   error
}

// pickFrom reads the store, then offers what it holds. Files that cannot be read are named, and the rest offered.
func (v *view) pickFrom(withHistory bool, pick views.Pick, take func(storage.Saved) views.Effect) views.Effect {
	store := v.env.Store
	return views.Await(v.ctx, func() savedDrafts {
		drafts, err := store.Drafts()
		if !withHistory {
			return savedDrafts{drafts, err}
		}
		history, historyErr := store.History()
		return savedDrafts{append(drafts, history...), errors.Join(err, historyErr)}
	}, func(found savedDrafts) views.Effect {
		for _, saved := range found.saved {
			option := views.Option{Label: gist(saved.Draft), Detail: "sent " + text.Clock(saved.At.Local()) + " to " + saved.Draft.Topic}
			if saved.Name != "" {
				option.Label, option.Detail = saved.Name, "draft: "+gist(saved.Draft)
			}
			option.Run = func() views.Effect { return take(saved) }
			pick.Options = append(pick.Options, option)
		}
		return views.All{pick, views.Fail(found.err)}
	})
}

func gist(draft storage.Draft) string {
	show := func(field storage.Field) string {
		switch {
		case field.Null:
			return report.Null
		case len(field.Text) == 0:
			return report.Empty
		}
		return fmt.Sprintf("%.200s", field.Text)
	}
	return show(draft.Key) + " → " + show(draft.Value)
}

func (v *view) pickSaved() views.Effect {
	pick := views.Pick{Title: "Drafts and history", Empty: "Nothing yet. Sends are listed here, and " + v.env.Keys.Key(keymap.SaveDraft, true) + " saves a named draft."}
	if v.env.Store.NoHistory {
		pick.Title += " (history is off)"
	}
	return v.pickFrom(true, pick, func(saved storage.Saved) views.Effect {
		if !v.composer.Unkept || v.draft().Size() == 0 {
			return v.take(saved)
		}
		return views.Confirm{Question: "Replace what you have typed?", Detail: "It has not been sent or saved.", Yes: func() views.Effect { return v.take(saved) }}
	})
}

func (v *view) take(saved storage.Saved) views.Effect {
	v.load(saved.Draft)
	v.composer.Unkept = false
	if chosen := v.env.Session.Topic; saved.Draft.Topic != chosen {
		return views.Notice{Text: "This was written for " + saved.Draft.Topic + ". It will go to " + chosen + " unless you choose another topic."}
	}
	return nil
}

func (v *view) pickToDelete() views.Effect {
	return v.pickFrom(false, views.Pick{Title: "Delete a draft", Empty: "There are no named drafts."}, func(saved storage.Saved) views.Effect {
		return views.Confirm{Question: "Delete the draft " + saved.Name + "?", Detail: gist(saved.Draft), Yes: func() views.Effect {
			remove := v.env.Background.InOrder(func() error { return v.env.Store.DeleteDraft(saved.Name) })
			return views.Await(v.env.Life, remove, func(err error) views.Effect { return outcome(err, "Deleted the draft "+saved.Name) })
		}}
	})
}

func (v *view) askName() views.Effect {
	return views.Ask("Save the draft as", v.env.Key(keymap.History)+" loads it again, in this run or a later one.", "", func(name string) (views.Effect, error) {
		name = strings.TrimSpace(name)
		if name == "" {
			return nil, errors.New("give it a name")
		}
		draft := *v.draft()
		save := func() views.Effect {
			saved := v.env.Background.InOrder(func() error { return v.env.Store.SaveDraft(name, draft) })
			return views.Await(v.env.Life, saved, func(err error) views.Effect {
				// Until now the save could fail, so quitting had to ask.
				if err == nil && reflect.DeepEqual(draft, *v.draft()) {
					v.composer.Unkept = false
				}
				return outcome(err, "Saved the draft "+name)
			})
		}
		return views.Await(v.env.Life, func() bool { return v.env.Store.HasDraft(name) }, func(taken bool) views.Effect {
			if taken {
				return views.Confirm{Question: "Replace the draft " + name + "?", Yes: save}
			}
			return save()
		}), nil
	})
}

func outcome(err error, done string) views.Effect {
	if err != nil {
		return views.Fail(err)
	}
	return views.Notice{Level: views.Success, Text: done}
}
