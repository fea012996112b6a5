// Package suite has tests for a tool to report on.
package suite

import (
	"testing"

	"example.com/libraries/shop"
)

func TestTotal(t *testing.T) { t.Log((*shop.Order)(nil).Total()) }

func TestStock(t *testing.T) { t.Error("the item is sold out") }
