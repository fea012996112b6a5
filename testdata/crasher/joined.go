//go:build go1.20
// +build go1.20

package main

import (
	"errors"
	"fmt"
)

func init() { scenarios["joined"] = importRows }

// importRows panics with a value of 300 lines.
func importRows() {
	var errs []error
	for row := 1; row <= 300; row++ {
		errs = append(errs, fmt.Errorf("row %d has no price", row))
	}
	panic(errors.Join(errs...))
}
