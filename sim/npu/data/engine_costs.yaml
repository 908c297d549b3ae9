# Written by `python -m benchmarks.npu_refit`; sim/npu/costs.py explains each figure.
# Fitted to the tasks in schedules by the NPU compiler of OpenVINO 2026.5. Kernels that it does not
# cost are from src/shave/shave_layers_*.csv in intel/npu-nn-cost-model at 8a2ae92.
'3720':
  dpu_fp16:
    convolution: {setup_cycles: 198.3, steady_stall: 0.0, window_stall: 0.0, activation_stall: 0.3712, weight_stall: 0.6148, write_cycles: 1.201, border_saving: 0.2657, image_tap_cycles: 0.0, image_depth: 10.53}
    depthwise: {setup_cycles: 0.0, write_cycles: 1.437, workload_cycles: 152.4, tap_cycles: 0.4255, skip_cycles: 0.1125}
    elementwise: {setup_cycles: 154.2, write_cycles: 1.03, workload_cycles: 0.0, tap_cycles: 0.0, skip_cycles: 0.0}
    permute: {setup_cycles: 499.6, write_cycles: 1.283, workload_cycles: 0.0, tap_cycles: 0.0, skip_cycles: 0.0}
  dpu_int8:
    convolution: {setup_cycles: 208.5, steady_stall: 0.006393, window_stall: 0.0, activation_stall: 0.6865, weight_stall: 0.3221, write_cycles: 1.148, border_saving: 0.1924, image_tap_cycles: 0.3221, image_depth: 5.78}
    depthwise: {setup_cycles: 0.0, write_cycles: 0.7336, workload_cycles: 152.4, tap_cycles: 0.2172, skip_cycles: 0.05742}
    elementwise: {setup_cycles: 122.2, write_cycles: 0.3809, workload_cycles: 0.0, tap_cycles: 0.0, skip_cycles: 0.0}
    permute: {setup_cycles: 499.6, write_cycles: 1.283, workload_cycles: 0.0, tap_cycles: 0.0, skip_cycles: 0.0}
  kernels:
    Abs: {setup_cycles: 0.4687, element_cycles: 2.0}
    Acos: {setup_cycles: 5107, element_cycles: 408.0}
    Acosh: {setup_cycles: 4814, element_cycles: 297.8}
    Asin: {setup_cycles: 7573, element_cycles: 469.5}
    Asinh: {setup_cycles: 7359, element_cycles: 539.7}
    Atan: {setup_cycles: 2567, element_cycles: 237.9}
    Atanh: {setup_cycles: 2337, element_cycles: 200.4}
    Ceiling: {setup_cycles: 5002, element_cycles: 13.16}
    Convert: {setup_cycles: 3338, element_cycles: 0.46}
    Cos: {setup_cycles: 2476, element_cycles: 58.65}
    Cosh: {setup_cycles: 3199, element_cycles: 2.338}
    CumSum: {setup_cycles: 4376, element_cycles: 9.356}
    Divide: {setup_cycles: 11590.0, element_cycles: 166.7}
    Elu: {setup_cycles: 5066.0, element_cycles: 4.535}
    Erf: {setup_cycles: 27430.0, element_cycles: 28.99}
    Exp: {setup_cycles: 3831.0, element_cycles: 2.695}
    Floor: {setup_cycles: 2645, element_cycles: 13.37}
    Gelu: {setup_cycles: 0.4687, element_cycles: 2.0}
    HSigmoid: {setup_cycles: 3890, element_cycles: 1.672}
    HSwish: {setup_cycles: 4802, element_cycles: 1.884}
    HardSigmoid: {setup_cycles: 4955.0, element_cycles: 3.656}
    Interpolate: {setup_cycles: 0.0, element_cycles: 3.111}
    Log: {setup_cycles: 3823.0, element_cycles: 2.695}
    MVN: {setup_cycles: 2809.0, element_cycles: 2.41}
    Maximum: {setup_cycles: 11000.0, element_cycles: 133.3}
    Mish: {setup_cycles: 6349.0, element_cycles: 6.873}
    Multiply: {setup_cycles: 0.2083, element_cycles: 2.0}
    PRelu: {setup_cycles: 4802, element_cycles: 1.884}
    Round: {setup_cycles: 3674, element_cycles: 6.975}
    Selu: {setup_cycles: 3365, element_cycles: 3.049}
    Sigmoid: {setup_cycles: 4714.0, element_cycles: 0.4239}
    Sign: {setup_cycles: 5859, element_cycles: 58.48}
    Sin: {setup_cycles: 5191.0, element_cycles: 117.6}
    Sinh: {setup_cycles: 3178, element_cycles: 2.338}
    SoftPlus: {setup_cycles: 0.4687, element_cycles: 2.0}
    Softmax: {setup_cycles: 10040.0, element_cycles: 2.392}
    Sqrt: {setup_cycles: 3914.0, element_cycles: 2.695}
    Swish: {setup_cycles: 0.4687, element_cycles: 2.0}
    Tan: {setup_cycles: 2944, element_cycles: 291.1}
    Tanh: {setup_cycles: 4431.0, element_cycles: 2.695}
    default: {setup_cycles: 0.2083, element_cycles: 2.0}
  dma:
    ddr_cmx: {latency_us: 0.9522, gb_per_s: 27.04}
    ddr_ddr: {latency_us: 0.9553, gb_per_s: 27.0}
    cmx_cmx: {latency_us: 0.01581, gb_per_s: 15.6}
