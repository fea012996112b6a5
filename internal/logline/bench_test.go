package logline

import "testing"

// BenchmarkRead measures the lines that each report of a flood has read.
func BenchmarkRead(b *testing.B) {
	const serving = "2026/01/02 10:00:00 http: panic serving 10.0.0.7:51234: runtime error: index out of range [3] with length 3"
	for name, text := range map[string]string{
		"plain":  serving,
		"syslog": "Jan  2 10:00:00 node-1 shop[5]: " + serving,
		"json":   `{"level":"info","ts":1767348000.5,"caller":"shop/main.go:9","msg":"served","path":"/cart","status":200}`,
	} {
		for step, read := range map[string]func(string) Line{"Read": Read, "Unwrap": Unwrap} {
			b.Run(step+"/"+name, func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					read(text)
				}
			})
		}
	}
}
