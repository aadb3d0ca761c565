package cluster

import (
	"net"
	"strings"
	"testing"
)

func TestTheRoomsAddressIsAdvertisedOnlyIfThereIsOne(t *testing.T) {
	var addresses []net.Addr
	for _, c := range [][2]string{{"127.0.0.1", ""}, {"fe80::1", ""}, {"192.168.1.7", "192.168.1.7"}, {"172.17.0.1", ""}} {
		addresses = append(addresses, &net.IPNet{IP: net.ParseIP(c[0])})
		if got, err := roomAddress(addresses); got != c[1] || (err == nil) != (got != "") {
			t.Errorf("with %v: %q, %v", addresses, got, err)
		}
	}
	if (Options{}).Exposed() || !(Options{Listen: "0.0.0.0"}).Exposed() {
		t.Error("only loopback is not exposed")
	}
}

func TestTheBrokersListenWhereTheAdvertisedHostLeadsButNeverOpenUnasked(t *testing.T) {
	own := []net.Addr{&net.IPNet{IP: net.ParseIP("127.0.0.1")}, &net.IPNet{IP: net.ParseIP("192.168.1.7")}}
	for addresses, want := range map[string]string{
		"127.0.1.1": "127.0.1.1", "::1 127.0.0.1": "127.0.0.1", "203.0.113.9": "127.0.0.1",
		"": "127.0.0.1", "192.168.1.7": "",
	} {
		var advertised []net.IP
		for address := range strings.FieldsSeq(addresses) {
			advertised = append(advertised, net.ParseIP(address))
		}
		if got, err := listenFor(advertised, own); got != want || (err == nil) != (want != "") {
			t.Errorf("for %q: %q, %v", addresses, got, err)
		}
	}
	for _, host := range []string{"0.0.0.0", "[::]", "127.0.0.2:9092"} {
		if _, err := (Options{Advertise: host}).Resolved(t.Context()); err == nil {
			t.Errorf("%s may be advertised", host)
		}
	}
}
