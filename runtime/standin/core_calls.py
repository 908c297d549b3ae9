"""The calls of ze_api.h, translated for the driver API. Arguments are in the header's order."""

import inspect
import mmap
import struct
from collections.abc import Callable
from typing import TypeVar

from xpusim.runtime import ze
from xpusim.runtime.driver.devices import GRAPH_EXTENSION
from xpusim.runtime.standin import abi
from xpusim.runtime.standin.protocol import ENTRY_BYTES, entry_points
from xpusim.runtime.standin.session import ProgramMemory, Session, low

Handler = TypeVar("Handler", bound=Callable[..., ze.Result | None])

# By C name: the function, and how many arguments it takes after the session.
HANDLERS: dict[str, tuple[Callable[..., ze.Result | None], int]] = {}

_LOADER_VERSION = (1, 28, 0)
_API_VERSION = "1.11"
_SEPARATELY_NAMED_VERSIONS = ("1.2", "1.3", "1.4", "1.5", "1.6", "1.7", "1.8")
_PRIORITIES = (ze.Priority.NORMAL, ze.Priority.LOW, ze.Priority.HIGH)
_PROPERTIES_1_2 = 0x20006  # The `stype` that asks for a timer's frequency instead of its period.


def serves(*names: str) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        for name in names:
            HANDLERS[name] = handler, len(inspect.signature(handler).parameters) - 1
        return handler

    return register


def serve_destruction(name: str, kind: type) -> None:
    serves(name)(lambda session, handle: session.destroy(handle, kind))


serve_destruction("zeContextDestroy", ze.Context)
serve_destruction("zeCommandQueueDestroy", ze.CommandQueue)
serve_destruction("zeCommandListDestroy", ze.CommandList)
serve_destruction("zeFenceDestroy", ze.Fence)
serve_destruction("zeEventPoolDestroy", ze.EventPool)
serve_destruction("zeEventDestroy", ze.Event)


def _serve_method(name: str, kind: type, method: Callable[..., ze.Result | None]) -> None:
    serves(name)(lambda session, handle: method(session.get(handle, kind)))


_serve_method("zeContextGetStatus", ze.Context, ze.Context.check)
_serve_method("zeCommandListClose", ze.CommandList, ze.CommandList.close)
_serve_method("zeCommandListReset", ze.CommandList, ze.CommandList.reset)
_serve_method("zeFenceReset", ze.Fence, ze.Fence.reset)
_serve_method("zeFenceQueryStatus", ze.Fence, ze.Fence.query_status)
_serve_method("zeEventHostSignal", ze.Event, ze.Event.host_signal)
_serve_method("zeEventHostReset", ze.Event, ze.Event.host_reset)
_serve_method("zeEventQueryStatus", ze.Event, ze.Event.query_status)


def _serve_wait(name: str, kind: type, wait: Callable[..., ze.Result]) -> None:
    def handler(session: Session, handle: int, timeout_ns: int) -> ze.Result:
        return wait(
            session.get(handle, kind), None if timeout_ns == abi.FOREVER else timeout_ns / 1e6
        )

    serves(name)(handler)


_serve_wait("zeFenceHostSynchronize", ze.Fence, ze.Fence.host_synchronize)
_serve_wait("zeEventHostSynchronize", ze.Event, ze.Event.host_synchronize)
_serve_wait("zeCommandQueueSynchronize", ze.CommandQueue, ze.CommandQueue.synchronize)


def _loader_version() -> bytes:
    return bytes(abi.ComponentVersion(b"loader", abi.make_version(_API_VERSION), *_LOADER_VERSION))


def _check_wants_npu(flags: int) -> None:
    if flags and not flags & abi.INIT_FLAG_NPU:
        raise ze.ZeError(ze.Result.ERROR_UNINITIALIZED, "only an NPU is emulated")


@serves("zelGetLoaderVersion")
def _get_loader_version(session: Session, version: int) -> None:
    session.call.write(version, _loader_version())


@serves("zelLoaderGetVersions")
def _get_component_versions(session: Session, count: int, versions: int) -> None:
    session.call.write_number(count, 1)
    if versions:
        session.call.write(versions, _loader_version())


@serves("zeInit")
def _init(session: Session, flags: int) -> None:
    _check_wants_npu(low(flags))
    session.driver_handle()


@serves("zeDriverGet")
def _get_drivers(session: Session, count: int, drivers: int) -> None:
    session.answer_list(count, drivers, [struct.pack("<Q", session.driver_handle())])


@serves("zeInitDrivers")
def _init_drivers(session: Session, count: int, drivers: int, description: int) -> None:
    _check_wants_npu(session.call.read_record(description, abi.FlagsDesc).flags)
    _get_drivers(session, count, drivers)


@serves("zeDriverGetProperties")
def _get_driver_properties(session: Session, driver: int, properties: int) -> None:
    version = session.get(driver, ze.Driver).version
    uuid = tuple(abi.NPU_DRIVER_UUID)
    session.fill(properties, abi.DriverProperties(uuid=uuid, driverVersion=version))


