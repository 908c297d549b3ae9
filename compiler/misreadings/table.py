"""Each misreading by the name of its behaviour: the nodes that it meets, and their other spelling.

The behaviour says which operators and which releases, and gives any further parameters.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from xpusim.compiler.frontend.onnx_nodes import OnnxNode
from xpusim.compiler.misreadings import (
    attention,
    axes,
    numbers,
    recurrence,
    resizing,
    spectra,
    windows,
)
from xpusim.compiler.misreadings.terms import Spelling, Term, by_definition


@dataclass(frozen=True)
class Cure:
    spell: Callable[[Spelling], list[Term]]
    summary: str


@dataclass(frozen=True)
class Misreading:
    meets: Callable[..., bool]
    cure: Cure | None = None
    alters_shape: bool = False  # In the OpenVINO that reads every model here.


def _always(node: OnnxNode) -> bool:
    return True


_DEFINITION = Cure(by_definition, "it is written out as ONNX defines it")
_EVERY_AXIS = Cure(resizing.with_every_axis, "it lists every axis")
_RESIZE = Cure(resizing.resize_axis_by_axis, "it is a Gather or a MatMul for each axis")
_CROPS = Cure(windows.with_explicit_crops, "its pads are given")
_OVERLAP = Cure(windows.with_next_overlap_limit, "its threshold is the next float")
_SCAN = Cure(recurrence.lstm_as_scan, "it is a Scan over its steps")
_TRANSFORM = Cure(spectra.as_whole_transform_of_second_axis, "it is a complex DFT of axis 1")
_ZERO_POINTS = Cure(numbers.with_zero_points, "its zero points are given")
_SUM = Cure(axes.reduce_by_sum, "it is written with ReduceSum")

MISREADINGS: Mapping[str, Misreading] = {
    # Refused
    "onnx_some_axes": Misreading(resizing.lists_some_axes, _EVERY_AXIS),
    "onnx_resize_negative_axes": Misreading(resizing.counts_axes_from_end, _EVERY_AXIS),
    "onnx_uneven_split": Misreading(
        axes.splits_unevenly, Cure(axes.with_split_lengths, "its lengths are given")
    ),
    "onnx_group_norm_by_channel": Misreading(axes.scales_by_channel, _DEFINITION),
    "onnx_layer_norm_statistics": Misreading(axes.gives_statistics, _DEFINITION),
    "onnx_batch_norm_training": Misreading(axes.trains),
    "onnx_loss_ignore_index": Misreading(axes.ignores_a_class, _DEFINITION),
    "onnx_grid_sample_mode": Misreading(
        axes.has_new_mode_name, Cure(axes.with_default_mode, "its mode is left to the default")
    ),
    "onnx_transform_length": Misreading(spectra.has_scalar_length, _TRANSFORM),
    "onnx_stft_dynamic_signal": Misreading(spectra.has_dynamic_signal),
    "onnx_stft_flat_signal": Misreading(
        spectra.has_flat_signal,
        Cure(spectra.with_axis_for_parts, "its signal has a last axis of 1"),
    ),
    "onnx_stft_window": Misreading(spectra.has_window_without_length_or_both_sides),
    "onnx_affine_grid": Misreading(_always, _DEFINITION),
    "onnx_quantise_without_zero_point": Misreading(numbers.lacks_zero_point, _ZERO_POINTS),
    "onnx_quantise_blocks": Misreading(numbers.has_blocks),
    "onnx_dequantise_blocks": Misreading(numbers.has_blocks_past_first_axis),
    "onnx_dequantise_blocks_without_zero_point": Misreading(
        numbers.has_blocks_without_zero_point, _ZERO_POINTS
    ),
    "onnx_dequantise_half_scale": Misreading(numbers.has_half_scale),
    "onnx_quantise_type": Misreading(numbers.quantises_to),
    # Misread
    "onnx_reduce_axes_input": Misreading(axes.has_axes_input, _SUM),
    "onnx_reduce_axes_attribute": Misreading(axes.has_axes_attribute, _SUM),
    "onnx_reduce_no_axes": Misreading(axes.reduces_nothing, _SUM),
    "onnx_softmax_flattening": Misreading(
        axes.flattens_several_axes, Cure(axes.softmax_of_rows, "it works on flattened rows")
    ),
    "onnx_shape_range": Misreading(
        axes.cuts_shape, Cure(axes.shape_then_slice, "it is a Shape and a Slice")
    ),
    "onnx_space_to_depth_mode": Misreading(axes.puts_depth_first, _DEFINITION),
    "onnx_mvn_epsilon": Misreading(axes.has_other_epsilon, _DEFINITION),
    "onnx_axes_order": Misreading(resizing.lists_axes_out_of_order, _EVERY_AXIS),
    "onnx_resize_aspect_ratio": Misreading(
        resizing.changes_sizes_to_keep_aspect, _RESIZE, alters_shape=True
    ),
    "onnx_resize_antialias": Misreading(resizing.antialiases, _RESIZE),
    "onnx_resize_exclude_outside": Misreading(resizing.excludes_outside, _RESIZE),
    "onnx_pool_last_window": Misreading(
        windows.drops_last_window,
        Cure(windows.without_last_window, "what no window reads is cut away"),
        alters_shape=True,
    ),
    "onnx_norm_pool_overhang": Misreading(
        windows.overhangs, Cure(windows.with_overhang_as_padding, "pads replace ceil_mode")
    ),
    "onnx_pool_dilations": Misreading(windows.dilates),
    "onnx_pool_storage_order": Misreading(
        windows.indexes_by_column,
        Cure(windows.with_indices_reordered, "its indices are reordered afterwards"),
    ),
    "onnx_deconvolution_auto_pad": Misreading(windows.crops_to_same, _CROPS),
    "onnx_deconvolution_output_shape": Misreading(windows.crops_to_shape, _CROPS),
    "onnx_group_deconvolution_output_shape": Misreading(windows.crops_groups_to_shape, _CROPS),
    "onnx_roi_align_sampling": Misreading(
        windows.samples_adaptively_by_default,
        Cure(windows.with_sampling_ratio, "its sampling_ratio is given"),
    ),
    "onnx_roi_align_maximum": Misreading(windows.takes_maximum),
    "onnx_nms_zero_threshold": Misreading(windows.allows_no_overlap, _OVERLAP),
    "onnx_recurrent_layout": Misreading(
        recurrence.has_batch_first,
        Cure(recurrence.with_time_first, "Transposes replace its layout"),
    ),
    "onnx_lstm_peepholes": Misreading(recurrence.has_peepholes, _SCAN),
    "onnx_lstm_input_forget": Misreading(recurrence.couples_gates, _SCAN),
    "onnx_dft_axis": Misreading(spectra.transforms_other_axis, _TRANSFORM, alters_shape=True),
    "onnx_dft_one_sided": Misreading(spectra.is_one_sided, _TRANSFORM, alters_shape=True),
    "onnx_hamming_coefficients": Misreading(spectra.has_other_coefficients, _DEFINITION),
    "onnx_attention_window": Misreading(attention.has_window, _DEFINITION),
    "onnx_attention_causal_offset": Misreading(
        attention.has_more_keys_than_queries_after_past, _DEFINITION
    ),
    "onnx_attention_grouped_heads": Misreading(attention.groups_heads, _DEFINITION),
    "onnx_attention_softcap": Misreading(attention.caps_and_masks, _DEFINITION),
    "onnx_attention_valid_keys": Misreading(attention.counts_valid_keys, _DEFINITION),
    "onnx_dequantise_4_bit_zero_point": Misreading(numbers.has_single_4_bit_zero_point),
    "onnx_integer_division": Misreading(
        numbers.divides_negative_integers,
        Cure(numbers.divide_magnitudes, "it divides magnitudes and restores the sign"),
    ),
    "onnx_cast_round_mode": Misreading(
        numbers.rounds_one_way, Cure(numbers.rounded_first, "it rounds before the Cast")
    ),
    # Misread only for rare values, so no verdict depends on them.
    "onnx_cast_saturation": Misreading(
        numbers.saturates, Cure(numbers.clipped_first, "it clips before the Cast")
    ),
    "onnx_shift_overflow": Misreading(
        _always, Cure(numbers.shift_exactly, "it is written with divisions")
    ),
    "onnx_dynamic_quantisation": Misreading(
        _always, Cure(numbers.quantise_by_formula, "it is written out")
    ),
    "onnx_nms_threshold_reached": Misreading(_always, _OVERLAP),
}
