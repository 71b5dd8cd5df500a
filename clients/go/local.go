package streamdisc

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	pb "streamdisc/streamdiscv1"
)

const (
	defaultReportEvery = 10 * time.Second
	reportTimeout      = 2 * time.Second
)

// FollowOptions configure a LocalDiscretizer.
type FollowOptions struct {
	// Start is a version to use until the server answers, as from LoadSnapshot.
	Start *Snapshot
	// ReportEvery is how often to send bin counts for drift monitoring.
	// Zero means 10 seconds; a negative duration means never.
	ReportEvery time.Duration
	// OnChange is called with the server's active version, and again whenever that changes.
	// Following waits for it, so it must not call Close.
	OnChange func(*Snapshot)
}

// A LocalDiscretizer follows a stream's active version, and keeps the last one while the server
// is away. It is safe for concurrent use.
type LocalDiscretizer struct {
	service pb.DiscretizerServiceClient
	stream  string
	options FollowOptions
	state   atomic.Pointer[state]
	stop    context.CancelFunc
	running sync.WaitGroup
}

type state struct {
	snapshot *Snapshot
	source   *pb.WatchResponse // nil for the starting version
	err      error
}

// Follow returns a local discretizer, which runs until it is closed. Without options.Start it
// first fetches the active version, within ctx, and fails if it cannot.
func (c *Client) Follow(ctx context.Context, stream string, options FollowOptions) (*LocalDiscretizer, error) {
	if options.ReportEvery == 0 {
		options.ReportEvery = defaultReportEvery
	}
	l := &LocalDiscretizer{service: c.Service, stream: stream, options: options}
	l.state.Store(&state{snapshot: options.Start})
	if options.Start == nil {
		if err := l.fetch(ctx); err != nil {
			return nil, err
		}
	}
	ctx, l.stop = context.WithCancel(context.Background())
	l.spawn(func() { l.follow(ctx) })
	if options.ReportEvery > 0 {
		l.spawn(func() { l.keepReporting(ctx) })
	}
	return l, nil
}

// Current returns the version in use. Hold on to it to bin a whole row or batch under one version.
func (l *LocalDiscretizer) Current() *Snapshot {
	return l.state.Load().snapshot
}

// Err says why Current may be out of date. It is nil once the server has answered again.
func (l *LocalDiscretizer) Err() error {
	return l.state.Load().err
}

// Close stops following and sends the last counts. Current goes on working.
func (l *LocalDiscretizer) Close() {
	l.stop()
	l.running.Wait()
	l.report(l.state.Load())
}

func (l *LocalDiscretizer) spawn(run func()) {
	l.running.Add(1)
	go func() {
		defer l.running.Done()
		run()
	}()
}

func (l *LocalDiscretizer) fetch(ctx context.Context) error {
	found, err := l.service.GetStream(ctx, &pb.GetStreamRequest{Stream: l.stream})
	if err != nil {
		return err
	}
	stream := found.GetStream()
	active, err := l.service.GetVersion(ctx, &pb.GetVersionRequest{Stream: l.stream, Version: ByNumber(stream.GetActiveVersion())})
	if err != nil {
		return err
	}
	return l.apply(&pb.WatchResponse{StreamId: stream.GetId(), Revision: stream.GetRevision(), Version: active.Version})
}

func (l *LocalDiscretizer) follow(ctx context.Context) {
	for failures := 0; ; failures++ {
		answered, err := l.watch(ctx)
		if answered {
			failures = 0
		}
		old := l.state.Load()
		l.state.Store(&state{old.snapshot, old.source, err})
		if !pause(ctx, failures) {
			return
		}
	}
}

// watch applies changes until the call fails.
func (l *LocalDiscretizer) watch(ctx context.Context) (answered bool, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	changes, err := l.service.Watch(ctx, &pb.WatchRequest{Stream: l.stream})
	if err != nil {
		return false, err
	}
	for ; ; answered = true {
		change, err := changes.Recv()
		if err == nil {
			err = l.apply(change)
		}
		if err != nil {
			return answered, err
		}
	}
}

// apply ignores version numbers: a rollback lowers them and a re-creation reuses them.
func (l *LocalDiscretizer) apply(change *pb.WatchResponse) error {
	old := l.state.Load()
	if change.StreamId == old.source.GetStreamId() && change.Revision == old.source.GetRevision() {
		l.state.Store(&state{snapshot: old.snapshot, source: old.source})
		return nil
	}
	snapshot, err := NewSnapshot(change.Version)
	if err != nil {
		return err
	}
	l.state.Store(&state{snapshot: snapshot, source: change})
	l.spawn(func() { l.report(old) })
	if l.options.OnChange != nil {
		l.options.OnChange(snapshot)
	}
	return nil
}

func (l *LocalDiscretizer) keepReporting(ctx context.Context) {
	ticker := time.NewTicker(l.options.ReportEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			l.report(l.state.Load())
		case <-ctx.Done():
			return
		}
	}
}

func (l *LocalDiscretizer) report(s *state) {
	if l.options.ReportEvery < 0 || s.source == nil {
		return
	}
	counts := s.snapshot.takeCounts()
	if len(counts) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), reportTimeout)
	defer cancel()
	// Monitoring is best effort: counts that cannot be delivered are dropped.
	_, _ = l.service.ReportBins(ctx, &pb.ReportBinsRequest{
		Stream: l.stream, StreamId: s.source.StreamId, Version: s.snapshot.version.GetNumber(), Attributes: counts,
	})
}
