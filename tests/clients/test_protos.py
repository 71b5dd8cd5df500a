import subprocess

from tests.clients.languages import BUF, CLIENTS, GO


def test_buf_lint(require):
    require([BUF])
    subprocess.run([BUF, "lint"], cwd=CLIENTS.parent / "protos", check=True)


def test_committed_go_stubs_are_current(require, tmp_path):
    def stubs(directory):
        return {path.name: path.read_text() for path in (directory / "streamdiscv1").iterdir()}

    require([BUF, "protoc-gen-go", "protoc-gen-go-grpc"])
    GO.run(f"./generate --output {tmp_path}")
    assert stubs(GO.directory) == stubs(tmp_path), "run clients/go/generate"
