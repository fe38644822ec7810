"""One real roll that keeps the faces, for a designer to read."""

import numpy as np

from teladi_sim.dice.rolling import sample
from teladi_sim.dice.rolls import Apply, Array, Die, Keep, Roll


def rolled(roll: Roll, rng: np.random.Generator) -> tuple[Array, list[int]]:
    """The result, as an array of one, and what each die showed. An exploded die shows its sum."""
    match roll:
        case Apply(rule, parts):
            results, faces = zip(*(rolled(part, rng) for part in parts), strict=True)
            return rule(*results), [face for part in faces for face in part]
        case Keep(die, count, keep, highest):
            pool = sample(die, count, rng)
            kept = np.sort(pool)[-keep:] if highest else np.sort(pool)[:keep]
            return kept.sum(keepdims=True), pool.tolist()
        case Die(sides=1):
            return roll.faces, []
        case _:
            face = sample(roll, 1, rng)
            return face, face.tolist()


def shown(faces: list[int]) -> str:
    return " ".join(map(str, faces))
