version: v2
clean: true
inputs:
  - directory: ../../protos
    types: [streamdisc.v1.DiscretizerService, streamdisc.v1.VersionFile]
plugins:
  - local: protoc-gen-go
    out: streamdiscv1
    opt: module=streamdisc/streamdiscv1
    include_imports: true
  - local: protoc-gen-go-grpc
    out: streamdiscv1
    opt: module=streamdisc/streamdiscv1
    include_imports: true
