"""Runs one analogy set on one model under several configurations, with cached results."""

from dataclasses import dataclass
from functools import partial

from vectutor.core.experiments import run_experiment
from vectutor.core.request import Request
from vectutor.features.lab.result_cache import get_or_compute
from vectutor.vectors.benchmark import (
    AccuracyScore,
    BenchmarkConfig,
    BenchmarkResult,
    run_analogy_benchmark,
)
from vectutor.vectors.question_sets import AnalogySet
from vectutor.vectors.table import WordVectors


@dataclass(frozen=True)
class BenchmarkRun:
    """The model and the questions of one request."""

    request: Request
    vectors: WordVectors
    questions: AnalogySet

    def get_result(self, config: BenchmarkConfig, progress_label: str) -> BenchmarkResult:
        """Return the result under `config`. A cache miss reports progress as `progress_label`."""

        def report_progress(_label: str, done: int, total: int) -> None:
            self.request.progress(progress_label, done, total)

        inputs = (self.vectors, self.questions, config)
        run = partial(
            run_experiment, self.request, run_analogy_benchmark, *inputs, progress=report_progress
        )
        return get_or_compute(self.request, inputs, run)

    def score_baselines(self, config: BenchmarkConfig) -> dict[str, AccuracyScore]:
        """Score `config` and Linzen's three variants of it. The keys appear in `--json`."""
        variants = {
            "as asked": config,
            "inputs allowed": config._replace(exclude_inputs=False),
            "neighbour of c": config._replace(rule="neighbour"),
            "reversed": config._replace(reverse=True),
        }
        return {
            name: self.get_result(variant, f"Baseline: {name}").compute_score()
            for name, variant in variants.items()
        }
