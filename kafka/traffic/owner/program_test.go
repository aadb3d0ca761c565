package owner

import (
	"strings"
	"testing"
)

func TestAProcessIsNamedByWhatItRuns(t *testing.T) {
	t.Parallel()
	for commandLine, want := range map[string]string{
		"/usr/bin/kcat -b localhost -X sasl.password=secret":        "kcat",
		"/opt/venv/bin/python3.12 -u -W ignore billing.py --secret": "billing.py",
		"python -m shop.billing":                                    "shop.billing",
		"python -c password='secret'":                               "python",
		"python main.py":                                            "billing/main.py",
		"python ../audit/src/app.py":                                "audit/app.py",
		"node --require tracing.js dist/index.js":                   "billing/index.js",
		"java -Xmx1g -Dpassword=secret -jar target/orders-1.2.jar":  "orders-1.2.jar",
		"java -cp libs/* com.example.OrderService --secret":         "OrderService",
		"java @options com.example.orders.Main":                     "orders.Main",
		`C:\dotnet\dotnet.exe exec C:\shop\Shipping.dll`:            "Shipping.dll",
		"/tmp/go-build1/b001/exe/gateway":                           "gateway",
	} {
		if got := programOf(strings.Fields(commandLine), "/srv/billing"); got != want {
			t.Errorf("%s is named %q, not %q", commandLine, got, want)
		}
	}
}
