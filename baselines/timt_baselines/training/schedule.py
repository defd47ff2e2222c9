"""How far a run has come, and the learning rate and the dropout there."""

from timt_baselines.config import Training

_LONGEST_WARMUP = 0.1


def progress_of(train: Training, step: int, seconds: float, closing: float) -> float:
    """From 0 to 1. A time budget keeps `closing` seconds, or half, for the last validations."""
    if train.steps:
        return min(1.0, step / train.steps)
    budget = 60 * train.minutes
    return min(1.0, seconds / max(budget - closing, budget / 2))


def rate_at(train: Training, step: int, progress: float) -> float:
    """A warm-up of at most a tenth of the budget, then level or falling as 1/√step, and times a
    straight fall to zero over the last `cooldown` of the budget."""
    warmth = (step + 1) / max(1, train.warmup)
    factor = min(1.0, max(warmth, progress / _LONGEST_WARMUP))
    if train.inverse_sqrt and warmth > 1:
        factor /= warmth**0.5
    if train.cooldown:
        factor *= min(1.0, (1 - progress) / train.cooldown)
    return train.rate * factor


def dropout_at(train: Training, epochs: float) -> float:
    return train.dropout * (min(1.0, epochs / train.dropout_epochs) if train.dropout_epochs else 1)
