package gocrashsentryexporter

import "go.opentelemetry.io/collector/featuregate"

// The generated tests turn this gate on and off, and the oldest collectors that are supported lack it.
// Where it exists, registering it fails and changes nothing.
var _, _ = featuregate.GlobalRegistry().Register("pkg.exporterhelper.queueBatchEnabled", featuregate.StageAlpha)
