package streamdisc

import (
	"math"
	"reflect"
	"strings"
	"testing"
)

func TestLabelsKeepTheirKinds(t *testing.T) {
	parts, err := Batch{Labels: []Label{"1", 1, true, nil, uint8(1)}}.split()
	check(t, err)
	classes, codes := parts[0].Classes, parts[0].Labels
	if !reflect.DeepEqual(codes, []int32{0, 1, 2, -1, 1}) ||
		classes[0].GetText() != "1" || classes[1].GetInteger() != 1 || !classes[2].GetBoolean() {
		t.Errorf("got %v", parts[0])
	}
}

func TestPartsHoldEveryRowOnceInOrder(t *testing.T) {
	x := make([]float64, 200_000)
	for i := range x {
		x[i] = float64(i)
	}
	parts, err := Batch{Numeric: map[string][]float64{"x": x}, Weights: x}.split()
	check(t, err)
	var values, weights []float64
	for _, part := range parts {
		values, weights = append(values, part.Columns[0].Values...), append(weights, part.Weights...)
	}
	if len(parts) < 2 || !reflect.DeepEqual(values, x) || !reflect.DeepEqual(weights, x) {
		t.Errorf("got %d values and %d weights in %d parts", len(values), len(weights), len(parts))
	}
}

func TestBadBatchIsRefusedWithItsCause(t *testing.T) {
	for cause, batch := range map[string]Batch{
		"labels has 1 rows, not 2": {Labels: []Label{0}},
		"0.5 (float64) is not":     {Labels: []Label{0, 0.5}},
		"(uint64) is not":          {Labels: []Label{0, uint64(math.MaxUint64)}},
		"colour: [] ([]int)":       {Nominal: map[string][]Label{"colour": {"red", []int{}}}},
		"not -1":                   {Weights: []float64{1, -1}},
	} {
		batch.Numeric = map[string][]float64{"x": {1, 2}}
		if _, err := batch.split(); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("want %q, got %v", cause, err)
		}
	}
}
