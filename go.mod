module github.com/otel-gocrash/gocrash

go 1.26.0
