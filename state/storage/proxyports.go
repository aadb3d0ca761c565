package storage

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/adrg/xdg"

	"batchscope/kafka/traffic/proxy"
)

// ProxyPorts is the port that a proxy gave each broker. It is stored in this form, so its JSON names must not change.
type ProxyPorts struct {
	Version int                `json:"version"`
	Brokers []proxy.BrokerPort `json:"brokers"`
}

// proxyPortsPath names a file for each pair of a proxy's bootstrap port and its cluster's bootstrap list.
func proxyPortsPath(port int, cluster string) string {
	return hashedPath(filepath.Join(xdg.StateHome, "batchscope", "proxy"), fmt.Sprint(port, " ", cluster))
}

// LoadProxyPorts gives the ports of the last proxy on this port and for this cluster, or none if there has been none.
func LoadProxyPorts(port int, cluster string) ([]proxy.BrokerPort, error) {
	path := proxyPortsPath(port, cluster)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var stored ProxyPorts
	if json.Unmarshal(data, &stored) != nil || stored.Version != storeVersion {
		return nil, fmt.Errorf("%s is damaged, or a newer batchscope wrote it", path)
	}
	return stored.Brokers, nil
}

// SaveProxyPorts stores what LoadProxyPorts gives.
func SaveProxyPorts(port int, cluster string, brokers []proxy.BrokerPort) error {
	return write(proxyPortsPath(port, cluster), ProxyPorts{storeVersion, brokers})
}