'4000':
  dpu_fp16:
    convolution: {setup_cycles: 189.1, steady_stall: 0.0, window_stall: 0.0, activation_stall: 0.5248, weight_stall: 0.3539, write_cycles: 1.269, border_saving: 0.3334, image_tap_cycles: 0.001012, image_depth: 9.591}
    depthwise: {setup_cycles: 7.94, write_cycles: 1.4, workload_cycles: 134.9, tap_cycles: 0.3895, skip_cycles: 0.1584}
    elementwise: {setup_cycles: 151.3, write_cycles: 1.106, workload_cycles: 0.0, tap_cycles: 0.0, skip_cycles: 0.0}
    permute: {setup_cycles: 424.0, write_cycles: 1.339, workload_cycles: 0.0, tap_cycles: 0.0, skip_cycles: 0.0}
  dpu_int8:
    convolution: {setup_cycles: 173.8, steady_stall: 0.0, window_stall: 0.0, activation_stall: 0.824, weight_stall: 0.3213, write_cycles: 1.208, border_saving: 0.2372, image_tap_cycles: 0.3172, image_depth: 6.538}
    depthwise: {setup_cycles: 7.94, write_cycles: 0.7173, workload_cycles: 134.9, tap_cycles: 0.1996, skip_cycles: 0.08116}
    elementwise: {setup_cycles: 125.5, write_cycles: 0.4572, workload_cycles: 0.0, tap_cycles: 0.0, skip_cycles: 0.0}
    permute: {setup_cycles: 424.0, write_cycles: 1.339, workload_cycles: 0.0, tap_cycles: 0.0, skip_cycles: 0.0}
  kernels:
    Abs: {setup_cycles: 0.1442, element_cycles: 2.0}
    Acos: {setup_cycles: 6708, element_cycles: 305.3}
    Acosh: {setup_cycles: 5659, element_cycles: 227.9}
    Asin: {setup_cycles: 4651, element_cycles: 345.2}
    Asinh: {setup_cycles: 4867, element_cycles: 394.6}
    Atan: {setup_cycles: 4728, element_cycles: 228.0}
    Atanh: {setup_cycles: 6494, element_cycles: 161.4}
    Ceiling: {setup_cycles: 5367, element_cycles: 2.411}
    Convert: {setup_cycles: 3805, element_cycles: 0.137}
    Cos: {setup_cycles: 8891, element_cycles: 238.2}
    Cosh: {setup_cycles: 5201, element_cycles: 0.63}
    CumSum: {setup_cycles: 7921, element_cycles: 42.1}
    Divide: {setup_cycles: 11590.0, element_cycles: 166.7}
    Elu: {setup_cycles: 5066.0, element_cycles: 4.535}
    Erf: {setup_cycles: 27430.0, element_cycles: 28.99}
    Exp: {setup_cycles: 3830.0, element_cycles: 2.695}
    Floor: {setup_cycles: 5337, element_cycles: 2.357}
    Gelu: {setup_cycles: 0.1442, element_cycles: 2.0}
    HSigmoid: {setup_cycles: 5570, element_cycles: 0.229}
    HSwish: {setup_cycles: 5171, element_cycles: 0.398}
    HardSigmoid: {setup_cycles: 4954.0, element_cycles: 3.656}
    Interpolate: {setup_cycles: 0.0, element_cycles: 3.111}
    Log: {setup_cycles: 3823.0, element_cycles: 2.695}
    MVN: {setup_cycles: 2809.0, element_cycles: 2.41}
    Maximum: {setup_cycles: 11000.0, element_cycles: 133.3}
    Mish: {setup_cycles: 6349.0, element_cycles: 6.873}
    Multiply: {setup_cycles: 0.2014, element_cycles: 2.0}
    PRelu: {setup_cycles: 5183, element_cycles: 0.41}
    Round: {setup_cycles: 4041, element_cycles: 2.96}
    Selu: {setup_cycles: 5162, element_cycles: 0.726}
    Sigmoid: {setup_cycles: 4715.0, element_cycles: 0.4239}
    Sign: {setup_cycles: 17322, element_cycles: 78.97}
    Sin: {setup_cycles: 5191.0, element_cycles: 117.6}
    Sinh: {setup_cycles: 5203, element_cycles: 0.63}
    SoftPlus: {setup_cycles: 0.1442, element_cycles: 2.0}
    Softmax: {setup_cycles: 10040.0, element_cycles: 2.392}
    Sqrt: {setup_cycles: 3914.0, element_cycles: 2.695}
    Swish: {setup_cycles: 0.1442, element_cycles: 2.0}
    Tan: {setup_cycles: 4347, element_cycles: 231.3}
    Tanh: {setup_cycles: 4432.0, element_cycles: 2.695}
    default: {setup_cycles: 0.2014, element_cycles: 2.0}
  dma:
    ddr_cmx: {latency_us: 0.8773, gb_per_s: 33.93}
    ddr_ddr: {latency_us: 0.878, gb_per_s: 48.97}
    cmx_cmx: {latency_us: 0.01371, gb_per_s: 33.94}
