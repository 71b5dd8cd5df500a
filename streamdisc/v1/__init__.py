"""Messages and stubs generated from protos/streamdisc/v1 by `protos/generate`."""
