"""The batch jobs that are Holding, in order. The FlexQueueItem rows are the queue."""

from operator import itemgetter

from sfsim.database.database import Database
from sfsim.errors import AsyncException, PlatformError
from sfsim.limits.allowances import FLEX_QUEUE_MAX
from sfsim.schema.ids import to_id
from sfsim.store.table import Row


class NoSuchElementException(PlatformError):
    apex_type = "System.NoSuchElementException"


class FlexQueue:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._items = db.store.table("FlexQueueItem")

    def __len__(self) -> int:
        return len(self._items)

    def job_ids(self) -> list[str]:
        return [item["AsyncApexJobId"] for item in self._in_order()]

    def require_room(self) -> None:
        if len(self) >= FLEX_QUEUE_MAX:
            raise AsyncException(
                f"You've exceeded the limit of {FLEX_QUEUE_MAX} jobs in the flex queue for org "
                f"{self._db.organization['Id'][:15]}. Wait for some of your batch jobs to finish before "
                "adding more. To monitor and reorder jobs, use the Apex Flex Queue page in Setup."
            )

    def add(self, job_id: str) -> None:
        item = {"AsyncApexJobId": job_id, "FlexQueueItemId": job_id, "JobPosition": len(self._items)}
        self._db.add_system_row("FlexQueueItem", item)

    def discard(self, job_id: str) -> None:
        for item in self._items.where("AsyncApexJobId", job_id):
            self._items.remove(item["Id"])
            self._number(self._in_order())

    def take(self, most: int) -> list[str]:
        """Remove the first jobs from the queue, and return their Ids."""
        if most < 1 or not (items := self._in_order()):
            return []
        for item in items[:most]:
            self._items.remove(item["Id"])
        self._number(items[most:])
        return [item["AsyncApexJobId"] for item in items[:most]]

    def move_to_front(self, job_id: str) -> bool:
        return self._move(job_id, 0)

    def move_to_end(self, job_id: str) -> bool:
        return self._move(job_id, len(self))

    def move_before(self, job_id: str, other_id: str) -> bool:
        return self._move(job_id, self._position(other_id))

    def move_after(self, job_id: str, other_id: str) -> bool:
        return self._move(job_id, self._position(other_id) + 1)

    def _position(self, job_id: str) -> int:
        if items := self._items.where("AsyncApexJobId", to_id(job_id or "")):
            return int(items[0]["JobPosition"])
        raise NoSuchElementException(f"Job {job_id} is not in the flex queue")  # the message is assumed

    def _move(self, job_id: str, before: int) -> bool:
        position = self._position(job_id)
        target = before - 1 if before > position else before
        order = self._in_order()
        order.insert(target, order.pop(position))
        self._number(order)
        return target != position

    def _in_order(self) -> list[Row]:
        return sorted(self._items.scan(), key=itemgetter("JobPosition"))

    def _number(self, items: list[Row]) -> None:
        for position, item in enumerate(items):
            if item["JobPosition"] != position:
                self._items.change(item["Id"], JobPosition=position)
