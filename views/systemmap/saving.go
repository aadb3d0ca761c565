package systemmap

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"batchscope/kafka/traffic/graph"
	"batchscope/keymap"
	"batchscope/state/storage"
	"batchscope/views"
	"batchscope/views/actions/command"
	"batchscope/views/words/maptext"
)

func (v *view) savingBindings() []views.Binding {
	copyCommand := func() views.Effect { return command.CopyMap(v.env, v.graph.Inference.Last != nil) }
	return []views.Binding{
		views.Bind(keymap.Export, v.pickFormat).Means("save", "Save the map as Mermaid or JSON").
			Unless(!v.graph.Loaded, "the map has not been read yet"),
		views.Bind(keymap.CopyCommand, copyCommand).Means("copy command", "Copy the command that prints the map").
			Unless(!v.env.Live(), "the command needs a cluster").Quietly(),
	}
}

func (v *view) pickFormat() views.Effect {
	lang := v.env.Language
	option := func(label, detail, name string, write func(io.Writer, *graph.Graph) error) views.Option {
		return views.Option{Label: label, Detail: detail, Run: func() views.Effect { return v.askPath(name, write) }}
	}
	return views.Pick{Title: lang.T("Save the whole map as"), Options: []views.Option{
		option("Mermaid", lang.T("a flowchart for a document"), "map.mmd", maptext.WriteMermaid),
		option("JSON", lang.T("one line for each arrow"), "map.jsonl", maptext.WriteJSON),
	}}
}

func (v *view) askPath(suggested string, write func(io.Writer, *graph.Graph) error) views.Effect {
	lang := v.env.Language
	help := lang.T("Type a path. An existing file is never overwritten.")
	return views.Ask(lang.T("Save the map to"), help, suggested, func(typed string) (views.Effect, error) {
		g, path := v.graph, strings.TrimSpace(typed)
		save := v.env.Background.Go(func() error {
			var file bytes.Buffer
			if err := write(&file, g); err != nil {
				return err
			}
			return storage.SaveFile(path, file.Bytes())
		})
		return views.Await(v.env.Life, save, func(err error) views.Effect {
			if err != nil {
				return views.Fail(fmt.Errorf("nothing was saved: %w", err))
			}
			return views.Notice{Level: views.Success, Text: lang.Tf("Saved %s", path)}
		}), nil
	})
}
