"""Rules for the constructs and directives of OpenACC: which clauses go together, and where their data comes from."""

from __future__ import annotations

from collections import Counter

from mlird.dialects.acc.syntax import ANY_DEVICE
from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.origins import check_origins
from mlird.ir.attributes import ArrayAttr, DialectAttr
from mlird.ir.form import Form, Unknown
from mlird.ir.tree import Op
from mlird.sema.context import Context, sound
from mlird.text.plurals import counted

hooks = Hooks()

_COMPUTE = ("acc.parallel", "acc.serial", "acc.kernels")
_MAPPED = "attach copyin create deviceptr getdeviceptr nocreate present"
_DECLARED = "copyin create deviceptr getdeviceptr present declare_device_resident declare_link"
_DATA_ORIGINS = {
    name: [f"acc.{origin}" for origin in origins.split()]
    for name, origins in {
        **dict.fromkeys((*_COMPUTE, "acc.data"), _MAPPED),
        **dict.fromkeys(("acc.declare", "acc.declare_enter", "acc.declare_exit"), _DECLARED),
        "acc.enter_data": "attach copyin create",
        "acc.host_data": "use_device",
        "acc.update": "update_device getdeviceptr",
    }.items()
}
# For each level of parallelism, the attributes that list the devices which it is asked for.
_LEVELS = {
    "gang": ("gang", "gangOperandsDeviceType", "gangDimDeviceType"),
    "worker": ("worker", "workerNumOperandsDeviceType"),
    "vector": ("vector", "vectorOperandsDeviceType"),
    "seq": ("seq",),
}
_MAX_GANG_DIMENSIONS = 3


def _devices(form: Form, *names: str) -> list[str]:
    """The device types in these attributes, any of which may be absent."""
    found = []
    for name in names:
        for each in form.attribute(name, ArrayAttr).elements if name in form.attributes else ():
            if not isinstance(each, DialectAttr) or each.name != "acc.device_type" or not each.parameters:
                raise Unknown
            found.append(each.parameters["value"])
    return found


def _repeated(devices: list[str]) -> str | None:
    return next((device for device, times in Counter(devices).items() if times > 1), None)


def _on(device: str) -> str:
    return "" if device == ANY_DEVICE else f" for the device type '{device}'"


@hooks.rule("acc.enter_data", "acc.exit_data", "acc.host_data", "acc.update", "acc.declare", "acc.declare_enter")
def has_data(form: Form) -> str | None:
    return None if form.count("dataClauseOperands") else "expects at least one value in 'dataOperands'"


@hooks.rule("acc.declare_exit")
def exit_has_token_or_data(form: Form) -> str | None:
    return None if form.operands else "expects a 'token' or at least one value in 'dataOperands'"


@hooks.rule("acc.data")
def data_has_clause(form: Form) -> str | None:
    return None if form.operands or "defaultAttr" in form.attributes else "expects an operand or a 'defaultAttr'"


@hooks.rule("acc.set")
def sets_something(form: Form) -> str | None:
    if form.count("defaultAsync") or form.count("deviceNum") or "device_type" in form.attributes:
        return None
    return "expects a 'default_async', a 'device_num' or a 'device_type'"


@hooks.rule("acc.enter_data", "acc.exit_data", "acc.wait")
def queues_are_given_once(form: Form) -> str | None:
    for clause, group in (("async", "asyncOperand"), ("wait", "waitOperands")):
        if clause in form.attributes and form.count(group) and (clause, form.name) != ("wait", "acc.wait"):
            return f"expects '{clause}' either with values or without, but found both"
    if form.count("waitDevnum") and not form.count("waitOperands"):
        return "has a 'wait_devnum', so it expects values to wait for"
    return None


@hooks.rule(*_COMPUTE, "acc.data", "acc.update")
def queues_are_given_once_per_device(form: Form) -> str | None:
    for clause in ("async", "wait"):
        for device in _devices(form, f"{clause}Only"):
            # MLIR's check stops before the last device type.
            if device in _devices(form, f"{clause}OperandsDeviceType") and device != "radeon":
                return f"expects '{clause}' either with values or without{_on(device)}, but found both"
    return None


@hooks.rule(*_COMPUTE, "acc.update", "acc.loop")
def values_have_devices(form: Form) -> str | None:
    assert form.definition is not None
    fields = form.definition.fields
    for name in [group.name for group in form.definition.operands if f"{group.name}DeviceType" in fields]:
        values, devices, sizes = form.count(name), len(_devices(form, f"{name}DeviceType")), f"{name}Segments"
        segments = form.integers(sizes) if sizes in form.attributes else () if sizes in fields else [1] * values
        if name == "numGangs" and max(segments, default=0) > _MAX_GANG_DIMENSIONS:
            return f"expects at most {_MAX_GANG_DIMENSIONS} values in 'num_gangs', but found {max(segments)}"
        if sum(segments) != values:
            return f"expects '{sizes}' to add up to {values}, but found {sum(segments)}"
        if values and devices != len(segments):
            return f"expects {counted(len(segments), 'device type')} in '{name}DeviceType', but found {devices}"
    return None


