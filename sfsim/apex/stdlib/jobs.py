"""Starting, scheduling and stopping jobs, and what a running job can learn about itself."""

from dataclasses import dataclass
from datetime import date

from sfsim.apex.registry import apex, declare, declare_enum
from sfsim.apex.runtime import frames
from sfsim.apex.runtime.exceptions import ApexError, null_argument
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.stdlib.holders import ValueObject, declare_value_class
from sfsim.apex.types import EnumValue, JobWorkKind
from sfsim.errors import AsyncException
from sfsim.limits.table import Context
from sfsim.scheduler.chunks import DEFAULT_SIZE
from sfsim.scheduler.flex_queue import FlexQueue
from sfsim.scheduler.queueables import PendingQueueable, QueueOptions

_SUBMIT_US = 1_000  # assumed: storing a job, and writing its row
_SIGNATURE_BYTES_MAX = 32


@dataclass(frozen=True)
class DuplicateSignature:
    text: str

    def __str__(self) -> str:
        return self.text


@dataclass
class SignatureBuilder(ValueObject):
    text: str = ""  # its bytes, in hexadecimal


@dataclass
class AsyncOptions(ValueObject):
    duplicate_signature: DuplicateSignature | None = None
    maximum_queueable_stack_depth: int | None = None
    minimum_queueable_delay_in_minutes: int | None = None


@dataclass(frozen=True)
class Request(ValueObject):
    request_id: str | None = None
    quiddity: EnumValue | None = None


_BUILDER = "QueueableDuplicateSignature.Builder"
declare("System.AsyncInfo")
declare("System.FlexQueue")
declare("System.QueueableDuplicateSignature", python=DuplicateSignature)
declare(f"System.{_BUILDER}", python=SignatureBuilder)
declare_value_class("System.Request", Request, "String requestId, Quiddity quiddity")
declare_value_class(
    "System.AsyncOptions",
    AsyncOptions,
    """QueueableDuplicateSignature duplicateSignature, Integer maximumQueueableStackDepth,
    Integer minimumQueueableDelayInMinutes""",
    made_by_code=True,
    methods=False,
)
_QUIDDITY = declare_enum(
    "System.Quiddity",
    """ANONYMOUS AURA BATCH_ACS BATCH_APEX BATCH_CHUNK_PARALLEL BATCH_CHUNK_SERIAL BULK_API
    COMMERCE_INTEGRATION DISCOVERABLE_LOGIN EXTERNAL_SERVICE_CALLBACK FUNCTION_CALLBACK FUTURE
    INBOUND_EMAIL_SERVICE INVOCABLE_ACTION IOT PLATFORM_EVENT_PUBLISH_CALLBACK POST_INSTALL_SCRIPT
    QUEUEABLE QUICK_ACTION REMOTE_ACTION REST RUNTEST_ASYNC RUNTEST_DEPLOY RUNTEST_SYNC SCHEDULED SOAP
    SYNCHRONOUS TRANSACTION_FINALIZER_QUEUEABLE UNDEFINED VF""",
)


@apex("static Id Database.executeBatch(Object)", cpu_us=_SUBMIT_US, work=JobWorkKind.ENQUEUE)
@apex("static Id Database.executeBatch(Object, Integer)", cpu_us=_SUBMIT_US, work=JobWorkKind.ENQUEUE)
def execute_batch(rt: Runtime, job: object, size: int = DEFAULT_SIZE) -> str:
    # The guide allows a test five batches, but NPSP's released tests submit more.
    job_id = rt.scheduler.batches.submit(rt.txn, _job(job), size)
    if rt.in_test:  # reported: a test, which never commits, finds its job Queued
        rt.scheduler.batches.admit(rt.txn.now_ms)
    return job_id


@apex("static String System.schedule(String, String?, Object)", cpu_us=_SUBMIT_US, work=JobWorkKind.ENQUEUE)
def schedule(rt: Runtime, name: str, expression: str, job: object) -> str:
    return rt.scheduler.schedules.schedule(rt.txn, name, expression, _job(job))


