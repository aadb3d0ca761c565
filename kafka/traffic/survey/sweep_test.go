package survey

import (
	"errors"
	"reflect"
	"testing"

	"batchscope/kafka/admin/groups"
	"batchscope/kafka/traffic/event"
)

func TestASurveyKeepsWhatItCouldNotFindOutAgain(t *testing.T) {
	t.Parallel()
	orders := []string{"orders"}
	before := &event.GroupList{Groups: []event.GroupOutline{
		{Name: "denied", Members: []string{"a"}, Subscribed: orders},
		{Name: "rebalancing", Subscribed: orders},
		{Name: "unlisted", Committed: orders},
	}}
	found := []groups.Outline{
		{GroupOutline: event.GroupOutline{Name: "denied", Problem: "no"}},
		{GroupOutline: event.GroupOutline{Name: "rebalancing", Committed: []string{"legacy", "orders"}}},
	}
	want := []event.GroupOutline{
		{Name: "denied", Members: []string{"a"}, Subscribed: orders, Problem: "no"},
		{Name: "rebalancing", Subscribed: orders, Committed: []string{"legacy", "orders"}},
		{Name: "unlisted", Committed: orders},
	}
	if got := listGroups(found, errors.New("b1 is down"), before); !reflect.DeepEqual(got.Groups, want) || got.Problem == "" {
		t.Errorf("an incomplete list gives %+v", got)
	}
	if got := listGroups(found, nil, before); !reflect.DeepEqual(got.Groups, want[:2]) {
		t.Errorf("a complete list gives %+v", got)
	}
}
