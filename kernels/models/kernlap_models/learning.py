"""Checks that training lowers the loss. None of this is timed."""

from .errors import Incorrect
from .workload import Workload

# In nats, summed over the batch. A share of the loss would not do: random labels leave less to learn from
# each sample the more there are, but the head's bias alone can gain 4 nats on one sample, and 50 on many.
LEAST_FALL = 1.0
# The timed rate moves an LSTM's loss by little, and rounding to 16 bits swallows most of its updates. No one
# rate suits every model, so further steps raise it until the loss has fallen, from 3e-5 to at most 48.
RATE_GROWTH, MOST_FURTHER_STEPS = 3, 14


def require_lower_loss(workload: Workload, first: float) -> str:
    """`first` is the steady loss from before training. Returns what was found, for a person."""
    enough = first - LEAST_FALL / workload.case.batch
    least = loss = workload.steady_loss()
    steps = 0
    while not loss <= enough:
        if steps == MOST_FURTHER_STEPS:
            raise Incorrect(
                f"the loss does not fall: it was {first:.4f} before training, and at best {least:.4f} after "
                f"it and {steps} further steps at rising rates, but should reach {enough:.4f}"
            )
        for group in workload.optimizer.param_groups:
            group["lr"] *= RATE_GROWTH
        workload.repeat_dropout()
        workload.train()
        loss, steps = workload.steady_loss(), steps + 1
        least = min(least, loss)
    further = f", with {steps} further step{'s' * (steps > 1)}" if steps else ""
    return f"the loss fell from {first:.4f} to {loss:.4f}{further}"
