"""Greedy decoding in a batch that stays full: when a reply ends, the next prompt takes its row.

A step costs nearly as much for one row as for eight, so a batch that waits for its longest reply wastes most of them.
"""

from collections import deque
from typing import Any

import torch

from lanes.runtimes.worker.decoding import Job, failed
from lanes.runtimes.worker.passes import Passes, Row


class RollingBatch:
    def __init__(self, passes: Passes, config: Any, size: int) -> None:
        self.waiting: list[Job] = []
        self._passes, self._size = passes, size
        self._ends, self._banned = set(config.eos_token_id or ()), config.suppress_tokens
        self._ready: deque[tuple[Job, Row]] = deque()
        """Prompts are read a batch at a time, which is cheaper than one for each row that comes free."""
        self._jobs: list[Job] = []
        self._batch = passes.batch(size)

    @property
    def is_hungry(self) -> bool:
        return len(self._jobs) + len(self._ready) < self._size

    def step(self) -> list[Job]:
        if self.is_hungry and self.waiting:
            jobs, self.waiting = self.waiting[: self._size], self.waiting[self._size :]
            try:
                return self._read(jobs)
            except Exception as error:
                return failed(jobs, error)
        try:
            self._fill()
            return self._advance()
        except Exception as error:
            jobs = [*self._jobs, *(job for job, _ in self._ready)]
            self._jobs, self._ready, self._batch = [], deque(), self._passes.batch(self._size)
            return failed(jobs, error)

    def _choose(self, jobs: list[Job], logits: torch.Tensor) -> list[Job]:
        if self._banned:
            logits[:, self._banned] = -torch.inf
        for job, token in zip(jobs, logits.argmax(-1).tolist(), strict=True):
            job.extend([token], self._ends)
        return [job for job in jobs if job.is_done]

    def _read(self, jobs: list[Job]) -> list[Job]:
        logits, rows = self._passes.read([job.prompt for job in jobs])
        done = self._choose(jobs, logits)
        self._ready.extend((job, row) for job, row in zip(jobs, rows, strict=True) if not job.is_done)
        return done

    def _fill(self) -> None:
        joining = list(self._ready)[: self._size - len(self._jobs)]
        for part, states in enumerate(self._batch):
            states.reserve(max((row[part].shape[3] for _, row in self._ready), default=0), 0)
            for _, row in joining:
                states.append(row[part])
        self._jobs += [self._ready.popleft()[0] for _ in joining]

    def _advance(self) -> list[Job]:
        done = self._choose(self._jobs, self._passes.advance(self._batch, [job.reply[-1] for job in self._jobs]))
        for job in done:
            row = self._jobs.index(job)
            for states in self._batch:
                states.remove(row)
            self._jobs[row] = self._jobs[-1]
            self._jobs.pop()
        return done
