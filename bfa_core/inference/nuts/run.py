"""Compile a PyMC model once for each structure, sample it with nutpie, and check the chains."""

from typing import Any

import numpy as np
import nutpie
import pymc as pm
import pytensor
from arviz_stats.base import array_stats

from bfa_core.arrays import Floats
from bfa_core.errors import InputError
from bfa_core.inference.nuts.client import NutsJob
from bfa_core.inference.posterior import MAX_R_HAT, MIN_EFFECTIVE_SIZE, Diagnostics, Progress

MAX_COMPILED = 16
SAMPLING = "Sampling in PyMC"
CHAINS = 4
MAX_DIVERGENT_SHARE = 0.002
MIN_OTHER_EFFECTIVE_SIZE = 400

_compiled: dict[tuple, Any] = {}


def _compiled_with_data(job: NutsJob) -> Any:
    with pm.Model() as model:
        exec(job.source.code, {"np": np, "pm": pm, **job.source.columns})
    arrays = {one.name: one.get_value() for one in model.data_vars}
    # Another number of rows needs no new compilation.
    shapes = {
        name: (2, *one.shape[1:]) if name in job.source.per_row else one.shape for name, one in arrays.items()
    }
    key = (*job.source.structure, *((name, shapes[name], one.dtype.str) for name, one in arrays.items()))
    if key not in _compiled:
        # Left unset, every compilation would leave files in the temporary folder for good.
        pytensor.config.generated_src_dir = str(pytensor.config.compiledir / "generated_src")
        # Placeholders keep one visitor's data out of a cache that all share. As indices they become 0.
        for name, one in arrays.items():
            model[name].set_value(np.full(shapes[name], 0.5).astype(one.dtype))
        _compiled[key] = nutpie.compile_pymc_model(model, freeze_model=False)
    return _compiled[key].with_data(**arrays)


def worn_out() -> bool:
    """Compiled code is only given back when its process ends."""
    return len(_compiled) >= MAX_COMPILED


def sample(job: NutsJob, progress: Progress) -> tuple[dict[str, Floats], Diagnostics]:
    compiled, options = _compiled_with_data(job), {"seed": job.seed, "adaptation": job.adaptation}
    for draws, target_accept in job.attempts:
        trace = _run(compiled, progress, draws=draws, target_accept=target_accept, **options)
        chains = {name: trace.posterior[name].to_numpy() for name in job.names}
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


def _run(compiled: Any, progress: Progress, **options: Any) -> Any:
    share_done = 0.0

    def note_progress(chains: list[Any]) -> None:
        nonlocal share_done
        share_done = sum(chain.finished_draws / chain.total_draws for chain in chains) / CHAINS

    progress(0, SAMPLING)
    sampler = nutpie.sample(
        compiled,
        tune=1000,
        chains=CHAINS,
        save_warmup=False,
        progress_bar=False,
        progress_callback=note_progress,
        blocking=False,
        **options,
    )
    while True:
        try:
            return sampler.wait(timeout=0.2)
        except TimeoutError:
            pass
        except BaseException as error:  # a panic in nutpie's Rust code is no Exception
            raise InputError(
                "PyMC's sampler could not start on these data. Try the default engine or a simpler model."
            ) from error
        try:
            progress(share_done, SAMPLING)
        except BaseException:
            sampler.cancel()
            raise
