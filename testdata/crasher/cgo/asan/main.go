// Command asan reads memory that C has freed. It is built with -asan.
package main

// #include <stdlib.h>
import "C"

import "unsafe"

//go:noinline
func firstOf(prices *C.int) int { return int(*prices) }

func main() {
	prices := (*C.int)(C.calloc(4, C.sizeof_int))
	C.free(unsafe.Pointer(prices))
	println(firstOf(prices))
}
