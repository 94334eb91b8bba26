package main

// Item is a line of a cart. Prices are in cents.
type Item struct {
	Name     string `json:"name"`
	Price    int    `json:"price"`
	Quantity int    `json:"quantity"`
}

const (
	shipping         = 490
	freeShippingFrom = 5000
)

// Total is what the items cost, with shipping.
func Total(items []Item) int {
	sum := 0
	for _, item := range items {
		sum += item.Price * item.Quantity
	}
	if sum == 0 || sum >= freeShippingFrom {
		return sum
	}
	return sum + shipping
}
