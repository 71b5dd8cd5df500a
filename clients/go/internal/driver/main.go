// Driver obeys one command a line. tests/clients/driver.py describes the commands.
package main

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"math/rand"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"google.golang.org/grpc/status"
	"streamdisc"
	pb "streamdisc/streamdiscv1"
)

var (
	ctx     = context.Background()
	client  *streamdisc.Client
	local   *streamdisc.LocalDiscretizer
	changes atomic.Int64
)

func main() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		words := append(strings.Split(lines.Text(), "\t"), "")
		answer, err := obey(words[0], words[1:])
		if refusal, ok := status.FromError(err); ok {
			fmt.Println(refusal.Code(), strings.Trim(fmt.Sprint(answer), "[]"), refusal.Message())
		} else {
			fmt.Println("ERROR", err)
		}
	}
}

// obey runs a command. Its words end in an empty one, which stands for an optional word left out.
func obey(command string, words []string) (answer []any, err error) {
	switch command {
	case "connect":
		options := streamdisc.Options{Token: os.Getenv("STREAMDISC_TOKEN"), TLS: tlsConfig(), Timeout: milliseconds(words[1])}
		client, err = streamdisc.NewClient(words[0], options)
	case "learn":
		reply, err := client.Learn(ctx, words[0], batch(ramp(words[1]), words[2]))
		return []any{reply.GetExamples(), reply.GetDuplicate()}, err
	case "discretize":
		return discretize(words[0], ramp(words[1]), words[2])
	case "follow":
		options := streamdisc.FollowOptions{OnChange: func(*streamdisc.Snapshot) { changes.Add(1) }}
		if options.ReportEvery = milliseconds(words[1]); options.ReportEvery == 0 {
			options.ReportEvery = -1
		}
		if words[2] != "" {
			options.Start = must(streamdisc.LoadSnapshot(words[2]))
		}
		local, err = client.Follow(ctx, words[0], options)
	case "bin":
		answer = []any{local.Current().Bin("x", must(strconv.ParseFloat(words[0], 64)))}
	case "state":
		health := map[bool]string{true: "live", false: "stale"}[local.Err() == nil]
		answer = []any{local.Current().Version().Number, changes.Load(), health}
	case "save":
		err = local.Current().Save(words[0])
	case "close":
		local.Close()
	case "time":
		answer = timeBinning(must(streamdisc.LoadSnapshot(words[0])), must(strconv.Atoi(words[1])))
	}
	return answer, err
}

func tlsConfig() *tls.Config {
	if os.Getenv("STREAMDISC_CA") == "" {
		return nil
	}
	config := &tls.Config{RootCAs: x509.NewCertPool()}
	config.RootCAs.AppendCertsFromPEM(must(os.ReadFile(os.Getenv("STREAMDISC_CA"))))
	if cert := os.Getenv("STREAMDISC_CERT"); cert != "" {
		config.Certificates = []tls.Certificate{must(tls.LoadX509KeyPair(cert, os.Getenv("STREAMDISC_KEY")))}
	}
	return config
}

func batch(x []float64, requestID string) streamdisc.Batch {
	parity, labels, weights := make([]any, len(x)), make([]any, len(x)), make([]float64, len(x))
	for i, value := range x {
		parity[i], labels[i], weights[i] = []any{nil, "odd"}[i%2], []any{"1", 1}[int(value)/50], 2
	}
	return streamdisc.Batch{
		Numeric: map[string][]float64{"x": x}, Nominal: map[string][]any{"parity": parity},
		Labels: labels, Weights: weights, RequestID: requestID,
	}
}

func discretize(stream string, x []float64, tag string) ([]any, error) {
	query := streamdisc.Query{Numeric: map[string][]float64{"x": x}, Output: pb.Output_OUTPUT_LABEL}
	if tag != "" {
		query.Version = streamdisc.ByTag(tag)
	}
	reply, err := client.Discretize(ctx, stream, query)
	if err != nil {
		return nil, err
	}
	var sum int32
	for _, bin := range reply.Columns["x"].Bins {
		sum += bin
	}
	return []any{reply.Version, sum, len(reply.Columns["x"].Labels)}, nil
}

func timeBinning(snapshot *streamdisc.Snapshot, rows int) []any {
	values, bins := make([]float64, rows), make([]int32, rows)
	for i := range values {
		values[i] = rand.Float64()
	}
	start := time.Now()
	for i, value := range values {
		bins[i] = snapshot.Bin("x", value)
	}
	singly := time.Since(start)
	snapshot.Bins("x", values)
	return []any{float64(singly) / float64(rows), float64(time.Since(start)-singly) / float64(rows)}
}

func ramp(rows string) []float64 {
	x := make([]float64, must(strconv.Atoi(rows)))
	for i := range x {
		x[i] = float64(i % 100)
	}
	return x
}

func milliseconds(word string) time.Duration {
	return must(time.ParseDuration(word + "ms"))
}

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}
