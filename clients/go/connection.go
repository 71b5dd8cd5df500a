package streamdisc

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"net"
	"regexp"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	pb "streamdisc/streamdiscv1"
)

const (
	defaultTimeout = 60 * time.Second
	shortestPause  = 50 * time.Millisecond
	longestPause   = 2 * time.Second
)

var tokenPattern = regexp.MustCompile(`^[!-~]*$`)

// Options configure a Client. The zero value suits a server on loopback.
type Options struct {
	Token string
	// TLS names the roots to trust in place of the system's, and a certificate for mutual TLS.
	TLS *tls.Config
	// Insecure, without TLS, uses plain text also to an address that is not loopback.
	Insecure bool
	// Timeout bounds each request, retries included, if its context has no deadline.
	// Zero means 60 seconds.
	Timeout time.Duration
}

// A Client talks to one server. It is safe for concurrent use.
type Client struct {
	// Service makes any call. Unary ones have the deadline, and are retried while the server
	// is Unavailable, under a request id that is made if left out.
	Service pb.DiscretizerServiceClient
	conn    *grpc.ClientConn
}

// NewClient returns a client of the server at "host:port", without waiting for a connection.
// Loopback is plain text unless options.TLS is set; the rest is TLS.
func NewClient(address string, options Options) (*Client, error) {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	if !tokenPattern.MatchString(options.Token) {
		return nil, errors.New("a token must be printable ASCII, with no spaces or line breaks")
	}
	if options.Timeout == 0 {
		options.Timeout = defaultTimeout
	}
	transport := grpc.WithTransportCredentials(credentials.NewTLS(options.TLS))
	if options.plainText(host) {
		transport = grpc.WithInsecure()
	}
	reconnect := backoff.DefaultConfig
	reconnect.BaseDelay, reconnect.MaxDelay = shortestPause, longestPause
	// Dial and WithInsecure last through gRPC 1.x; Debian 12's gRPC predates their successors.
	conn, err := grpc.Dial(address, transport,
		grpc.WithPerRPCCredentials(bearer(options.Token)),
		grpc.WithUnaryInterceptor(options.invoke),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: reconnect, MinConnectTimeout: 20 * time.Second}),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 30 * time.Second}),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(64<<20)))
	if err != nil {
		return nil, err
	}
	return &Client{Service: pb.NewDiscretizerServiceClient(conn), conn: conn}, nil
}

// Close closes the connection. Close the client's local discretizers first.
func (c *Client) Close() error {
	return c.conn.Close()
}

func (o Options) plainText(host string) bool {
	return o.TLS == nil && (o.Insecure || host == "localhost" || net.ParseIP(host).IsLoopback())
}

type bearer string

func (token bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	if token == "" {
		return nil, nil
	}
	return map[string]string{"authorization": "Bearer " + string(token)}, nil
}

// RequireTransportSecurity is false because NewClient decides where plain text is allowed.
func (bearer) RequireTransportSecurity() bool { return false }

// invoke gives a unary call its deadline, request id and retries.
func (o Options) invoke(ctx context.Context, method string, request, reply any,
	conn *grpc.ClientConn, send grpc.UnaryInvoker, options ...grpc.CallOption) error {
	if _, set := ctx.Deadline(); !set {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, o.Timeout)
		defer cancel()
	}
	switch request.(type) {
	case *pb.ReportBinsRequest, *pb.DeleteStreamRequest:
		// A repeat would count bins twice, or delete the stream's successor.
		return send(ctx, method, request, reply, conn, options...)
	}
	request = withRequestID(request.(proto.Message))
	for failures := 0; ; failures++ {
		err := send(ctx, method, request, reply, conn, options...)
		if status.Code(err) != codes.Unavailable || !pause(ctx, failures) {
			return err
		}
	}
}

// withRequestID fills in an empty request id on a copy, as the caller may reuse the message.
func withRequestID(request proto.Message) proto.Message {
	field := request.ProtoReflect().Descriptor().Fields().ByName("request_id")
	if field == nil || request.ProtoReflect().Has(field) {
		return request
	}
	request = proto.Clone(request)
	request.ProtoReflect().Set(field, protoreflect.ValueOfString(randomID()))
	return request
}

// pause waits twice as long after each failure in a row, jittered so that clients spread out.
// It returns false if ctx ends first.
func pause(ctx context.Context, failures int) bool {
	limit := longestPause
	if failures < 6 {
		limit = shortestPause << failures
	}
	jitter := time.Duration(binary.BigEndian.Uint32(randomBytes(4))) % (limit / 2)
	select {
	case <-time.After(limit - jitter):
		return true
	case <-ctx.Done():
		return false
	}
}

func randomID() string {
	return hex.EncodeToString(randomBytes(16))
}

func randomBytes(n int) []byte {
	bytes := make([]byte, n)
	if _, err := rand.Read(bytes); err != nil {
		panic(err)
	}
	return bytes
}
