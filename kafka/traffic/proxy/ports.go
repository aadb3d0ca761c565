package proxy

import (
	"maps"
	"net"
	"slices"
	"strconv"
)

// BrokerPort is the port on which the proxy stands for one broker, with that broker's own address.
// Its JSON is stored between runs.
type BrokerPort struct {
	Broker  int32  `json:"broker"`
	Port    int    `json:"port"`
	Address string `json:"address"`
}

// port is where the proxy stands for one broker, or for the bootstrap list if broker is -1.
type port struct {
	*net.TCPListener
	broker int32
	// upstream is guarded by the proxy's lock, since a broker can come back at another address.
	upstream string
}

func (p *port) number() int { return p.Addr().(*net.TCPAddr).Port }

func listen(host string, number int) (*net.TCPListener, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(number)))
	if err != nil {
		return nil, err
	}
	return listener.(*net.TCPListener), nil
}

// reopenPorts opens the ports of an earlier run, since clients that have outlived that run still go to them.
func (p *Proxy) reopenPorts(earlier []BrokerPort) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, known := range earlier {
		if err := p.openPort(known.Broker, known.Port, known.Address); err != nil {
			return err
		}
	}
	return nil
}

// portsFor takes the brokers' own addresses, and gives their ports. It opens those that are not open yet, in the order
// of the brokers' ids, so that a cluster gets the same ports in every run.
func (p *Proxy) portsFor(addresses map[int32]string) (map[int32]int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	ports, changed := map[int32]int{}, false
	for _, broker := range slices.Sorted(maps.Keys(addresses)) {
		address := addresses[broker]
		if p.brokers[broker] == nil {
			if err := p.openPort(broker, p.nextPort(), address); err != nil {
				return nil, err
			}
			changed = true
		}
		at := p.brokers[broker]
		changed = changed || at.upstream != address
		at.upstream, ports[broker] = address, at.number()
	}
	if changed && p.options.PortsChanged != nil {
		p.options.PortsChanged(p.brokerPorts())
	}
	return ports, nil
}

func (p *Proxy) nextPort() int {
	if p.options.Port == 0 {
		return 0
	}
	return p.options.Port + 1 + len(p.brokers)
}

// openPort takes a free port if the wanted one is in use.
func (p *Proxy) openPort(broker int32, wanted int, upstream string) error {
	if p.closed {
		return net.ErrClosed
	}
	listener, err := listen(p.options.Listen, wanted)
	if err != nil {
		listener, err = listen(p.options.Listen, 0)
	}
	if err != nil {
		return err
	}
	p.brokers[broker] = &port{listener, broker, upstream}
	p.serve(p.brokers[broker])
	return nil
}

func (p *Proxy) brokerPorts() (ports []BrokerPort) {
	for _, broker := range slices.Sorted(maps.Keys(p.brokers)) {
		ports = append(ports, BrokerPort{broker, p.brokers[broker].number(), p.brokers[broker].upstream})
	}
	return ports
}
