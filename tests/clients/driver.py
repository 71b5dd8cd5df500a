"""Drives a client from Python, so that each scenario is written once for all languages.

Each client has a small program that reads a command a line, its words separated by tabs, and
answers with a status and the results. The rows are x = 0, 1, ..., 99, 0, 1, ...

    connect ADDRESS TIMEOUT_MS          credentials come from STREAMDISC_{TOKEN,CA,CERT,KEY}
    learn STREAM ROWS [REQUEST_ID]      examples, duplicate. The class is "1" below 50, else 1;
                                        "parity" is "odd" or missing; each weight is 2
    discretize STREAM ROWS [TAG]        version, sum of the bins, number of labels
    follow STREAM REPORT_MS [FILE]      starts the local discretizer
    bin VALUE                           its bin for a value of x
    state                               its version, calls of its callback, "live" or "stale"
    save FILE
    close
    time FILE ROWS                      nanoseconds per value: singly, in bulk
"""

import os
import subprocess
import threading

PATIENCE = 60
"""Seconds after which a program that has not answered is killed."""


class Refused(Exception):
    """The text starts with the status, in upper case and without underscores."""


class Driver:
    def __init__(self, language, **env):
        self._process = subprocess.Popen(
            language.driver.split(),
            cwd=language.directory,
            env=os.environ | env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def __call__(self, *words):
        self.send(*words)
        return self.answer()

    def send(self, *words):
        print(*words, sep="\t", file=self._process.stdin, flush=True)

    def answer(self):
        watchdog = threading.Timer(PATIENCE, self._process.kill)
        watchdog.start()
        status, _, results = self._process.stdout.readline().strip().partition(" ")
        watchdog.cancel()
        if status != "OK":
            raise Refused(f"{status.upper().replace('_', '') or 'no answer'}: {results}")
        return results

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.communicate()
