package demo

import (
	"net"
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