@apex(
    "static String System.scheduleBatch(Object, String, Integer)", cpu_us=_SUBMIT_US, work=JobWorkKind.ENQUEUE
)
@apex(
    "static String System.scheduleBatch(Object, String, Integer, Integer)",
    cpu_us=_SUBMIT_US,
    work=JobWorkKind.ENQUEUE,
)
def schedule_batch(rt: Runtime, job: object, name: str, minutes: int, size: int = DEFAULT_SIZE) -> str:
    return rt.scheduler.schedules.schedule_batch(rt.txn, _job(job), name, minutes, size)


@apex("static Id System.enqueueJob(Object)", cpu_us=_SUBMIT_US, work=JobWorkKind.ENQUEUE)
@apex("static Id System.enqueueJob(Object, Integer?)", cpu_us=_SUBMIT_US, work=JobWorkKind.ENQUEUE)
def enqueue_job(rt: Runtime, job: object, delay_minutes: int | None = None) -> str:
    return enqueue_with_options(rt, job, AsyncOptions(minimum_queueable_delay_in_minutes=delay_minutes))


@apex("static Id System.enqueueJob(Object, AsyncOptions?)", cpu_us=_SUBMIT_US, work=JobWorkKind.ENQUEUE)
def enqueue_with_options(rt: Runtime, job: object, given: AsyncOptions | None) -> str:
    txn, given = rt.txn, given or AsyncOptions()
    if rt.in_test and txn.origin.context is Context.QUEUEABLE and not has_max_stack_depth(rt):
        raise AsyncException(
            "Maximum stack depth has been reached.",
            fix="to chain jobs in a test, start the first with AsyncOptions.MaximumQueueableStackDepth",
        )
    signature = given.duplicate_signature.text if given.duplicate_signature else None
    depth = given.maximum_queueable_stack_depth
    options = QueueOptions(given.minimum_queueable_delay_in_minutes, depth, signature)
    return rt.scheduler.queueables.enqueue(txn, _job(job), options)


def _job(job: object) -> object:
    return null_argument() if job is None else job


@apex("static void System.attachFinalizer(Finalizer)")
def attach_finalizer(rt: Runtime, finalizer: object) -> None:
    rt.scheduler.queueables.attach_finalizer(rt.txn, finalizer)


@apex("static void System.abortJob(String)", cpu_us=_SUBMIT_US)
def abort_job(rt: Runtime, job_id: str) -> None:
    rt.scheduler.abort(job_id, rt.txn)


@apex("static void System.pauseJobById(String)")
def pause_job(rt: Runtime, trigger_id: str) -> None:
    rt.scheduler.schedules.pause(trigger_id)


@apex("static void System.resumeJobById(String)")
def resume_job(rt: Runtime, trigger_id: str) -> None:
    rt.scheduler.schedules.resume(rt.txn, trigger_id)


@apex("static void System.pauseJobByName(String)")
def pause_job_by_name(rt: Runtime, name: str) -> None:
    pause_job(rt, rt.scheduler.schedules.require_named(name))


@apex("static void System.resumeJobByName(String)")
def resume_job_by_name(rt: Runtime, name: str) -> None:
    resume_job(rt, rt.scheduler.schedules.require_named(name))


@apex(
    "static Integer System.purgeOldAsyncJobs(Date)", "static Integer System.purgeOldAsyncJobs(Date, Integer)"
)
def purge_old_async_jobs(rt: Runtime, day: date, most: int | None = None) -> int:
    return rt.scheduler.housekeeping.purge_old_jobs(rt.txn, day, most)


apex("static Boolean System.isBatch()")(lambda rt: rt.txn.origin.context.is_batch)
for _context in (Context.FUTURE, Context.QUEUEABLE, Context.SCHEDULED):
    apex(f"static Boolean System.is{_context.name.title()}()")(
        lambda rt, context=_context: rt.txn.origin.context is context
    )


