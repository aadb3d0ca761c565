package schema

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/sr"

	"batchscope/kafka"
	"batchscope/kafka/security"
	"batchscope/kafka/settings"
	"batchscope/kafka/task"
)

const (
	// A failure is kept for this long, so that a screenful of records does not ask for each.
	failureKept   = 10 * time.Second
	lookupTimeout = 5 * time.Second
	mostCached    = 10_000
)

var (
	// ErrPending says that a lookup which must not block has been begun.
	ErrPending = errors.New("the schema is being fetched")
	// ErrNoRegistry refuses what needs one.
	ErrNoRegistry = errors.New("no Schema Registry is named: set " + settings.RegistryURL)
)

// Library finds schemas and keeps them. It asks nothing until it is asked. Its Feed is signalled as lookups end.
type Library struct {
	*kafka.Feed[int64]
	// registry is nil if none is named.
	registry *sr.Client
	address  string
	slots    chan struct{}
	ended    atomic.Int64

	mu      sync.Mutex
	lookups map[Ref]*lookup
	// down is why the registry last gave no answer, which stands for every lookup until downUntil.
	down      error
	downUntil time.Time
	// wild counts the lookups of ids so high that they are most likely the start of other binary data.
	wild int
}

type lookup struct {
	done   chan struct{}
	schema *Schema
	err    error
	at     time.Time
}

// NewLibrary takes the registry from the settings.
func NewLibrary(chosen settings.Settings) (*Library, error) {
	const atOnce = 4
	l := &Library{lookups: map[Ref]*lookup{}, slots: make(chan struct{}, atOnce)}
	l.Feed = kafka.NewFeed(l.ended.Load)
	service, err := security.LoadRegistry(chosen)
	if service != nil {
		l.address = strings.Join(service.URLs, ",")
		l.registry, err = sr.NewClient(sr.URLs(service.URLs...), sr.HTTPClient(service.Client), sr.UserAgent("batchscope"))
	}
	return l, err
}

// Registry is the registry's address, and "" if none is named.
func (l *Library) Registry() string {
	if l == nil {
		return ""
	}
	return l.address
}

// Generation changes whenever a lookup might give another result than before.
func (l *Library) Generation() int64 {
	if l.ended.Load() == 0 {
		return 0
	}
	return l.ended.Load() + time.Now().UnixNano()/int64(failureKept)
}

// Find looks a schema up. Unless it may wait, it gives ErrPending or the last failure at once, and looks in the background.
func (l *Library) Find(ref Ref, wait bool) (*Schema, error) {
	l.mu.Lock()
	last := l.lookups[ref]
	if last == nil || last.err != nil && !last.at.IsZero() && time.Since(last.at) > failureKept {
		if len(l.lookups) >= mostCached {
			clear(l.lookups)
		}
		last = &lookup{done: make(chan struct{}), err: cmp.Or(last, &lookup{err: ErrPending}).err}
		l.lookups[ref] = last
		task.Go(func() { l.run(ref, last) })
	}
	schema, err := last.schema, last.err
	l.mu.Unlock()
	if schema == nil && wait {
		<-last.done
		return last.schema, last.err
	}
	return schema, err
}

// Refetch is Find for a schema that the user has just chosen, whose file may have changed since it was last read.
func (l *Library) Refetch(ref Ref) (*Schema, error) {
	l.mu.Lock()
	delete(l.lookups, ref)
	l.downUntil = time.Time{}
	l.mu.Unlock()
	return l.Find(ref, true)
}

func (l *Library) run(ref Ref, into *lookup) {
	l.slots <- struct{}{}
	ctx, cancel := context.WithTimeout(context.Background(), lookupTimeout)
	defer cancel()
	schema, err := l.fetch(ctx, ref)
	<-l.slots
	l.mu.Lock()
	into.schema, into.err, into.at = schema, err, time.Now()
	l.mu.Unlock()
	close(into.done)
	l.ended.Add(1)
	l.Signal()
}

// Decode reads a value that has the registry's framing.
func (l *Library) Decode(data []byte, wait bool) (Decoded, error) {
	id, err := idOf(data)
	if err != nil {
		return Decoded{}, err
	}
	s, err := l.Find(Ref{ID: id}, wait)
	if err != nil {
		return Decoded{}, err
	}
	return s.decodeFramed(id, data[headerSize:])
}

