package schema

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/sr"

	"batchscope/kafka/config/security"
)

// UnavailableError is a failure to get a schema that says nothing about the value: the registry is down, busy, or refuses us.
type UnavailableError struct{ Cause error }

func (e UnavailableError) Error() string { return e.Cause.Error() }

const (
	// The retries and their first wait are the defaults of Confluent's client.
	retries, firstRetryWait = 3, time.Second
	requestTimeout          = 5 * time.Second
	largestReply            = 16 << 20
)

// registry is a Schema Registry at one or more URLs.
type registry struct {
	clients []*sr.Client
	urls    []string
	web     *http.Client
	// next is the one that answered last.
	next atomic.Int32
}

func newRegistry(service *security.Service) (*registry, error) {
	r, limited := &registry{}, *service.Client
	limited.Transport = limitedReplies{limited.Transport}
	r.urls, r.web = service.URLs, &limited
	for _, address := range service.URLs {
		client, err := sr.NewClient(sr.URLs(address), sr.HTTPClient(&limited), sr.UserAgent("batchscope"))
		if err != nil {
			return nil, err
		}
		r.clients = append(r.clients, client)
	}
	return r, nil
}

type limitedReplies struct{ http.RoundTripper }

func (l limitedReplies) RoundTrip(request *http.Request) (*http.Response, error) {
	reply, err := l.RoundTripper.RoundTrip(request)
	if err == nil {
		reply.Body = http.MaxBytesReader(nil, reply.Body, largestReply)
	}
	return reply, err
}

// statusOf is 0 if the registry gave no error status.
func statusOf(err error) int {
	if reply, answered := errors.AsType[*sr.ResponseError](err); answered {
		return reply.StatusCode
	}
	return 0
}

func isRetriable(status int) bool {
	return status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}

// ask tries each URL in turn. If any of them was busy or broken, it waits for a random and growing time, and tries them again.
func (r *registry) ask(ctx context.Context, call func(context.Context, *sr.Client) error) error {
	for attempt := 0; ; attempt++ {
		again, err := r.askEach(ctx, call)
		if !again || attempt == retries {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(rand.N(firstRetryWait << attempt)):
		}
	}
}

func (r *registry) askEach(ctx context.Context, call func(context.Context, *sr.Client) error) (again bool, err error) {
	first := int(r.next.Load())
	var busy error
	for i := range r.clients {
		at := (first + i) % len(r.clients)
		limited, cancel := context.WithTimeout(ctx, requestTimeout)
		err = call(limited, r.clients[at])
		cancel()
		if status := statusOf(err); isRetriable(status) {
			busy = err
		} else if err == nil || status != 0 {
			r.next.Store(int32(at))
			return false, err
		}
	}
	return busy != nil, cmp.Or(busy, err)
}

// byGlobalID asks Apicurio's own API, since the ids of its copy of Confluent's are others. Any other registry has one kind of id.
func (r *registry) byGlobalID(ctx context.Context, client *sr.Client, id int) (sr.Schema, error) {
	root, _, isApicurio := strings.Cut(r.urls[slices.Index(r.clients, client)], "/apis/ccompat/")
	if !isApicurio {
		return client.SchemaByID(ctx, id)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, fmt.Sprintf("%s/apis/registry/v2/ids/globalIds/%d?dereference=true", root, id), nil)
	if err != nil {
		return sr.Schema{}, err
	}
	reply, err := r.web.Do(request)
	if err != nil {
		return sr.Schema{}, err
	}
	defer io.Closer(reply.Body).Close()
	if reply.StatusCode != http.StatusOK {
		return sr.Schema{}, &sr.ResponseError{StatusCode: reply.StatusCode}
	}
	text, err := io.ReadAll(reply.Body)
	return sr.Schema{Schema: string(text)}, err
}
