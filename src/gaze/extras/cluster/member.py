"""One Dask worker, as the client sees it."""

import operator
import pkgutil
import uuid
from typing import Any

from distributed import Client, KilledWorker
from distributed.client import FutureCancelledError

from gaze.engine.pool import own_code
from gaze.extras.cluster.environment import Environment, differences
from gaze.extras.cluster.messages import pack, unpack


class Refused(Exception):
    """The worker cannot be used in this run, for this reason."""


class Lost(Exception):
    """The worker or its host has gone. It may come back."""


class Member:
    """Tasks name only the standard library, so the scheduler needs no Gaze, and a worker that
    has none can say so.
    """

    def __init__(self, client: Client, address: str, threads: int) -> None:
        self.address = address
        self.threads = threads
        self._client: Any = client
        self._is_loaded = False
        self._languages: set[str] = set()
        # The host lives for as long as the worker holds this task's result.
        self._lease = self._submit("lease", pkgutil.resolve_name, "gaze.extras.cluster.relay:relay")

    async def enrol(self, packed: object, language: str, ours: Environment, seconds: float) -> None:
        """Send the project, and have its tests run clean within `seconds`, unless that is done."""
        if not self._is_loaded:
            await self._result(self._lease)
            version = (await self._relay("start")).decode()
            if version != own_code():
                raise Refused(f"Gaze is {version} there and {own_code()} here")
            await self.ask("load", self.threads, attachment=packed)
            self._is_loaded = True
        if language not in self._languages:
            if found := differences(ours, await self.ask("run_clean", language, seconds)):
                raise Refused(found)
            self._languages.add(language)

    async def ask(self, method: str, *arguments: object, attachment: object = None) -> Any:
        """Call a method of the host. The attachment is a Dask future of its last arguments."""
        request = pack(method, arguments, attachment is not None)
        attached = () if attachment is None else (attachment,)
        problem, value = unpack(await self._relay(method, request, *attached))
        if problem is not None:
            raise Refused(problem)
        return value

    def dismiss(self) -> None:
        self._lease.release()

    def _submit(self, name: str, *call: object) -> Any:
        key = f"gaze-{name}-{uuid.uuid4().hex}"
        return self._client.submit(*call, key=key, workers=[self.address])

    async def _relay(self, name: str, *parts: object) -> bytes:
        # As bytes, or Dask could take the key for a reference to its task.
        lease = self._lease.key.encode()
        task = self._submit(name, operator.call, self._lease, lease, *parts)
        try:
            answer: bytes | None = await self._result(task)
        finally:
            task.release()
        if answer is None:
            raise Lost
        return answer

    async def _result(self, task: Any) -> Any:
        try:
            return await task
        except (KilledWorker, FutureCancelledError) as error:
            raise Lost from error
        except ImportError as error:
            raise Refused(f"Gaze is not installed there, or is too old ({error})") from error
        except Exception as error:
            raise Refused(f"{type(error).__name__}: {error}") from error
