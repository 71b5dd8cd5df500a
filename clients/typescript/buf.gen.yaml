version: v2
clean: true
inputs:
  - directory: ../../protos
    types: [streamdisc.v1.DiscretizerService, streamdisc.v1.VersionFile]
plugins:
  - local: protoc-gen-ts_proto
    out: src/generated
    strategy: all
    opt:
      - outputServices=generic-definitions
      - outputIndex=true
      - importSuffix=.js
      - useExactTypes=false
