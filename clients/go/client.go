// Package streamdisc is a client for a streamdisc server, with a local discretizer that follows
// a stream's cuts and applies them in process.
//
// The server's refusals are gRPC status errors: read them with status.Code.
package streamdisc

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"
	pb "streamdisc/streamdiscv1"
)

// The server takes 128 characters; the rest is for the number of a part.
const longestRequestID = 120

// CreateStream creates a stream. Nil settings are the defaults.
func (c *Client) CreateStream(ctx context.Context, stream string, settings *pb.Settings) (*pb.Stream, error) {
	reply, err := c.Service.CreateStream(ctx, &pb.CreateStreamRequest{Stream: stream, Settings: settings})
	return reply.GetStream(), err
}

// Learn learns each row once. A large batch goes in parts, each applied whole or not at all.
func (c *Client) Learn(ctx context.Context, stream string, batch Batch) (*pb.LearnResponse, error) {
	id := batch.RequestID
	if id == "" {
		id = randomID()
	} else if len(id) > longestRequestID {
		return nil, fmt.Errorf("a request id has at most %d bytes", longestRequestID)
	}
	parts, err := batch.split()
	if err != nil {
		return nil, err
	}
	reply := &pb.LearnResponse{Duplicate: true}
	for i, rows := range parts {
		request := &pb.LearnRequest{Stream: stream, RequestId: id, Input: &pb.LearnRequest_Rows{Rows: rows}}
		if i > 0 {
			request.RequestId = fmt.Sprintf("%s/%d", id, i)
		}
		next, err := c.Service.Learn(ctx, request)
		if err != nil {
			return nil, err
		}
		next.Duplicate = next.Duplicate && reply.Duplicate
		reply = next
	}
	return reply, nil
}

// Refresh reruns the algorithm on every row learned, and returns the active version.
func (c *Client) Refresh(ctx context.Context, stream string) (*pb.Version, error) {
	reply, err := c.Service.Refresh(ctx, &pb.RefreshRequest{Stream: stream})
	return reply.GetVersion(), err
}

// ByNumber picks a version by its number.
func ByNumber(number uint64) *pb.VersionRef {
	return &pb.VersionRef{By: &pb.VersionRef_Number{Number: number}}
}

// ByTag picks a version by one of its tags.
func ByTag(tag string) *pb.VersionRef {
	return &pb.VersionRef{By: &pb.VersionRef_Tag{Tag: tag}}
}

// A Query holds values for the server to bin.
type Query struct {
	// Numeric holds each attribute's values, in slices of equal length. NaN is missing.
	Numeric map[string][]float64
	// Version is the active one if nil.
	Version *pb.VersionRef
	// Output asks for labels or representatives beside the indices.
	Output pb.Output
	// Unmonitored keeps these rows out of drift monitoring.
	Unmonitored bool
}

// Discretized answers a Query.
type Discretized struct {
	// Version is the number of the version that made every bin.
	Version uint64
	Columns map[string]*pb.BinColumn
}

// Discretize bins values on the server, all under one version however many requests it takes.
func (c *Client) Discretize(ctx context.Context, stream string, query Query) (*Discretized, error) {
	parts, err := Batch{Numeric: query.Numeric}.split()
	if err != nil {
		return nil, err
	}
	result := &Discretized{Columns: map[string]*pb.BinColumn{}}
	var streamID string
	for i, rows := range parts {
		reply, err := c.Service.Discretize(ctx, &pb.DiscretizeRequest{
			Stream: stream, Columns: rows.Columns,
			Version: query.Version, Output: query.Output, Unmonitored: query.Unmonitored,
		})
		if err != nil {
			return nil, err
		}
		if i > 0 && reply.StreamId != streamID {
			return nil, fmt.Errorf("stream %s was re-created during the call", stream)
		}
		streamID, result.Version, query.Version = reply.StreamId, reply.Version, ByNumber(reply.Version)
		for _, column := range reply.Columns {
			if i == 0 {
				result.Columns[column.Name] = column
			} else {
				proto.Merge(result.Columns[column.Name], column)
			}
		}
	}
	return result, nil
}
