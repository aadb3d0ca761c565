package journey

import (
	"bytes"
	"fmt"
	"regexp"

	"batchscope/state/storage"
	"batchscope/views"
	"batchscope/views/actions/command"
	"batchscope/views/words/journeytext"
)

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// fileName is safe on every system, whatever the id contains.
func fileName(id string) string {
	const longest = 60
	name := unsafeInName.ReplaceAllString(id, "_")
	return "journey-" + name[:min(len(name), longest)] + ".md"
}

func (v *view) askPath() views.Effect {
	lang := v.env.Language
	help := lang.T("Saves the journey as Markdown, with the command that repeats it. No file is overwritten.")
	name := fileName(v.query.ID)
	return views.Ask(lang.T("Save the journey to"), help, name, func(path string) (views.Effect, error) {
		found := v.found
		repeat := command.Journey(v.env, v.query)
		save := func() error {
			var report bytes.Buffer
			if err := journeytext.WriteMarkdown(&report, found, repeat); err != nil {
				return err
			}
			return storage.SaveFile(path, report.Bytes())
		}
		return views.Await(v.env.Life, v.env.Background.Go(save), func(err error) views.Effect {
			switch {
			case err != nil:
				return views.Fail(fmt.Errorf("nothing was saved: %w", err))
			case !found.Searched:
				partial := lang.Tf("Saved the journey to %s. It is partial, because the search has not finished.", path)
				return views.Notice{Level: views.Result, Text: partial}
			}
			return views.Notice{Level: views.Success, Text: lang.Tf("Saved the journey to %s", path)}
		}), nil
	})
}
