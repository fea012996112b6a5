package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARepositoryGivesTheLink(t *testing.T) {
	const (
		log = `{"msg":"starting","service":{"version":"v1.4.0"}}` +
			"\npanic: sold out\n\ngoroutine 1 [running]:\nmain.main()\n\tshop/cmd/shop/main.go:12 +0x1\n"
		flag = "--repository=shop=https://git.example.com/acme/shop"
		link = "https://git.example.com/acme/shop/blob/v1.4.0/cmd/shop/main.go#L12"
	)
	assert.Contains(t, piped(log, flag).out, "  Link         "+link+"\n")
	assert.Contains(t, piped(log, flag, "--format=json").out, `"gocrash.source.url":"`+link+`"`)
	assert.NotContains(t, piped(log).out, "Link")
}
