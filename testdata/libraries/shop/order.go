package shop

// An Order is what a customer owes.
type Order struct{ cents int }

var current *Order

// Total dereferences its receiver.
func (o *Order) Total() int { return o.cents }

func checkout() error {
	takings += current.Total()
	return nil
}
