"""What `derive verify` shows of the catalog, and what it costs. Takes a few minutes."""

import json
import statistics
import time
from collections import Counter

from processes import DERIVE, measure

from derive.catalog import RESULTS
from derive.derivations.verifier import verify


def seconds_for(key: str) -> float:
    started = time.process_time()
    verify(RESULTS[key], RESULTS)
    return time.process_time() - started


def main() -> None:
    one, two = (measure([*DERIVE, "verify", "--format", "json", "-j", jobs]) for jobs in "12")
    results = json.loads(two.output)["results"]
    print(f"passed: {sum(r['passed'] for r in results)} of {len(results)}")
    print(
        "symbolic:",
        dict(Counter("simulated" if r["simulated"] else r["symbolic"] for r in results)),
    )
    print("30 digits or more:", sum((r["digits"] or 0) >= 30 for r in results))
    print("against an implementation:", sum(r["implemented"] for r in results))
    print("Monte Carlo:", sum(r["monte_carlo"] for r in results))
    print(f"one process: {one.wall:.1f} s, {one.cpu:.1f} s of CPU")
    print(f"two processes: {two.wall:.1f} s, {one.wall / two.wall:.2f} times as fast")
    seconds = {key: seconds_for(key) for key in RESULTS}
    ranked = sorted(seconds, key=seconds.__getitem__)
    print(f"median entry, once imported: {statistics.median(seconds.values()):.2f} s of CPU")
    for key in (ranked[len(ranked) // 2], ranked[-1]):
        cost = measure([*DERIVE, "verify", key])
        print(f"derive verify {key}: {cost.wall:.1f} s, {cost.cpu:.1f} s of CPU")


if __name__ == "__main__":
    main()
