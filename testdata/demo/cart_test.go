package main

import "testing"

func TestEmptyCartCostsNothing(t *testing.T) {
	if got := Total(nil); got != 0 {
		t.Errorf("Total() = %d, want 0", got)
	}
}

func TestSmallOrderPaysShipping(t *testing.T) {
	if got := Total([]Item{{"Tea", 450, 2}}); got != 1390 {
		t.Errorf("Total() = %d, want 1390", got)
	}
}

func TestLargeOrderShipsFree(t *testing.T) {
	if got := Total([]Item{{"Teapot", 2500, 2}}); got != 5000 {
		t.Errorf("Total() = %d, want 5000", got)
	}
}
