// Command cgo fails in C code, in the way that its argument names.
package main

/*
#include <stdio.h>
#include <stdlib.h>

static void poke(int *p) { *(volatile int *)p = 1; }
static void verify(void) { fputs("codec: state is corrupt\n", stderr); abort(); }

static void illegal(void) {
#ifdef __aarch64__
	__asm__(".inst 0");
#else
	__builtin_trap();
#endif
}
*/
import "C"

import "os"

func main() {
	switch os.Args[1] {
	case "segv":
		C.poke(nil)
	case "abort":
		C.verify()
	case "illegal":
		C.illegal()
	}
}
