package crash

// An Origin says where and when a dump was logged.
type Origin struct{}

// An End is a reason to close a dump.
type End string

// The reasons.
const (
	Complete End = "complete" // a line showed that it was over
	Idle     End = "idle"     // no more came
	Limited  End = "limit"    // it was too large or took too long
	Shutdown End = "shutdown" // its reader stopped
)
