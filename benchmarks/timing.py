"""How every benchmark times and prints."""

import time


def best_times(*calls, repeat=5):
    """The least seconds that each call takes. They take turns, after one untimed round."""
    best = [float("inf")] * len(calls)
    for turn in range(repeat + 1):
        for i, call in enumerate(calls):
            start = time.perf_counter()
            call()
            if turn:
                best[i] = min(best[i], time.perf_counter() - start)
    return best


def print_table(header, rows):
    """Print a Markdown table, each row as soon as it is measured."""
    print("| " + " | ".join(header) + " |")
    print("|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