@apex("static Request Request.getCurrent()")
def current_request(rt: Runtime) -> Request:
    return Request(rt.txn.request_id, _QUIDDITY.info.constants[_quiddity(rt).lower()])


def _quiddity(rt: Runtime) -> str:
    context = rt.txn.origin.context
    if rt.in_test:
        return "RUNTEST_SYNC"
    if context.is_batch:
        return "BATCH_APEX"
    if context is Context.BULK:
        return "BULK_API"
    if context is Context.FINALIZER:
        return "TRANSACTION_FINALIZER_QUEUEABLE"
    if context in (Context.FUTURE, Context.QUEUEABLE, Context.SCHEDULED):
        return context.name
    outermost, _ = list(frames.apex_frames())[-1]
    return "ANONYMOUS" if outermost.owner.tree.kind == "anonymous" else "SYNCHRONOUS"


def _queueable(rt: Runtime) -> PendingQueueable:
    if job := rt.scheduler.queueables.running(rt.txn):
        return job
    # The error message is assumed.
    raise AsyncException("AsyncInfo is not allowed outside a Queueable or Finalizer execution")


@apex("static Boolean AsyncInfo.hasMaxStackDepth()")
def has_max_stack_depth(rt: Runtime) -> bool:
    return bool(_queueable(rt).get("max_depth"))


apex("static Integer AsyncInfo.getCurrentQueueableStackDepth()")(lambda rt: _queueable(rt)["depth"])
apex("static Integer AsyncInfo.getMaximumQueueableStackDepth()")(lambda rt: _queueable(rt).get("max_depth"))
apex("static Integer AsyncInfo.getMinimumQueueableDelayInMinutes()")(lambda rt: _queueable(rt).get("delay"))

for _method, _move in {
    "moveJobToFront(Id)": FlexQueue.move_to_front,
    "moveJobToEnd(Id)": FlexQueue.move_to_end,
    "moveBeforeJob(Id, Id)": FlexQueue.move_before,
    "moveAfterJob(Id, Id)": FlexQueue.move_after,
}.items():
    apex(f"static Boolean FlexQueue.{_method}")(
        lambda rt, *ids, move=_move: move(rt.scheduler.batches.flex_queue, *ids)
    )


@apex(f"new {_BUILDER}()", f"static {_BUILDER} QueueableDuplicateSignature.builder()")
def new_builder() -> SignatureBuilder:
    return SignatureBuilder()


@apex(f"{_BUILDER} {_BUILDER}.addString(String)")
def add_string(builder: SignatureBuilder, text: str) -> SignatureBuilder:
    builder.text += text.encode(errors="replace").hex()
    return builder


@apex(f"{_BUILDER} {_BUILDER}.addId(Id)")
def add_id(builder: SignatureBuilder, record_id: str) -> SignatureBuilder:
    return add_string(builder, record_id[:15])


@apex(f"{_BUILDER} {_BUILDER}.addInteger(Integer)")
def add_integer(builder: SignatureBuilder, number: int) -> SignatureBuilder:
    builder.text += number.to_bytes(4, signed=True).hex()
    return builder


@apex(f"Integer {_BUILDER}.getSize()")
def signature_size(builder: SignatureBuilder) -> int:
    return len(builder.text) // 2


apex(f"Integer {_BUILDER}.getMaxSize()")(lambda _: _SIGNATURE_BYTES_MAX)
apex(f"Integer {_BUILDER}.getRemainingSize()")(lambda builder: _SIGNATURE_BYTES_MAX - signature_size(builder))


@apex(f"QueueableDuplicateSignature {_BUILDER}.build()")
def build_signature(builder: SignatureBuilder) -> DuplicateSignature:
    if not 0 < signature_size(builder) <= _SIGNATURE_BYTES_MAX:  # The message is assumed.
        raise ApexError(
            "System.IllegalArgumentException", f"A signature has from 1 to {_SIGNATURE_BYTES_MAX} bytes"
        )
    return DuplicateSignature(builder.text)
