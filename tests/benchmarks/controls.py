"""The verdict's controls, as the table in docs/balance.md: python -m tests.benchmarks.controls"""

from tests.strength.planted import KINDS, accused, floor_error, planted, shortfall, symmetric

EACH, SYMMETRIC, SEARCHED, FLOORS = 20, 100, 100, 150


def row(name, cases):
    large = [case for case in cases if case.size > 2]
    small = [case for case in cases if case.size < 0.9]
    cells = [len(cases), len(large), sum(case.is_named for case in large), len(small)]
    cells += [sum(case.is_named for case in small), f"{100 * max(c.error for c in cases):.1f}"]
    return f"| {name} | {' | '.join(map(str, cells))} |"


if __name__ == "__main__":
    print("| Planted | Games | Large | Named | Small | Accused | Worst error, points |")
    print("|---|---|---|---|---|---|---|")
    everything = []
    for kind in KINDS:
        everything += (cases := [planted(kind, seed) for seed in range(EACH)])
        print(row(kind, cases), flush=True)
    print(row("All", everything))
    wrong = [seed for seed in range(SYMMETRIC) if accused(symmetric(seed))]
    print(f"\nOf {SYMMETRIC} symmetric games, those with an option accused: {wrong or 'none'}.")
    tried = (shortfall(seed, limited=seed % 3 == 0) for seed in range(SEARCHED))
    misses = [miss for miss in tried if miss is not None]
    print(
        f"Of {len(misses)} games with every sort of ability, the search equals trying every crew "
        f"in {misses.count(0)}. Its worst miss is {100 * max(misses):.1f} points."
    )
    low = sorted(100 * floor_error(seed) for seed in range(FLOORS))
    print(
        f"In {FLOORS} games, a floor is {sum(low) / FLOORS:.1f} points low on average, "
        f"over 3 low in {sum(one > 3 for one in low)}, and {low[-1]:.1f} low at worst."
    )
