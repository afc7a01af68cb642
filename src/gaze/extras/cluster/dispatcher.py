"""The workers of one run. It hands out batches while workers come and go."""

import asyncio
import time
import uuid
from collections.abc import Callable, Coroutine, Sequence
from typing import Any

from gaze.engine.confirmation import Results, Task
from gaze.engine.schedule import batches_of
from gaze.extras.cluster.environment import Environment
from gaze.extras.cluster.member import Lost, Member, Refused
from gaze.extras.cluster.messages import pack
from gaze.model.errors import GazeError

_POLL_SECONDS = 0.5
_SPARE_LOSSES = 3
# A worker's clean run may take seconds, plus a multiple of the client's.
_CLEAN_SECONDS, _SLOWDOWN = 300, 10
_MOST_REASONS = 3


class Round:
    """Some tasks of one language."""

    def __init__(
        self,
        language: str,
        ours: Environment,
        tasks: Sequence[Task],
        deliver: Callable[[Results], None],
    ) -> None:
        self.language = language
        self.ours = ours
        self.edits = [order.edit for task in tasks for order in task.orders]
        self.deliver = deliver
        self.waiting: asyncio.Queue[list[Task]] = asyncio.Queue()
        for batch in batches_of(tasks):
            self.waiting.put_nowait(batch)
        self.unfinished = self.waiting.qsize()
        self.serving: set[Member] = set()
        self.losses_in_a_row = 0


class Dispatcher:
    def __init__(self, client: Any, patience: float) -> None:
        """`patience` is how many seconds to wait for the scheduler, or for any worker."""
        self.refusals: dict[str, str] = {}
        self._client = client
        self._patience = patience
        self._members: dict[str, Member] = {}
        self._tasks: dict[Member, asyncio.Task[None]] = {}
        self._project: Any = None
        self._most_members = 0
        self._has_lost = False

    def share(self, packed: bytes) -> None:
        self._project = self._shared("project", packed)

    def _shared(self, name: str, content: bytes) -> Any:
        """Sent once, and passed from worker to worker. Unlike scattered data, it outlives them."""
        return self._client.submit(bytes, content, key=f"gaze-{name}-{uuid.uuid4().hex}")

    async def run(self, work: Round, most_threads: int | None) -> None:
        edits = self._shared("edits", pack(work.edits))
        staffed = time.monotonic()
        try:
            while work.unfinished:
                workers = await self._workers()
                self._recruit(workers, most_threads)
                for member in self._members.values():
                    if member not in self._tasks:
                        self._tasks[member] = asyncio.create_task(self._serve(member, work, edits))
                if self._tasks:
                    work.losses_in_a_row += len(await self._wait(workers))
                    staffed = time.monotonic()
                    self._require_progress(work)
                else:
                    self._require_hope(workers, time.monotonic() - staffed)
                    await asyncio.sleep(_POLL_SECONDS)
        finally:
            for member, task in self._tasks.items():
                task.cancel()
                if member not in work.serving:
                    self._dismiss(member)
            self._tasks.clear()
            edits.release()

    async def _workers(self) -> dict[str, int]:
        """The threads of each worker."""
        asking = asyncio.create_task(self._ask_for_workers())
        try:
            # The question would go on trying to connect long after the client has seen the loss.
            while self._client.status == "running":
                if (await asyncio.wait([asking], timeout=_POLL_SECONDS))[0]:
                    return asking.result()
            cause = "the connection closed"
        except OSError as error:
            cause = str(error) or f"no answer in {self._patience:g} s"
        finally:
            asking.cancel()
        raise GazeError(f"lost the Dask scheduler ({cause}); start it again and repeat the run")

    async def _ask_for_workers(self) -> dict[str, int]:
        return dict(await asyncio.wait_for(self._client.nthreads(), self._patience))

    def _recruit(self, workers: dict[str, int], most_threads: int | None) -> None:
        for address, threads in workers.items():
            if address not in self._members and address not in self.refusals:
                if most_threads:
                    used = sum(member.threads for member in self._members.values())
                    threads = min(threads, most_threads - used)
                if threads > 0:
                    self._members[address] = Member(self._client, address, threads)
        self._most_members = max(self._most_members, len(self._members))

    def _dismiss(self, member: Member) -> None:
        self._members.pop(member.address).dismiss()

    async def _wait(self, workers: dict[str, int]) -> list[Member]:
        """Wait a moment for any task to end. Returns the members that were lost."""
        for member, task in self._tasks.items():
            if member.address not in workers:
                task.cancel()
        tasks = self._tasks.values()
        await asyncio.wait(tasks, timeout=_POLL_SECONDS, return_when=asyncio.FIRST_COMPLETED)
        lost = []
        for member in [member for member, task in self._tasks.items() if task.done()]:
            try:
                self._tasks.pop(member).result()
                continue
            except (Lost, asyncio.CancelledError):
                self._has_lost = True
                lost.append(member)
            except Refused as reason:
                self.refusals[member.address] = str(reason)
            self._dismiss(member)
        return lost

    def _require_progress(self, work: Round) -> None:
        if work.losses_in_a_row > self._most_members + _SPARE_LOSSES:
            raise GazeError(
                f"{work.losses_in_a_row} workers were lost in a row with no verdict between; "
                "see their logs, and whether their machines have run out of memory"
            )

    def _require_hope(self, workers: dict[str, int], waited: float) -> None:
        """A worker that was lost may be restarting. One that was refused will stay as it is."""
        if waited < self._patience and (self._has_lost or not workers):
            return
        cause = "the cluster has no worker"
        if self._has_lost:
            cause = "the cluster's usable workers were lost, and none came"
        if not self.refusals:
            raise GazeError(
                f"{cause} after {self._patience:g} s; start one with `dask worker ADDRESS`"
            )
        reasons = {reason: address for address, reason in self.refusals.items()}
        listed = [f"\n  {address}: {reason}" for reason, address in reasons.items()]
        raise GazeError(
            f"the cluster has no usable worker; {len(self.refusals)} refused"
            f"{', and others lost' if self._has_lost else ''}. Give them this machine's "
            "environment, and name their interpreter in GAZE_RUN_PYTHON if it is at another path."
            + "".join(listed[:_MOST_REASONS])
        )

    async def _serve(self, member: Member, work: Round, edits: Any) -> None:
        """Ends when it has finished the round's last batch."""
        seconds = _CLEAN_SECONDS + _SLOWDOWN * work.ours.seconds
        await member.enrol(self._project, work.language, work.ours, seconds)
        await member.ask("expect", work.language, attachment=edits)
        work.serving.add(member)
        # Each thread has a second batch queued, so that it never waits for the network.
        await _first_of(
            [self._feed(member, work, ahead) for ahead in (False, True) * member.threads]
        )

    async def _feed(self, member: Member, work: Round, is_ahead: bool) -> None:
        while work.unfinished:
            # Near the end, a batch must not wait here while another worker is idle.
            if is_ahead and work.waiting.qsize() <= sum(m.threads for m in self._members.values()):
                await asyncio.Event().wait()
            batch = await work.waiting.get()
            try:
                results = await member.ask("judge", work.language, batch)
            except BaseException:
                work.waiting.put_nowait(batch)
                raise
            for each in results:
                work.deliver(each)
            work.unfinished -= 1
            work.losses_in_a_row = 0


async def _first_of(coroutines: list[Coroutine[None, None, None]]) -> None:
    tasks = [asyncio.create_task(coroutine) for coroutine in coroutines]
    try:
        await next(iter(asyncio.as_completed(tasks)))
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