func (l *Library) mayAsk(ref Ref) error {
	const wildFrom, mostWild = 1 << 24, 100
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.registry == nil:
		return ErrNoRegistry
	case time.Now().Before(l.downUntil):
		return l.down
	case ref.ID >= wildFrom:
		if l.wild++; l.wild > mostWild {
			return fmt.Errorf("it begins with a zero byte, and %d is unlikely to be a schema id", ref.ID)
		}
	}
	return nil
}

func (l *Library) fetch(ctx context.Context, ref Ref) (*Schema, error) {
	if ref.File != "" {
		return Load(ctx, ref)
	}
	if err := l.mayAsk(ref); err != nil {
		return nil, err
	}
	var found sr.SubjectSchema
	var err error
	if ref.Subject == "" {
		found.Schema, err = l.registry.SchemaByID(ctx, ref.ID)
	} else if found, err = l.registry.SchemaByVersion(ctx, ref.Subject, cmp.Or(ref.Version, -1)); err == nil {
		ref.ID, ref.Version = found.ID, found.Version
	}
	if err != nil {
		return nil, l.explain("schema "+ref.String(), err)
	}
	sources, err := l.references(ctx, found.Schema, map[string]bool{})
	if err != nil {
		return nil, err
	}
	return compile(ctx, ref, found.Type, append(sources, source{"schema", found.Schema.Schema}))
}

func (l *Library) references(ctx context.Context, of sr.Schema, seen map[string]bool) (sources []source, err error) {
	for _, reference := range of.References {
		if seen[reference.Name] {
			continue
		}
		seen[reference.Name] = true
		found, err := l.registry.SchemaByVersion(sr.WithParams(ctx, sr.ShowDeleted), reference.Subject, reference.Version)
		if err != nil {
			return nil, l.explain(fmt.Sprintf("schema %s v%d, which is referred to", reference.Subject, reference.Version), err)
		}
		inner, err := l.references(ctx, found.Schema, seen)
		if err != nil {
			return nil, err
		}
		sources = append(append(sources, inner...), source{reference.Name, found.Schema.Schema})
	}
	return sources, nil
}

func (l *Library) explain(what string, err error) error {
	reply, answered := errors.AsType[*sr.ResponseError](err)
	switch {
	case err == nil:
		return nil
	case answered && reply.StatusCode == http.StatusNotFound:
		return fmt.Errorf("the registry has no %s", what)
	case answered && reply.StatusCode == http.StatusUnauthorized:
		err = fmt.Errorf("the registry at %s refused the login: check %s or %s", l.address, settings.RegistryUser, settings.RegistryToken)
	case answered:
		return fmt.Errorf("the registry answered %d %s for %s", reply.StatusCode, http.StatusText(reply.StatusCode), what)
	default:
		if failure, is := errors.AsType[*url.Error](err); is {
			err = failure.Err
		}
		err = fmt.Errorf("cannot reach the registry at %s: %s", l.address, kafka.Cause(err))
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.down, l.downUntil = err, time.Now().Add(failureKept)
	return err
}

// Subjects lists the registry's, in order.
func (l *Library) Subjects(ctx context.Context) ([]string, error) {
	if l.registry == nil {
		return nil, ErrNoRegistry
	}
	subjects, err := l.registry.Subjects(ctx)
	slices.Sort(subjects)
	return subjects, l.explain("list of subjects", err)
}

// Versions lists a subject's, the latest first.
func (l *Library) Versions(ctx context.Context, subject string) ([]int, error) {
	versions, err := l.registry.SubjectVersions(ctx, subject)
	slices.SortFunc(versions, func(a, b int) int { return b - a })
	return versions, l.explain("subject "+subject, err)
}

// Lend registers an Avro schema under a subject of a lesson's own, and returns what removes that again. Nothing else writes to a registry.
func (l *Library) Lend(ctx context.Context, cluster *kafka.Cluster, subject, avroSchema string) (remove func(context.Context) error, err error) {
	if err := cmp.Or(cluster.CheckWritable(), l.mayAsk(Ref{})); err != nil {
		return nil, err
	}
	if _, err := l.registry.CreateSchema(ctx, subject, sr.Schema{Schema: avroSchema}); err != nil {
		return nil, l.explain("subject "+subject, err)
	}
	return func(ctx context.Context) error {
		_, err := l.registry.DeleteSubject(ctx, subject, sr.SoftDelete)
		if err == nil {
			_, err = l.registry.DeleteSubject(ctx, subject, sr.HardDelete)
		}
		return l.explain("subject "+subject, err)
	}, nil
}

// CheckAvro reports what is wrong with an Avro schema.
func CheckAvro(text string) error {
	_, err := compileAvro([]source{{"", text}})
	return err
}
