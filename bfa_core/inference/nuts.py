"""PyMC's NUTS, run by nutpie and compiled once for each model structure."""

import os
import sys
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from typing import Any

import numpy as np
from arviz_stats.base import array_stats

from bfa_core.arrays import Floats
from bfa_core.errors import InputError
from bfa_core.inference.posterior import MIN_EFFECTIVE_SIZE, Diagnostics, Progress

CHAINS = 4
MAX_R_HAT = 1.01
MAX_DIVERGENT_SHARE = 0.002
MIN_OTHER_EFFECTIVE_SIZE = 400
# (draws per chain, target acceptance rate): each attempt is longer and more careful.
ATTEMPTS = ((2500, 0.85), (6000, 0.95), (15_000, 0.99))

# PyTensor's compiler is not thread-safe, and each visitor has a thread.
_compiling = threading.Lock()


def compiled_with(
    build: Callable[..., Any], per_row: Mapping[str, Any], fixed: Mapping[str, Any], **structure: Any
) -> Any:
    """`build(**per_row, **fixed, **structure)` as a compiled sampler.

    Both mappings name the model's `pm.Data`. Another number of rows needs no new compilation.
    """
    arrays = {name: np.asarray(value) for name, value in {**per_row, **fixed}.items()}
    layout = tuple(
        (name, (2, *array.shape[1:]) if name in per_row else array.shape, array.dtype.str)
        for name, array in arrays.items()
    )
    with _compiling:
        compiled = _compile(build, layout, tuple(structure.items()))
    return compiled.with_data(**arrays)


@lru_cache(maxsize=16)
def _compile(build: Callable[..., Any], layout: tuple, structure: tuple) -> Any:
    import nutpie

    # Placeholders keep one visitor's data out of a cache that all visitors share. As indices they become 0.
    placeholders = {name: np.full(shape, 0.5).astype(dtype) for name, shape, dtype in layout}
    return nutpie.compile_pymc_model(build(**placeholders, **dict(structure)), freeze_model=False)


def nuts_sample(
    compiled: Any, names: list[str], seed: int, progress: Progress, adaptation: str = "diag"
) -> tuple[dict[str, Floats], Diagnostics]:
    """Draws of the named variables, chain after chain. The first name is the one of main interest."""
    for draws, target_accept in ATTEMPTS:
        trace = _run(
            compiled, progress, draws=draws, target_accept=target_accept, seed=seed, adaptation=adaptation
        )
        chains = {name: trace.posterior[name].to_numpy() for name in names}
        series = [np.moveaxis(values.reshape(CHAINS, draws, -1), -1, 0) for values in chains.values()]
        sizes = [float(array_stats.ess(values).min()) for values in series]
        r_hat = float(array_stats.rhat(np.concatenate(series)).max())
        divergences = int(trace.sample_stats["diverging"].sum())
        if (
            r_hat <= MAX_R_HAT
            and sizes[0] >= MIN_EFFECTIVE_SIZE
            and min(sizes) >= MIN_OTHER_EFFECTIVE_SIZE
            and divergences <= MAX_DIVERGENT_SHARE * CHAINS * draws
        ):
            flat = {name: values.reshape(-1, *values.shape[2:]) for name, values in chains.items()}
            return flat, Diagnostics("nuts", sizes[0], CHAINS, r_hat=r_hat, divergences=divergences)
    raise InputError(
        f"PyMC's sampler did not converge on these data (R-hat {r_hat:.2f}, effective size "
        f"{min(sizes):,.0f}, {divergences:,} divergences), so no answer is shown. "
        "Try the default engine, a simpler model or more rows."
    )


def _yield_to_pages() -> None:
    if sys.platform == "linux":  # elsewhere this would slow the whole process, not one thread
        os.nice(15)


def _run(compiled: Any, progress: Progress, **options: Any) -> Any:
    import nutpie

    share_done = 0.0

    def note_progress(chains: list[Any]) -> None:
        nonlocal share_done
        share_done = sum(chain.finished_draws / chain.total_draws for chain in chains) / CHAINS

    start = partial(
        nutpie.sample,
        compiled,
        tune=1000,
        chains=CHAINS,
        save_warmup=False,
        progress_bar=False,
        progress_callback=note_progress,
        blocking=False,
        **options,
    )
    # The sampler's threads inherit the priority of the thread that starts them.
    with ThreadPoolExecutor(1, initializer=_yield_to_pages) as starter:
        sampler = starter.submit(start).result()
    while True:
        try:
            return sampler.wait(timeout=0.2)
        except TimeoutError:
            pass
        except RuntimeError as error:
            raise InputError(
                "PyMC's sampler could not start on these data. Try the default engine or a simpler model."
            ) from error
        try:
            progress(share_done, "Sampling in PyMC")
        except BaseException:
            sampler.cancel()
            raise
