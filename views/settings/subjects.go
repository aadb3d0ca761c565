package settings

import (
	"context"
	"errors"
	"time"

	"batchscope/kafka/produce"
	"batchscope/kafka/settings"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/ui/parts"
	"batchscope/views"
)

// subject is the client whose settings the panel changes.
type subject interface {
	start(ctx context.Context) views.Effect
	current() settings.Settings
	change(pair string) (views.Effect, error)
	bindings() []views.Binding
	panel(width int) []themes.Line
	// remark goes beside the selected setting's name.
	remark() themes.Span
}

// New makes the producer's panel, on target.Setting if that is set.
func New(env *views.Env, target views.Open) views.View {
	return newView(&producer{env: env}, settings.ProducerCatalog, target)
}

// NewForConsumers makes the consumers' panel.
func NewForConsumers(env *views.Env, target views.Open) views.View {
	return newView(&team{env}, settings.ConsumerCatalog, target)
}

type producer struct {
	env      *views.Env
	snapshot produce.Snapshot
	// wanted is what the settings will be once the changes that await a flush are through.
	wanted   settings.Settings
	awaiting int
}

func (p *producer) start(ctx context.Context) views.Effect {
	return parts.WatchProducer(ctx, p.env, func(snapshot produce.Snapshot) { p.snapshot = snapshot })
}

func (p *producer) current() settings.Settings {
	if p.awaiting > 0 {
		return p.wanted
	}
	return p.env.Producer.Settings()
}

func (p *producer) change(pair string) (views.Effect, error) {
	wanted, err := p.current().With(pair)
	if err != nil {
		return nil, err
	}
	p.wanted, p.awaiting = wanted, p.awaiting+1
	wait := p.env.Outbox.Do(func(ctx context.Context) error { return p.env.Producer.Configure(ctx, pair) })
	return views.Await(p.env.Life, wait, func(err error) views.Effect {
		p.awaiting--
		return views.Fail(err)
	}), nil
}

func (p *producer) bindings() []views.Binding {
	return append([]views.Binding{views.Mention(keymap.Presets)}, parts.TrafficBindings(p.env, p.env.Session.Topic)...)
}

func (p *producer) panel(width int) []themes.Line { return parts.ProducerPanel(p.snapshot, width) }

func (p *producer) remark() (span themes.Span) {
	if p.awaiting > 0 {
		span = themes.Warn.Of(" · flushing before the change takes effect")
	}
	return span
}

type team struct{ env *views.Env }

func (t *team) start(ctx context.Context) views.Effect {
	return views.Redraw(ctx, 250*time.Millisecond, nil)
}

func (t *team) current() settings.Settings { return t.env.Consumers.Snapshot().Settings }

func (t *team) change(pair string) (views.Effect, error) {
	err := t.env.Consumers.Configure(pair)
	if !errors.Is(err, settings.ErrNoOutputTopic) || t.current().Chosen(settings.OutputTopic) {
		return nil, err
	}
	return parts.PickTopic(t.env, "Topic that the members write a copy of each record to", func(topic string) views.Effect {
		return views.Fail(t.env.Consumers.Configure(pair, settings.OutputTopic+"="+topic))
	}), nil
}

// bindings keeps the key that opened this panel from opening the producer's on top of it.
func (t *team) bindings() []views.Binding {
	return []views.Binding{views.Bind(keymap.Settings, func() views.Effect { return nil }).Means("", "Change the consumers' settings").Quietly()}
}

func (t *team) panel(width int) []themes.Line {
	return parts.ConsumerPanel(t.env.Consumers.Snapshot(), nil, width)
}

func (t *team) remark() (span themes.Span) {
	if t.env.Consumers.Snapshot().Running() > 0 {
		span = themes.Muted.Of(" · at a change, the members leave and join again")
	}
	return span
}