'5010':
  dpu_fp16:
    convolution: {setup_cycles: 212.5, steady_stall: 0.0, window_stall: 0.0, activation_stall: 0.3293, weight_stall: 0.4823, write_cycles: 0.4781, border_saving: 0.366, image_tap_cycles: 0.07328, image_depth: 15.25}
    depthwise: {setup_cycles: 73.98, write_cycles: 0.5129, workload_cycles: 109.4, tap_cycles: 0.1921, skip_cycles: 0.2697}
    elementwise: {setup_cycles: 184.8, write_cycles: 0.7248, workload_cycles: 0.0, tap_cycles: 0.0, skip_cycles: 0.0}
    permute: {setup_cycles: 0.0, write_cycles: 1.842, workload_cycles: 0.0, tap_cycles: 0.0, skip_cycles: 0.0}
  dpu_int8:
    convolution: {setup_cycles: 149.0, steady_stall: 0.0, window_stall: 0.0, activation_stall: 0.7864, weight_stall: 0.4908, write_cycles: 0.546, border_saving: 0.7581, image_tap_cycles: 0.2366, image_depth: 16.27}
    depthwise: {setup_cycles: 73.98, write_cycles: 0.3024, workload_cycles: 109.4, tap_cycles: 0.1133, skip_cycles: 0.159}
    elementwise: {setup_cycles: 183.3, write_cycles: 0.5334, workload_cycles: 0.0, tap_cycles: 0.0, skip_cycles: 0.0}
    permute: {setup_cycles: 0.0, write_cycles: 1.842, workload_cycles: 0.0, tap_cycles: 0.0, skip_cycles: 0.0}
  kernels:
    Abs: {setup_cycles: 998.4, element_cycles: 0.2232}
    Acos: {setup_cycles: 6708, element_cycles: 305.3}
    Acosh: {setup_cycles: 5659, element_cycles: 227.9}
    Asin: {setup_cycles: 4651, element_cycles: 345.2}
    Asinh: {setup_cycles: 4867, element_cycles: 394.6}
    Atan: {setup_cycles: 4728, element_cycles: 228.0}
    Atanh: {setup_cycles: 6494, element_cycles: 161.4}
    Ceiling: {setup_cycles: 5367, element_cycles: 2.411}
    Convert: {setup_cycles: 3805, element_cycles: 0.137}
    Cos: {setup_cycles: 8891, element_cycles: 238.2}
    Cosh: {setup_cycles: 5201, element_cycles: 0.63}
    CumSum: {setup_cycles: 7921, element_cycles: 42.1}
    Divide: {setup_cycles: 1968.0, element_cycles: 10.55}
    Elu: {setup_cycles: 998.2, element_cycles: 3.571}
    Erf: {setup_cycles: 997.4, element_cycles: 0.2232}
    Exp: {setup_cycles: 997.6, element_cycles: 0.2232}
    Floor: {setup_cycles: 5337, element_cycles: 2.357}
    Gelu: {setup_cycles: 0.03993, element_cycles: 2.0}
    HSigmoid: {setup_cycles: 5570, element_cycles: 0.229}
    HSwish: {setup_cycles: 998.0, element_cycles: 3.571}
    HardSigmoid: {setup_cycles: 997.7, element_cycles: 0.4464}
    Interpolate: {setup_cycles: 0.0, element_cycles: 3.111}
    Log: {setup_cycles: 998.4, element_cycles: 0.2232}
    MVN: {setup_cycles: 2809.0, element_cycles: 2.41}
    Maximum: {setup_cycles: 998.4, element_cycles: 0.5022}
    Mish: {setup_cycles: 998.0, element_cycles: 3.571}
    Multiply: {setup_cycles: 0.0, element_cycles: 2.0}
    PRelu: {setup_cycles: 5183, element_cycles: 0.41}
    Round: {setup_cycles: 4041, element_cycles: 2.96}
    Selu: {setup_cycles: 5162, element_cycles: 0.726}
    Sigmoid: {setup_cycles: 998.4, element_cycles: 0.2232}
    Sign: {setup_cycles: 17322, element_cycles: 78.97}
    Sin: {setup_cycles: 5191.0, element_cycles: 117.6}
    Sinh: {setup_cycles: 5203, element_cycles: 0.63}
    SoftPlus: {setup_cycles: 998.6, element_cycles: 3.571}
    Softmax: {setup_cycles: 10040.0, element_cycles: 2.392}
    Sqrt: {setup_cycles: 1135.0, element_cycles: 4.059}
    Swish: {setup_cycles: 753.2, element_cycles: 0.1685}
    Tan: {setup_cycles: 4347, element_cycles: 231.3}
    Tanh: {setup_cycles: 997.8, element_cycles: 0.2232}
    default: {setup_cycles: 0.0, element_cycles: 2.0}
  dma:
    ddr_cmx: {latency_us: 0.2741, gb_per_s: 76.52}
    ddr_ddr: {latency_us: 0.2784, gb_per_s: 76.78}
    cmx_cmx: {latency_us: 0.02631, gb_per_s: 76.77}
