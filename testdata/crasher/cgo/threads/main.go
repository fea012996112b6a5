// Command threads is linked with C, and cannot start a thread. A limit on processes would not hold
// for root, so it asks for stacks that are too large, which gives the same error.
package main

/*
#define _GNU_SOURCE
#include <pthread.h>

static void askTooMuch(void) {
	pthread_attr_t attr;
	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, (size_t)1 << 60);
	pthread_setattr_default_np(&attr);
}
*/
import "C"

import (
	"runtime"
	"time"
)

func main() {
	C.askTooMuch()
	for {
		go keepThread()
		time.Sleep(10 * time.Millisecond)
	}
}

func keepThread() {
	runtime.LockOSThread()
	time.Sleep(time.Hour)
}
