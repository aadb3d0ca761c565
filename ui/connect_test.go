//go:build apache && unix

package ui_test

import (
	"errors"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"batchscope/kafka/kafkatest"
	"batchscope/views"
)

func TestFlowNamesConnectorsAndADeadLetterGoesBack(t *testing.T) {
	b, folder := kafkatest.New(t), kafkatest.NewFolder(t)
	t.Cleanup(func() { kafkatest.Output(t, exec.Command(kafkatest.Script(), "disconnect"), "") })
	worker, topic, letters := strings.TrimSpace(b.Run("", "connect")), b.Topic(1), b.Topic(1)
	call := func(method, path, body string) error {
		request, err := http.NewRequest(method, worker+"/connectors/"+path, strings.NewReader(body))
		kafkatest.Must(t, err)
		request.Header.Set("Content-Type", "application/json")
		reply, err := http.DefaultClient.Do(request)
		if err == nil && reply.Body.Close() == nil && reply.StatusCode >= http.StatusMultipleChoices {
			err = errors.New(reply.Status)
		}
		return err
	}
	sink := `"connector.class":"FileStreamSink","value.converter":"org.apache.kafka.connect.json.JsonConverter","value.converter.schemas.enable":"false","file":"` + folder.Path("out") + `",`
	for name, config := range map[string]string{
		"source":   `"connector.class":"FileStreamSource","topic":"` + topic + `","file":"` + folder.Write("in", "not json\n") + `"`,
		"strict":   sink + `"topics":"` + topic + `"`,
		"tolerant": sink + `"topics.regex":"` + topic + `","errors.tolerance":"all","errors.deadletterqueue.context.headers.enable":"true","errors.deadletterqueue.topic.name":"` + letters + `"`,
	} {
		kafkatest.Eventually(t, func() error { return call(http.MethodPut, name+"-"+topic+"/config", "{"+config+"}") })
		t.Cleanup(func() { kafkatest.Eventually(t, func() error { return call(http.MethodDelete, name+"-"+topic, "") }) })
	}
	s := opening{view: views.Flow, topic: topic, width: 130, height: 40, settings: []string{"connect.url=" + worker}}.on(t, b.Addresses)
	s.WaitFor("source-"+topic+" writes · running · 1 of 1 task running", "tolerant-"+topic+" reads · running", "strict-"+topic+" reads · running · 0 of 1 task",
		"task 0 failed: JsonParseException: Unrecognized token 'not'")
	s.Press("t").Type(letters).Press("enter").WaitFor("writes dead letters").Press("4").WaitFor("dead letter of tolerant-" + topic)
	s.Press("enter").WaitFor("from "+topic+" p0 offset 0: DataException in VALUE_CONVERTER", "error: JsonParseException: Unrecognized token 'not'")
	s.WaitForMatch(`(?m)^   \\tat org.apache`)
	s.Escape("following")
	s.Press("r").WaitFor("the original topic").Press("enter").WaitFor("Resend 1 record to " + topic + "?").Press("y").WaitFor("1 stored")
	wantValues(t, kafkatest.ValuesOf(b.Log(topic)), "not json", "not json")
}
