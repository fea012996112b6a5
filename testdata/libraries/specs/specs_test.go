// Package specs has specs for Ginkgo to report on.
package specs

import (
	"testing"

	"github.com/onsi/ginkgo/v2"

	"example.com/libraries/shop"
)

func TestShop(t *testing.T) { ginkgo.RunSpecs(t, "Shop") }

var _ = ginkgo.Describe("an order", func() {
	ginkgo.It("has a total", func() { ginkgo.GinkgoWriter.Println((*shop.Order)(nil).Total()) })
	ginkgo.It("is in stock", func() { ginkgo.Fail("the item is sold out") })
})
