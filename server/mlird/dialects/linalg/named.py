"""How each named op indexes its operands, in the manner of an einsum."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from mlird.ir.affine import AffineMap, Dim, Expr, combine

# A small letter is a loop. A capital is a sliding window: its own small letter times the stride, plus the loop
# of the kernel that `_KERNEL_LOOPS` gives times the dilation. The loops of an op with no window are numbered in
# alphabetical order; those of any other as the output and then the input have them, unless their order follows a `;`.
_KERNEL_LOOPS = {"D": "z", "H": "y", "W": "x"}
_SUBSCRIPTS = {
    "dot": "k,k,",
    "matvec": "ik,k,i",
    "vecmat": "k,kj,j",
    "matmul": "ik,kj,ij",
    "mmt4d": "ikmp,jknp,ijmn",
    "batch_matvec": "bik,bk,bi",
    "batch_vecmat": "bk,bkj,bj",
    "batch_matmul": "bik,bkj,bij",
    "batch_mmt4d": "bikmp,bjknp,bijmn",
    "batch_reduce_matmul": "bik,bkj,ij",
    "fill_rng_2d": ",,,ij",
    "conv_1d": "W,x,w",
    "conv_1d_ncw_fcw": "ncW,fcx,nfw",
    "conv_1d_nwc_wcf": "nWc,xcf,nwf",
    "conv_2d": "HW,yx,hw",
    "conv_2d_nchw_fchw": "ncHW,fcyx,nfhw",
    "conv_2d_ngchw_fgchw": "ngcHW,fgcyx,ngfhw",
    "conv_2d_ngchw_gfchw": "ngcHW,gfcyx,ngfhw",
    "conv_2d_nhwc_fhwc": "nHWc,fyxc,nhwf",
    "conv_2d_nhwc_hwcf": "nHWc,yxcf,nhwf",
    "conv_2d_nhwgc_gfhwc": "nHWgc,gfyxc,nhwgf",
    "conv_3d": "DHW,zyx,dhw",
    "conv_3d_ncdhw_fcdhw": "ncDHW,fczyx,nfdhw",
    "conv_3d_ndhwc_dhwcf": "nDHWc,zyxcf,ndhwf",
    "depthwise_conv_1d_ncw_cw": "ncW,cx,ncw;nwcx",
    "depthwise_conv_1d_nwc_wc": "nWc,xc,nwc",
    "depthwise_conv_1d_nwc_wcm": "nWc,xcm,nwcm",
    "depthwise_conv_2d_nchw_chw": "ncHW,cyx,nchw;nhwcyx",
    "depthwise_conv_2d_nhwc_hwc": "nHWc,yxc,nhwc",
    "depthwise_conv_2d_nhwc_hwcm": "nHWc,yxcm,nhwcm",
    "depthwise_conv_3d_ncdhw_cdhw": "ncDHW,czyx,ncdhw;ndhwzyxc",
    "depthwise_conv_3d_ndhwc_dhwc": "nDHWc,zyxc,ndhwc;ndhwzyxc",
    "depthwise_conv_3d_ndhwc_dhwcm": "nDHWc,zyxcm,ndhwcm;ndhwmzyxc",
    "pooling_ncw": "ncW,x,ncw",
    "pooling_nwc": "nWc,x,nwc",
    "pooling_nchw": "ncHW,yx,nchw",
    "pooling_nhwc": "nHWc,yx,nhwc",
    "pooling_ndhwc": "nDHWc,zyx,ndhwc",
}


def is_quantized(mnemonic: str) -> bool:
    """Such an op takes two scalar zero points after the inputs of its plain variant."""
    return mnemonic.startswith("quantized_") or mnemonic.endswith("_q")


def subscripts_of(mnemonic: str) -> str | None:
    """None for an op that works element by element, or whose attributes give its maps."""
    if mnemonic.startswith("pooling_"):
        return _SUBSCRIPTS["_".join(mnemonic.split("_")[:2])]
    if is_quantized(mnemonic):
        inputs, _, output = _SUBSCRIPTS[mnemonic.removeprefix("quantized_").removesuffix("_q")].rpartition(",")
        return f"{inputs},,,{output}"
    return _SUBSCRIPTS.get(mnemonic)


@lru_cache(256)
def maps_of(subscripts: str, strides: tuple[int, ...] = (), dilations: tuple[int, ...] = ()) -> Sequence[AffineMap]:
    """Strides and dilations that are left out are 1."""
    subscripts, _, order = subscripts.partition(";")
    windows, parts = list(filter(str.isupper, subscripts)), subscripts.split(",")
    if windows:
        order = order or parts[-1] + "".join(_KERNEL_LOOPS.get(each, each) for each in parts[0])
    loops = {letter: Dim(n) for n, letter in enumerate(dict.fromkeys(order or sorted("".join(parts))))}
    stride, dilation = (dict(zip(windows, steps, strict=False)) for steps in (strides, dilations))

    def expression(letter: str) -> Expr:
        if letter in loops:
            return loops[letter]
        start = combine("*", loops[letter.lower()], stride.get(letter, 1))
        return combine("+", start, combine("*", loops[_KERNEL_LOOPS[letter]], dilation.get(letter, 1)))

    return [AffineMap(len(loops), 0, tuple(map(expression, letters))) for letters in parts]
