// Package journey shows everywhere that a record has led.
package journey

import (
	"context"

	"batchscope/themes"
	"batchscope/views"
)

type view struct{ env *views.Env }

// New makes the view.
func New(env *views.Env, _ views.OpenJourney) views.View { return &view{env: env} }

func (*view) Start(context.Context) views.Effect { return nil }
func (*view) Bindings() []views.Binding          { return nil }
func (*view) Render(int, int) []themes.Line      { return nil }
func (*view) About() views.About                 { return views.About{} }
