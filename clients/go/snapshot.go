package streamdisc

import (
	"fmt"
	"math"
	"os"
	"sync/atomic"

	"google.golang.org/protobuf/encoding/protojson"
	pb "streamdisc/streamdiscv1"
)

// Missing is the bin of NaN. The k-th special value has bin -2-k.
const Missing = -1

const fileFormat = 1

// A Snapshot is one version, ready to apply in process. It is safe for concurrent use, and its
// cuts never change. Pass a float32 as float64(x).
type Snapshot struct {
	version    *pb.Version
	attributes map[string]*attribute
	unbinned   map[string]bool
}

// NewSnapshot checks a version and prepares it. The version must not be changed afterwards.
func NewSnapshot(version *pb.Version) (*Snapshot, error) {
	s := &Snapshot{version, map[string]*attribute{}, map[string]bool{}}
	for _, name := range version.GetUnbinned() {
		s.unbinned[name.Name] = true
	}
	for _, bins := range version.GetBins() {
		valid := len(bins.Representatives) == len(bins.Cuts)+1
		for i, cut := range bins.Cuts {
			valid = valid && finite(cut) && (i == 0 || bins.Cuts[i-1] < cut)
		}
		if !valid {
			return nil, fmt.Errorf("%s needs finite, increasing cuts and a representative for each bin", bins.Name)
		}
		s.attributes[bins.Name] = newAttribute(bins)
	}
	return s, nil
}

// LoadSnapshot reads a version file, as any of the clients writes it.
func LoadSnapshot(path string) (*Snapshot, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var file pb.VersionFile
	if err := (protojson.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(text, &file); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if file.Format != fileFormat || file.Version == nil {
		return nil, fmt.Errorf("%s is not a version file of format %d", path, fileFormat)
	}
	return NewSnapshot(file.Version)
}

// Save writes a version file. A reader sees the old file or the new one, never a part.
func (s *Snapshot) Save(path string) error {
	text, err := protojson.Marshal(&pb.VersionFile{Format: fileFormat, Version: s.version})
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path+"."+randomID(), os.O_WRONLY|os.O_CREATE|os.O_EXCL|os.O_SYNC, 0o666)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if _, err := file.Write(text); err != nil {
		file.Close()
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// Version returns the version's number, cuts, labels and class counts. Do not change it.
func (s *Snapshot) Version() *pb.Version {
	return s.version
}

// Bin returns the index of the value's bin. An attribute that the version lacks has one bin.
func (s *Snapshot) Bin(attribute string, value float64) int32 {
	return s.attribute(attribute).count(value)
}

// Bins is Bin for each of many values.
func (s *Snapshot) Bins(attribute string, values []float64) []int32 {
	a := s.attribute(attribute)
	bins := make([]int32, len(values))
	tally := make([]uint64, len(a.tally))
	for i, value := range values {
		if bins[i] = a.locate(value); bins[i] >= Missing {
			tally[bins[i]+1]++
		}
	}
	for i, count := range tally {
		if count > 0 {
			a.tally[i].Add(count)
		}
	}
	return bins
}

// Representative returns a number inside the value's bin that, unlike its index, outlasts a new
// cut. It is NaN for NaN, and the value itself if the stream does not bin the attribute.
func (s *Snapshot) Representative(attribute string, value float64) float64 {
	if s.unbinned[attribute] {
		return value
	}
	a := s.attribute(attribute)
	switch bin := a.count(value); {
	case bin == Missing:
		return math.NaN()
	case bin < 0:
		return a.special[-2-bin]
	default:
		return a.representatives[bin]
	}
}

func (s *Snapshot) attribute(name string) *attribute {
	if a, ok := s.attributes[name]; ok {
		return a
	}
	return unlisted
}

// takeCounts returns the values binned since the last call.
func (s *Snapshot) takeCounts() (taken []*pb.BinCounts) {
	for name, a := range s.attributes {
		tally, total := make([]uint64, len(a.tally)), uint64(0)
		for i := range tally {
			tally[i] = a.tally[i].Swap(0)
			total += tally[i]
		}
		if total > 0 {
			taken = append(taken, &pb.BinCounts{Name: name, Missing: tally[0], Counts: tally[1:]})
		}
	}
	return taken
}

type attribute struct {
	tops            []float64 // each bin's upper end: the cuts, then infinity
	special         []float64
	representatives []float64
	tally           []atomic.Uint64 // missing values, then each bin
}

var unlisted = newAttribute(&pb.Bins{Representatives: []float64{0}})

func newAttribute(bins *pb.Bins) *attribute {
	tops := append(append([]float64{}, bins.Cuts...), math.Inf(1))
	return &attribute{tops, bins.Special, bins.Representatives, make([]atomic.Uint64, len(tops)+1)}
}

func (a *attribute) count(value float64) int32 {
	bin := a.locate(value)
	if bin >= Missing {
		a.tally[bin+1].Add(1)
	}
	return bin
}

func (a *attribute) locate(value float64) int32 {
	if math.IsNaN(value) {
		return Missing
	}
	for k, special := range a.special {
		if special == value {
			return int32(-2 - k)
		}
	}
	// Binary search by arithmetic, as the processor would mispredict half of its branches.
	bin := 0
	for left := len(a.tops); left > 1; left -= left >> 1 {
		half, above := left>>1, 0
		if a.tops[bin+half-1] < value {
			above = 1
		}
		bin += half & -above
	}
	return int32(bin)
}