@hooks.context_rule(*_DATA_ORIGINS)
def data_comes_from_data_ops(op: Op, context: Context) -> str | None:
    return check_origins(op, context, "dataClauseOperands", _DATA_ORIGINS[op.name])


@hooks.context_rule("acc.parallel", "acc.serial", "acc.loop")
def private_values_come_from_their_ops(op: Op, context: Context) -> str | None:
    for clause in ("private", "firstprivate", "reduction"):
        group = f"{clause}Operands"
        if message := check_origins(op, context, group, [f"acc.{clause}"]):
            return message
        for value, times in Counter(context.values(op, group)).items():
            if times > 1:
                return f"expects '{value.name}' once in '{clause}', but found it {times} times"
    return None


@hooks.context_rule("acc.init", "acc.shutdown", "acc.set")
def runs_on_host(op: Op, context: Context) -> str | None:
    for outer in op.ancestors():
        if outer.name in (*_COMPUTE, "acc.loop"):
            return f"runs on the host, so it can't stand in '{outer.name}'"
    return None


@hooks.rule("acc.loop")
def loop_lists_agree(form: Form) -> str | None:
    loops = form.count("upperbound")
    if not form.count("lowerbound") == loops == form.count("step"):
        return "expects as many lower bounds and steps as upper bounds"
    if loops and "inclusiveUpperbound" in form.attributes and len(form.integers("inclusiveUpperbound")) != loops:
        found = len(form.integers("inclusiveUpperbound"))
        return f"expects {counted(loops, 'flag')} in 'inclusiveUpperbound', one for each loop, but found {found}"
    if "collapse" in form.attributes:
        wanted, found = len(form.integers("collapse")), len(_devices(form, "collapseDeviceType"))
        if wanted != found:
            return f"expects {counted(wanted, 'device type')} in 'collapseDeviceType', but found {found}"
    for name in ("collapseDeviceType", "gang", *_LEVELS["worker"], *_LEVELS["vector"]):
        if device := _repeated(_devices(form, name)):
            return f"expects each device type once in '{name}', but found '{device}' again"
    return None


@hooks.rule("acc.loop")
def loop_has_one_mode(form: Form) -> str | None:
    modes = _devices(form, "auto_", "independent", "seq")
    if device := _repeated(modes):
        return f"expects only one of 'auto_', 'independent' and 'seq'{_on(device)}"
    if ANY_DEVICE not in modes:
        return f"expects one of the attributes 'auto_', 'independent' and 'seq' to list the device type '{ANY_DEVICE}'"
    for device in _devices(form, "seq"):
        for level in ("gang", "worker", "vector"):
            if device in _devices(form, *_LEVELS[level][:2]):
                return f"is sequential{_on(device)}, so it can't have '{level}'"
    return None


@hooks.context_rule("acc.loop")
def loop_has_body(op: Op, context: Context) -> str | None:
    form, body = op.form, op.regions[0]
    if not body.blocks:
        return "expects a body, but its region is empty" if body.closed else None
    if "unstructured" in form.attributes:
        return "is unstructured, so it can't have loop variables" if form.count("lowerbound") else None
    if form.count("lowerbound") or not body.closed:
        return None
    # Without variables of its own it describes the nest of loops inside it.
    wanted, nest = max([1, *(form.integers("collapse") if "collapse" in form.attributes else ())]), [op]
    for inner in op.walk():
        if inner is not op and inner.name[:1] != "^" and sound(inner).form.has_trait("LoopLikeOpInterface"):
            if nest[-1] not in inner.ancestors():
                return f"expects {wanted} loops inside one another, but found two side by side"
            nest.append(inner)
            if len(nest) > wanted:
                return None
    return f"has no 'control' clause, so it expects {counted(wanted, 'loop')} inside, but found {len(nest) - 1}"


@hooks.rule("acc.routine")
def routine_has_one_level(form: Form) -> str | None:
    asked = {level: _devices(form, *names) for level, names in _LEVELS.items()}
    for device in dict.fromkeys(device for devices in asked.values() for device in devices):
        levels = [level for level, devices in asked.items() for each in {ANY_DEVICE, device} if each in devices]
        if len(levels) > 1 and device != "radeon":
            return f"expects one level of parallelism{_on(device)}, but found '{levels[0]}' and '{levels[1]}'"
    return None
