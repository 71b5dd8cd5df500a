"""The service benchmark's peer: handlers that only parse the request and reply.

Learn also appends the request to a file and syncs it, on a thread so as not to block other calls.
"""

import asyncio
import os
import sys

import grpc

from streamdisc.v1 import discretize_pb2, learn_pb2, service_pb2_grpc


class Bare(service_pb2_grpc.DiscretizerServiceServicer):
    def __init__(self, file):
        self.file = file

    async def Discretize(self, request, context):
        return discretize_pb2.DiscretizeResponse(version=1)

    async def Learn(self, request, context):
        await asyncio.to_thread(self.save, request.SerializeToString())
        return learn_pb2.LearnResponse(version=1)

    def save(self, data):
        self.file.write(data)
        os.fsync(self.file.fileno())


async def serve(file):
    server = grpc.aio.server()
    service_pb2_grpc.add_DiscretizerServiceServicer_to_server(Bare(file), server)
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    print(f"127.0.0.1:{port}", flush=True)
    await server.wait_for_termination()


if __name__ == "__main__":
    with open(sys.argv[1], "ab", buffering=0) as file:
        asyncio.run(serve(file))
