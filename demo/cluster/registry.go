package cluster

import (
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/sr"
	"github.com/twmb/franz-go/pkg/sr/srfake"

	"batchscope/kafka/config/connfile"
	"batchscope/kafka/task"
)

// Registry is a Schema Registry that starts empty, on a free loopback port, and keeps its schemas in memory.
type Registry struct {
	URL    string
	fake   *srfake.Registry
	server *http.Server
}

// StartRegistry returns once clients can connect.
func StartRegistry() (*Registry, error) {
	socket, err := net.Listen("tcp", net.JoinHostPort(defaultHost, "0"))
	if err != nil {
		return nil, err
	}
	r := &Registry{URL: "http://" + socket.Addr().String(), fake: srfake.NewRegistry()}
	r.server = &http.Server{
		Handler: r.fake.Handler(), ReadHeaderTimeout: 10 * time.Second, ErrorLog: log.New(io.Discard, "", 0),
	}
	// It ends with an error when it is closed.
	task.Go(func() { _ = r.server.Serve(socket) })
	return r, nil
}

var schemaTypes = map[string]sr.SchemaType{
	".avsc": sr.TypeAvro, ".avro": sr.TypeAvro, ".proto": sr.TypeProtobuf, ".json": sr.TypeJSON,
}

// AddFile registers the schema in a file. The file's extension gives the schema's type.
func (r *Registry) AddFile(subject, path string) error {
	kind, known := schemaTypes[strings.ToLower(filepath.Ext(path))]
	if !known {
		return errors.New("the name of the file must end in .avsc, .avro, .proto or .json")
	}
	text, err := connfile.ReadText(path)
	if err == nil {
		_, _, err = r.fake.RegisterSchema(subject, sr.Schema{Schema: text, Type: kind})
	}
	return err
}

// Close stops the registry.
func (r *Registry) Close() { io.Closer(r.server).Close() }
