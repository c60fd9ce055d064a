"""Exact (Clopper-Pearson) 95% bounds on a share: python -m tests.benchmarks.bounds COUNT TOTAL."""

import math
import sys


def _at_most(count, total, share):
    def term(n):
        ways = math.lgamma(total + 1) - math.lgamma(n + 1) - math.lgamma(total - n + 1)
        return math.exp(ways + n * math.log(share) + (total - n) * math.log1p(-share))

    return sum(map(term, range(count + 1)))


def _upper(count, total):
    low, high = 0.0, 1.0
    for _ in range(30):
        middle = (low + high) / 2
        low, high = (middle, high) if _at_most(count, total, middle) > 0.025 else (low, middle)
    return high


def bounded(count, total):
    low, high = 1 - _upper(total - count, total), _upper(count, total)
    return f"{count} of {total}, {count / max(1, total):.2%} ({low:.2%} to {high:.2%})"


if __name__ == "__main__":
    print(bounded(*map(int, sys.argv[1:])))
