//go:build go1.25
// +build go1.25

package suite

import (
	"testing"
	"testing/synctest"
)

func TestBubble(t *testing.T) { synctest.Test(t, awaitReply) }
