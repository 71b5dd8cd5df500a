package streamdisc

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"google.golang.org/protobuf/proto"
	pb "streamdisc/streamdiscv1"
)

type vector struct {
	Attribute, Value, Representative, Why string
	Float32                               bool
	Bin                                   int32
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readVectors(t *testing.T) (*Snapshot, []vector) {
	text, err := os.ReadFile("../vectors.json")
	check(t, err)
	var vectors struct {
		Attributes []*pb.Bins
		Cases      []vector
	}
	check(t, json.Unmarshal(text, &vectors))
	snapshot, err := NewSnapshot(&pb.Version{Number: 3, Bins: vectors.Attributes})
	check(t, err)
	return snapshot, vectors.Cases
}

func TestSharedVectors(t *testing.T) {
	snapshot, cases := readVectors(t)
	for _, c := range cases {
		value, err := strconv.ParseFloat(c.Value, 64)
		check(t, err)
		want, err := strconv.ParseFloat(c.Representative, 64)
		check(t, err)
		if c.Float32 {
			value = float64(float32(value))
		}
		bin, bins := snapshot.Bin(c.Attribute, value), snapshot.Bins(c.Attribute, []float64{value})
		got := snapshot.Representative(c.Attribute, value)
		if bin != c.Bin || bins[0] != c.Bin || math.Float64bits(got) != math.Float64bits(want) {
			t.Errorf("%+v: got bin %d, bins %d, representative %v", c, bin, bins, got)
		}
	}
}

func TestUnbinnedAttributeRepresentsItself(t *testing.T) {
	snapshot, err := NewSnapshot(&pb.Version{Unbinned: []*pb.Name{{Name: "raw"}}})
	check(t, err)
	if got := snapshot.Representative("raw", 7.5); got != 7.5 {
		t.Errorf("got %v", got)
	}
}

func TestSavedVersionLoadsUnchanged(t *testing.T) {
	snapshot, _ := readVectors(t)
	directory := t.TempDir()
	path := filepath.Join(directory, "saved.json")
	check(t, snapshot.Save(path))
	loaded, err := LoadSnapshot(path)
	check(t, err)
	if files, _ := os.ReadDir(directory); len(files) != 1 || !proto.Equal(loaded.Version(), snapshot.Version()) {
		t.Errorf("loaded %v among %v", loaded.Version(), files)
	}
}

func TestDamagedFileIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "damaged.json")
	holding := func(bins string) string { return `{"format": 1, "version": {"bins": [` + bins + `]}}` }
	for _, text := range []string{
		`{"format": 1, "vers`,
		`{"format": 1}`,
		`{"format": 2, "version": {}}`,
		holding(`{"cuts": [2, 1], "representatives": [0, 1, 2]}`),
		holding(`{"cuts": ["NaN"], "representatives": [0, 1]}`),
		holding(`{"cuts": [1], "representatives": [0]}`),
	} {
		check(t, os.WriteFile(path, []byte(text), 0o600))
		if _, err := LoadSnapshot(path); err == nil {
			t.Errorf("loaded %s", text)
		}
	}
}

func TestEachValueIsCountedOnceAcrossGoroutines(t *testing.T) {
	snapshot, _ := readVectors(t)
	var running sync.WaitGroup
	for i := 0; i < 100; i++ {
		running.Add(1)
		go func() {
			defer running.Done()
			snapshot.Bins("coded", []float64{1, 2, 30, math.NaN(), -999})
			snapshot.Representative("coded", 15)
			snapshot.Bin("unknown", 1)
		}()
	}
	running.Wait()
	want := &pb.BinCounts{Name: "coded", Counts: []uint64{200, 100, 100}, Missing: 100}
	if got := snapshot.takeCounts(); len(got) != 1 || !proto.Equal(got[0], want) {
		t.Errorf("got %v", got)
	}
	if got := snapshot.takeCounts(); len(got) != 0 {
		t.Errorf("got %v again", got)
	}
}