@serves("zeDriverGetApiVersion")
def _get_api_version(session: Session, driver: int, version: int) -> None:
    session.call.write_number(version, abi.make_version(_API_VERSION), 4)


@serves("zeDriverGetExtensionProperties")
def _get_extensions(session: Session, driver: int, count: int, properties: int) -> None:
    own = session.get(driver, ze.Driver)
    # Like a real driver, list each old graph version under a name of its own too.
    named = {
        f"{GRAPH_EXTENSION}_{version.replace('.', '_')}": version
        for version in _SEPARATELY_NAMED_VERSIONS
        if own.has_graph_extension(version)
    }
    records = [
        bytes(abi.ExtensionProperties(name.encode(), abi.make_version(version)))
        for name, version in {**own.extensions, **named}.items()
    ]
    session.answer_list(count, properties, records)


@serves("zeDriverGetExtensionFunctionAddress")
def _get_extension_table(session: Session, driver: int, name_at: int, table_at: int) -> None:
    call, name = session.call, session.call.read_text(name_at)
    offered = session.get(driver, ze.Driver).extensions
    # Old plugins ask for a versioned name, such as ZE_extension_graph_1_6.
    extension = next((each for each in offered if name.startswith(each)), None)
    if extension is None:
        raise ze.ZeError(ze.Result.ERROR_UNSUPPORTED_FEATURE, f"there is no extension {name}")
    numbers = map(entry_points().by_number.index, entry_points().tables[extension])
    addresses = [call.entries_address + ENTRY_BYTES * number for number in numbers]
    table = call.map(mmap.PAGESIZE)  # A newer plugin finds null for the functions that it adds.
    call.write(table, struct.pack(f"<{len(addresses)}Q", *addresses))
    call.write_number(table_at, table)


@serves("zeDeviceGet")
def _get_devices(session: Session, driver: int, count: int, devices: int) -> None:
    session.get(driver, ze.Driver)
    session.answer_list(count, devices, [struct.pack("<Q", driver)])


@serves("zeDeviceGetProperties")
def _get_device_properties(session: Session, device: int, properties: int) -> None:
    own = session.get(device, ze.Driver).device.properties
    wants_frequency = session.call.read_number(properties, 4) == _PROPERTIES_1_2
    record = abi.DeviceProperties(
        type=abi.DEVICE_TYPE_NPU,
        vendorId=own.vendor_id,
        deviceId=own.device_id,
        flags=abi.DEVICE_FLAG_INTEGRATED,
        coreClockRate=round(own.clock_mhz * 1e6),
        maxMemAllocSize=own.max_mem_alloc_size,
        maxHardwareContexts=1,
        maxCommandQueuePriority=len(_PRIORITIES) - 1,
        numThreadsPerEU=1,
        physicalEUSimdWidth=own.simd_width,
        numEUsPerSubslice=own.engines_per_slice,
        numSubslicesPerSlice=1,
        numSlices=own.slices,
        timerResolution=10**9 if wants_frequency else 1,
        timestampValidBits=64,
        uuid=tuple(abi.NPU_DEVICE_UUID),
        name=abi.fitted(own.name),
    )
    session.fill(properties, record)


@serves("zeDevicePciGetPropertiesExt")
def _get_pci_properties(session: Session, device: int, properties: int) -> None:
    address = session.get(device, ze.Driver).device.pci_address
    session.fill(properties, abi.PciProperties(**address._asdict()))


@serves("zeDeviceGetExternalMemoryProperties")
def _get_external_memory_properties(session: Session, device: int, properties: int) -> None:
    session.fill(properties, abi.ExternalMemoryProperties())  # Nothing can be imported.


@serves("zeDeviceGetCommandQueueGroupProperties")
def _get_queue_groups(session: Session, device: int, count: int, groups: int) -> None:
    session.call.write_number(count, 1, 4)
    if groups:
        group = abi.QueueGroupProperties(
            flags=abi.QUEUE_GROUP_COMPUTE_AND_COPY, maxMemoryFillPatternSize=4, numQueues=1
        )
        session.fill(groups, group)


@serves("zeContextCreate")
def _create_context(session: Session, driver: int, description: int, context: int) -> None:
    session.give(context, session.get(driver, ze.Driver).create_context())


@serves("zeMemAllocHost")
def _allocate(
    session: Session, context: int, description: int, size: int, alignment: int, pointer: int
) -> None:
    pages = ProgramMemory(session)
    memory = session.get(context, ze.Context).alloc_host(size, alignment, pages)
    padded_size = size + (alignment if alignment > mmap.PAGESIZE else 0)
    try:
        start = session.call.map(padded_size)
    except ze.ZeError:
        memory.free()
        raise
    pages.mapping, pages.address = (start, padded_size), start + -start % max(alignment, 1)
    session.remember_memory(pages.address, memory)
    session.call.write_number(pointer, pages.address)


@serves("zeMemAllocDevice")
def _allocate_on_device(
    session: Session, context: int, _: int, size: int, alignment: int, device: int, pointer: int
) -> None:
    _allocate(session, context, 0, size, alignment, pointer)  # An NPU has no memory of its own.


