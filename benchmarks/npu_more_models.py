"""Export further architectures and record Intel's real NPU compiler on them.

    pip install torch torchvision timm transformers onnx
    python -m benchmarks.npu_more_models --shared ../shared --out FOLDER

FOLDER then has the layout of the shared records, and `benchmarks.accuracy --more FOLDER` reads it.
The weights are random and are deleted once a model is recorded.
"""

import argparse
import subprocess
import sys
from pathlib import Path

# Their schedules were studied while the back end was written.
STUDIED = (
    "torchvision/resnext50_32x4d",
    "torchvision/googlenet",
    "torchvision/regnet_y_400mf",
    "torchvision/deeplabv3_mobilenet_v3_large@384",
    "torchvision/resnet34@160x4",
    "torchvision/fcn_resnet50@256",
    "timm/mobilevit_xxs@256",
    "timm/deit_tiny_patch16_224",
    "timm/mixer_s32_224",
    "timm/res2net50_48w_2s",
    "text/distilbert@384",
    "text/llama@256",
    "own/unet@256",
    "own/edsr@192",
)
# Neither a fit nor a rule has seen these.
UNSEEN = (
    "torchvision/alexnet",
    "torchvision/mnasnet1_0",
    "torchvision/mobilenet_v3_small",
    "torchvision/regnet_x_800mf",
    "torchvision/efficientnet_b2@260",
    "torchvision/lraspp_mobilenet_v3_large@512",
    "timm/ghostnet_100",
    "timm/repvgg_a0",
    "timm/legacy_xception@299",
    "timm/cspdarknet53@256",
    "timm/poolformer_s12",
    "timm/vit_small_patch32_384@384",
    "timm/convnext_atto",
    "text/minilm@256",
    "text/gpt2@128",
)


def name_of(entry: str) -> str:
    return entry.split("/")[1].split("@")[0]


def export(entry: str, path: Path) -> None:
    import onnx
    import torch

    torch.manual_seed(0)
    size, _, batch = (entry.partition("@")[2] or "224").partition("x")
    source = entry.split("/")[0]
    model = _MAKERS[source](name_of(entry)).eval()
    for parameter in model.parameters():
        # The exporter merges equal tensors, which fresh biases and scales would be.
        parameter.data += torch.randn_like(parameter) * 0.01
    if source == "text":
        sample = torch.ones(1, int(size), dtype=torch.int64)
    else:
        sample = torch.zeros(int(batch or 1), 3, int(size), int(size))
    with torch.no_grad():
        torch.onnx.export(_first_output(model), (sample,), path, opset_version=17, dynamo=False)
    weights = path.with_suffix(".data")
    weights.unlink(missing_ok=True)
    onnx.save(onnx.load(path), path, save_as_external_data=True, location=weights.name)


def _first_output(model):
    import torch

    class FirstOutput(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.m = model

        def forward(self, x):
            is_text = not x.is_floating_point()
            output = self.m(x, attention_mask=(x > 0).long()) if is_text else self.m(x)
            return next(iter(output.values())) if isinstance(output, dict) else output

    return FirstOutput().eval()


def _torchvision(name):
    from torchvision.models import get_model

    segments = name.startswith(("deeplab", "lraspp", "fcn"))
    return get_model(name, **({"weights_backbone": None} if segments else {}))


def _timm(name):
    import timm

    return timm.create_model(name)


def _text(name):
    import transformers

    kind, sizes = {
        "distilbert": ("distilbert", {"n_layers": 3}),
        "gpt2": ("gpt2", {"n_layer": 3}),
        "minilm": (
            "bert",
            {"hidden_size": 384, "intermediate_size": 1536, "num_hidden_layers": 6},
        ),
        "llama": (
            "llama",
            {
                "hidden_size": 1024,
                "intermediate_size": 2816,
                "num_hidden_layers": 2,
                "num_attention_heads": 16,
                "num_key_value_heads": 4,
            },
        ),
    }[name]
    config = transformers.AutoConfig.for_model(kind, vocab_size=1000, use_cache=False, **sizes)
    return transformers.AutoModel.from_config(config, attn_implementation="eager")


def _own(name):
    import torch
    from torch import nn

    def convolve(inputs, outputs):
        return nn.Conv2d(inputs, outputs, 3, padding=1)

    def block(inputs, outputs):
        return nn.Sequential(convolve(inputs, outputs), nn.ReLU(), convolve(outputs, outputs))

    class UNet(nn.Module):
        def __init__(self, inputs, width, depth):
            super().__init__()
            self.down = block(inputs, width)
            self.inner = UNet(width, 2 * width, depth - 1) if depth else None
            self.grow = nn.ConvTranspose2d(2 * width, width, 2, 2)
            self.up = block(2 * width, width)

        def forward(self, x):
            x = self.down(x).relu()
            if self.inner is None:
                return x
            grown = self.grow(self.inner(nn.functional.max_pool2d(x, 2)))
            return self.up(torch.cat([x, grown], 1)).relu()

    class Residual(nn.Sequential):
        def forward(self, x):
            return x + super().forward(x)

    if name == "unet":
        return nn.Sequential(UNet(3, 32, 4), nn.Conv2d(32, 2, 1))
    body = Residual(*(Residual(block(64, 64)) for _ in range(4)))
    return nn.Sequential(
        convolve(3, 64), body, convolve(64, 256), nn.PixelShuffle(2), convolve(64, 3)
    )


_MAKERS = {"torchvision": _torchvision, "timm": _timm, "text": _text, "own": _own}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--shared", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True)
    arguments = parser.parse_args()
    models, records = arguments.out / "models", arguments.out / "records"
    models.mkdir(parents=True, exist_ok=True)
    records.mkdir(exist_ok=True)
    for entry in STUDIED + UNSEEN:
        path = models / f"{name_of(entry)}.onnx"
        if path.exists():
            continue
        export(entry, path)
        oracle = [sys.executable, arguments.shared / "records/oracle.py", path, "--timeout", "600"]
        outputs = ["--out", records / "models.jsonl", "--traces", records / "traces"]
        subprocess.run([*oracle, "--platform", "3720,4000,5010", *outputs], check=True)
        path.with_suffix(".data").unlink()


if __name__ == "__main__":
    main()
