package shop

var takings int

// refund panics with words that do not say so.
func refund() error {
	if takings == 0 {
		panic("the till is empty")
	}
	return nil
}