@serves("zeMemFree")
def _free(session: Session, context: int, address: int) -> None:
    pages = session.pointer(address, session.get(context, ze.Context)).memory.storage
    if not isinstance(pages, ProgramMemory) or pages.address != address:
        raise ze.ZeError(ze.Result.ERROR_INVALID_ARGUMENT, "that is not an allocation's start")
    session.forget_memory(address)
    session.call.unmap(*pages.mapping)


@serves("zeMemGetAllocProperties")
def _get_allocation(session: Session, context: int, address: int, properties: int) -> None:
    record = abi.AllocationProperties()
    if found := session.find_memory(address, session.get(context, ze.Context)):
        record.id, record.type, record.pageSize = found[0], found[1].memory.type, mmap.PAGESIZE
    session.fill(properties, record)


@serves("zeMemGetAddressRange")
def _get_address_range(session: Session, context: int, address: int, base: int, size: int) -> None:
    pointer = session.pointer(address, session.get(context, ze.Context))
    for at, value in ((base, address - pointer.offset), (size, pointer.memory.size)):
        if at:
            session.call.write_number(at, value)


@serves("zeCommandQueueCreate")
def _create_queue(
    session: Session, context: int, device: int, description: int, queue: int
) -> None:
    priority = session.call.read_record(description, abi.QueueDesc).priority
    if priority >= len(_PRIORITIES):
        raise ze.ZeError(ze.Result.ERROR_INVALID_ENUMERATION, f"{priority} is not a priority")
    session.give(
        queue, session.get(context, ze.Context).create_command_queue(_PRIORITIES[priority])
    )


@serves("pfnSetWorkloadType")
def _set_workload_type(session: Session, queue: int) -> None:
    session.get(queue, ze.CommandQueue).check()  # Power states are not simulated.


@serves("zeCommandQueueExecuteCommandLists")
def _execute(session: Session, queue_handle: int, count: int, lists: int, fence: int) -> None:
    queue = session.get(queue_handle, ze.CommandQueue)
    handles = session.call.read_pointers(lists, low(count))
    queue.execute_command_lists(
        [session.get(handle, ze.CommandList) for handle in handles],
        session.optional(fence, ze.Fence),
    )
    # Only while its call lasts can the work reach this process's memory.
    queue.context.clock.wait_until(lambda: not queue.context.submissions)


@serves("zeFenceCreate")
def _create_fence(session: Session, queue: int, description: int, fence: int) -> None:
    session.give(fence, session.get(queue, ze.CommandQueue).create_fence())


@serves("zeEventPoolCreate")
def _create_event_pool(
    session: Session, context: int, description: int, device_count: int, devices: int, pool: int
) -> None:
    count = session.call.read_record(description, abi.FlagsDesc).count
    session.give(pool, session.get(context, ze.Context).create_event_pool(count))


@serves("zeEventCreate")
def _create_event(session: Session, pool: int, description: int, event: int) -> None:
    index = session.call.read_record(description, abi.EventDesc).index
    session.give(event, session.get(pool, ze.EventPool).create_event(index))


@serves("zeCommandListCreate")
def _create_list(session: Session, context: int, device: int, description: int, out: int) -> None:
    session.give(out, session.get(context, ze.Context).create_command_list())


@serves("zeCommandListAppendBarrier")
def _append_barrier(session: Session, commands: int, signal: int, count: int, waits: int) -> None:
    session.get(commands, ze.CommandList).append_barrier(
        session.optional(signal, ze.Event), session.events(count, waits)
    )


@serves("zeCommandListAppendSignalEvent")
def _append_signal(session: Session, commands: int, event: int) -> None:
    session.get(commands, ze.CommandList).append_signal_event(session.get(event, ze.Event))


@serves("zeCommandListAppendWaitOnEvents")
def _append_wait(session: Session, commands: int, count: int, events: int) -> None:
    session.get(commands, ze.CommandList).append_wait_on_events(session.events(count, events))


@serves("zeCommandListAppendEventReset")
def _append_reset(session: Session, commands: int, event: int) -> None:
    session.get(commands, ze.CommandList).append_event_reset(session.get(event, ze.Event))


@serves("zeCommandListAppendMemoryCopy")
def _append_copy(
    session: Session,
    handle: int,
    to: int,
    origin: int,
    size: int,
    signal: int,
    count: int,
    waits: int,
) -> None:
    commands = session.get(handle, ze.CommandList)
    commands.append_memory_copy(
        session.pointer(to, commands.context),
        session.pointer(origin, commands.context),
        size,
        session.optional(signal, ze.Event),
        session.events(count, waits),
    )


@serves("zeCommandListAppendWriteGlobalTimestamp")
def _append_timestamp(
    session: Session, handle: int, to: int, signal: int, count: int, waits: int
) -> None:
    commands = session.get(handle, ze.CommandList)
    commands.append_write_global_timestamp(
        session.pointer(to, commands.context),
        session.optional(signal, ze.Event),
        session.events(count, waits),
    )
