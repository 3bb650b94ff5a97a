"""Rules about the spirv ops on images."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.origins import alternatives
from mlird.dialects.spirv.types import component, inner, part
from mlird.ir.equality import differ
from mlird.ir.form import Form
from mlird.ir.types import FloatType, IntegerType, Type, VectorType
from mlird.text.plurals import counted

hooks = Hooks()

_DIMENSIONS = {"Dim1D": 1, "Buffer": 1, "Dim2D": 2, "Cube": 2, "Rect": 2, "Dim3D": 3, "SubpassData": 0}
_SINGLE = {"sampling": ["SingleSampled"]}
_STORAGE = {"sampler": ["SamplerUnknown", "NoSampler"]}
_REQUIRED = {
    "spirv.ImageDrefGather": {"dim": ["Dim2D", "Cube", "Rect"], **_SINGLE},
    "spirv.ImageRead": _STORAGE,
    "spirv.ImageWrite": {"dim": [each for each in _DIMENSIONS if each != "SubpassData"], **_STORAGE},
    "spirv.ImageFetch": {"dim": [each for each in _DIMENSIONS if each != "Cube"], "sampler": ["NeedSampler"]},
    "spirv.ImageSampleExplicitLod": _SINGLE,
    "spirv.ImageSampleImplicitLod": _SINGLE,
    "spirv.ImageSampleProjDrefImplicitLod": _SINGLE,
}
"""What each op asks of the parts of its image's type."""
_ARGUMENTS = {"Bias": 1, "Lod": 1, "Grad": 2}
"""How many operands each flag takes, in their order. MLIR checks no others."""
_USERS = {"Bias": ("ImplicitLod",), "Lod": ("ExplicitLod", "Fetch"), "Grad": ("ExplicitLod",)}


def _image(form: Form) -> Type:
    if "Sample" in form.name or "Gather" in form.name:
        return inner(form.type("sampled_image"), "imageType")
    return form.type("image")


@hooks.rule(*_REQUIRED)
def image_suits_op(form: Form) -> str | None:
    image = _image(form)
    for name, allowed in _REQUIRED[form.name].items():
        if part(image, name) not in allowed:
            return f"expects an image with {alternatives(allowed)}, but found '{part(image, name)}'"
    wanted, found = inner(image, "elementType"), form.type("result" if form.result_types else "texel")
    if differ(wanted, component(found)):
        return f"expects texels made of the image's {wanted}, but found {found}"
    return None


@hooks.rule(*_REQUIRED)
def arguments_match_flags(form: Form) -> str | None:
    flags = set(form.keyword("image_operands").split("|")) - {"None"} if "image_operands" in form.attributes else set()
    if form.name.endswith("ExplicitLod") and len(flags & {"Lod", "Grad"}) != 1:
        return "expects either 'Lod' or 'Grad' among its flags"
    for flag in sorted(flags & _USERS.keys()):
        if not form.name.endswith(_USERS[flag]):
            return f"can't have the flag '{flag}'"
    if flags - _ARGUMENTS.keys():
        return None
    arguments, wanted = form.types("operand_arguments"), sum(_ARGUMENTS[flag] for flag in flags)
    if len(arguments) != wanted:
        return f"expects {counted(wanted, 'operand')} for its flags, but found {len(arguments)}"
    kind, noun = (IntegerType, "an integer") if form.name == "spirv.ImageFetch" else (FloatType, "a float")
    for each in arguments:
        if not isinstance(component(each) if "Grad" in flags else each, kind):
            return f"expects {noun} for '{min(flags)}', but found {each}"
    return None


@hooks.rule("spirv.ImageQuerySize")
def result_has_a_size_for_each_dimension(form: Form) -> str | None:
    image, result = form.type("image"), form.type("result")
    dim = part(image, "dim")
    if dim == "SubpassData":
        return "expects an image with a size, but found one of 'SubpassData'"
    mipmapped = part(image, "sampling") == "SingleSampled" and part(image, "sampler") == "NeedSampler"
    if mipmapped and dim not in ("Buffer", "Rect"):
        return "expects an image without levels of detail, but found one with 'SingleSampled' and 'NeedSampler'"
    wanted = _DIMENSIONS[dim] + (part(image, "arrayed") == "Arrayed")
    found = result.element_count if isinstance(result, VectorType) else 1
    return None if found == wanted else f"expects a result of {counted(wanted, 'element')}, but found {result}"
