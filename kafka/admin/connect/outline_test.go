package connect_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"batchscope/kafka/admin/connect"
	"batchscope/kafka/kafkatest"
)

func TestARefusalToListAConnectorsTopicsIsAProblemUnlessItsConfigMustServe(t *testing.T) {
	t.Parallel()
	for status, want := range map[int][]string{
		http.StatusForbidden:           {"named [lines] false", "routed [] true"},
		http.StatusNotFound:            {"named [lines] false", "routed [] true"},
		http.StatusInternalServerError: {"named [lines] true", "routed [] true"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, request *http.Request) {
			if request.URL.Path != "/connectors" {
				out.WriteHeader(status)
				return
			}
			fmt.Fprint(out, `{
				"named": {"status": {"type": "source"}, "info": {"config": {"topic": "lines"}}},
				"routed": {"status": {"type": "source"}, "info": {"config": {"topic": "lines", "transforms": "route"}}}}`)
		}))
		t.Cleanup(server.Close)
		worker, err := connect.New(kafkatest.Settings(t, "connect.url="+server.URL))
		kafkatest.Must(t, err)
		outlines, err := worker.Outlines(t.Context())
		kafkatest.Must(t, err)
		var got []string
		for _, c := range outlines {
			got = append(got, fmt.Sprint(c.Name, " ", c.Writes, " ", c.Problem != ""))
		}
		kafkatest.Equal(t, fmt.Sprint("the connectors after status ", status), got, want)
		if _, err := worker.On(t.Context(), "other"); (err != nil) != (status == http.StatusInternalServerError) {
			t.Errorf("after status %d, the error for one topic is %v", status, err)
		}
	}
}
