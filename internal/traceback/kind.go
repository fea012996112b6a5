package traceback

// Kind says what made a program print a dump.
type Kind string

// The kinds. Package parser says what each means.
const (
	Panic          Kind = "panic"
	FatalError     Kind = "fatal_error"
	FatalSignal    Kind = "signal"
	TestTimeout    Kind = "test_timeout"
	LogFatal       Kind = "log_fatal"
	RecoveredPanic Kind = "recovered_panic"
	DataRace       Kind = "data_race"
	StackDump      Kind = "stack_dump"
)

// Fatal reports whether a process that prints this kind of dump has died.
func (k Kind) Fatal() bool {
	return k == Panic || k == FatalError || k == FatalSignal || k == TestTimeout || k == LogFatal
}
