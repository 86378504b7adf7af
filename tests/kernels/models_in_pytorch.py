"""Checks from inside kernlap-models. A script, because the Python that has PyTorch may lack pytest."""

import json
import os
from pathlib import Path
from unittest import mock

import torch
from kernlap_models import benchmark, device, precision, sequence
from kernlap_models.catalog import MODELS, Case
from kernlap_models.errors import Incorrect, Unusable
from kernlap_models.measure import Sampling, time_steps
from kernlap_models.workload import Workload

CPU = device.Cpu()
SOUND = (None, None)


def tiny(name, kind="fp32"):
    return Case(name, MODELS[name]._replace(layers=1, hidden=8, heads=2), kind, batch=2, size=5)


def rows_after(spoil, case=None):
    """Each mode's status and reason, by default for a tiny LSTM, once `spoil` has had the workload."""
    results = Path(os.environ["KERNLAP_RESULTS"])
    results.write_text("")
    workload = Workload(case or tiny("lstm"), "cpu", seed=1)
    spoil(workload)
    # A CPU that lacks a precision emulates it, which will do here.
    with (
        mock.patch.object(benchmark, "Workload", return_value=workload),
        mock.patch.object(CPU, "select", return_value=None),
    ):
        went_well = benchmark.run_case(
            workload.case, CPU, ["inference", "train"], Sampling(0, 1, CPU.wait), 1
        )
    lines = [json.loads(line) for line in results.read_text().splitlines()]
    assert went_well == all("status" not in line for line in lines)
    return {line["row"].rpartition("-")[2]: (line.get("status"), line.get("reason")) for line in lines}


def check_a_nan_is_incorrect():
    assert rows_after(lambda workload: workload.inputs.fill_(float("nan"))) == {
        "inference": ("incorrect", "the output of step 1 is not finite"),
        "train": ("incorrect", "the loss of step 1 is not finite"),
    }


def check_a_bad_last_update_is_incorrect():
    assert rows_after(lambda workload: workload.network.head.bias.register_hook(lambda grad: grad / 0)) == {
        "inference": (None, None),
        "train": ("incorrect", "head.bias after the last step is not finite"),
    }


def check_sound_models_pass():
    """Large batches of random labels leave the least to learn, and bf16 loses the most of each update."""
    for name in ("bert-base", "gpt2-small", "lstm"):
        for case in (tiny(name)._replace(batch=1), tiny(name)._replace(batch=2000), tiny(name, "bf16")):
            assert rows_after(lambda _: None, case) == {"inference": SOUND, "train": SOUND}, case


def freeze_optimizer(workload):
    optimizer = workload.make_optimizer()
    optimizer.step = lambda: None
    workload.make_optimizer = lambda: optimizer


def reverse_gradients(workload):
    for weight in workload.network.parameters():
        weight.register_hook(torch.neg)


def check_a_loss_that_does_not_fall_is_incorrect():
    """Dropout alone must not pass for learning."""
    for name in ("bert-base", "gpt2-small", "lstm"):
        for spoil in (freeze_optimizer, reverse_gradients):
            rows = rows_after(spoil, tiny(name))
            assert rows["inference"] == SOUND and rows["train"][0] == "incorrect", (name, spoil)
            assert rows["train"][1].startswith("the loss does not fall: it was "), (name, spoil)


def keep_two_bits(module):
    """As a cast through an 8-bit format would."""
    for weight in module.parameters():
        fraction, exponent = torch.frexp(weight.data.float())
        weight.data.copy_((fraction * 4).round() / 4 * 2.0**exponent)


def check_a_wrong_precision_is_incorrect_in_both_rows():
    rows = rows_after(lambda workload: keep_two_bits(workload.network), tiny("gpt2-small", "bf16"))
    assert rows["inference"] == rows["train"]
    assert rows["train"][0] == "incorrect" and "from fp32's, but bf16 may be " in rows["train"][1]


def check_a_resnet_is_compared_layer_by_layer():
    workload = Workload(Case("resnet50", MODELS["resnet50"], "bf16", batch=2, size=32), "cpu", seed=1)
    assert precision.require_near_fp32(workload).startswith("the output of ")
    keep_two_bits(workload.network.layer3[2].conv2)
    try:
        precision.require_near_fp32(workload)
    except Incorrect as error:
        assert str(error).startswith("the output of layer3.2.conv2 is ")
    else:
        raise AssertionError("a coarse layer passed")
    assert not any(layer._forward_hooks or layer._forward_pre_hooks for layer in workload.network.modules())


def check_training_reaches_every_weight_and_lowers_the_loss():
    for name in ("bert-base", "gpt2-small", "lstm"):
        workload = Workload(tiny(name), "cpu", seed=1)
        workload.prepare_training()
        workload.network.eval()  # dropout would drown so small a step
        losses = [workload.train() for _ in range(5)]
        assert losses[-1] < losses[0], name
        assert all(weight.grad.any() for weight in workload.network.parameters()), name


def check_fp16_casts_everything_and_keeps_adamws_epsilon():
    workload = Workload(tiny("lstm", "fp16"), "cpu", seed=1)
    assert {tensor.dtype for tensor in (workload.inputs, *workload.network.parameters())} == {torch.float16}
    optimizer = Workload(tiny("bert-base", "fp16"), "cpu", seed=1).make_optimizer()
    assert optimizer.defaults["eps"] >= torch.finfo(torch.float16).tiny


def check_a_resnet_stays_within_the_range_of_fp16():
    workload = Workload(Case("resnet101", MODELS["resnet101"], "fp32", batch=2, size=32), "cpu", seed=1)
    workload.network.eval()
    uncalibrated = workload.infer().abs().max()
    workload.prepare_inference()
    assert workload.infer().abs().max() < 100 < uncalibrated


def check_attention_agrees_with_pytorchs_own():
    x, model = torch.randn(2, 5, 8), tiny("bert-base").model
    for causal in (False, True):
        ours = sequence.SelfAttention(model, causal).eval()
        theirs = torch.nn.MultiheadAttention(8, 2, batch_first=True)
        theirs.in_proj_weight, theirs.in_proj_bias, theirs.out_proj = *ours.qkv.parameters(), ours.output[0]
        mask = torch.ones(5, 5).triu(1).bool() if causal else None
        assert torch.allclose(ours(x), theirs(x, x, x, attn_mask=mask)[0], atol=1e-5)


def check_a_sample_runs_from_idle_to_idle_and_warm_up_is_dropped():
    events = []
    clock = iter([0, 9, 10, 12])
    with mock.patch("time.perf_counter", lambda: events.append("clock") or next(clock)):
        samples = time_steps(
            lambda: events.append("step") or torch.ones(1), "", Sampling(1, 1, lambda: events.append("wait"))
        )
    assert events == ["wait", "clock", "step", "wait", "clock"] * 2
    assert samples == [2000]


def mock_gpu(backend, capability=(9, 0), present=True):
    with mock.patch.object(device, "torch") as fake:
        fake.__version__, fake.cuda.is_available.return_value = "2", present
        fake.cuda.get_device_name.return_value = "Toy"
        fake.cuda.get_device_capability.return_value = capability
        gpu, outcome = device.Gpu(backend), {}
        for name in ("tf32", "fp32", "fp16", "bf16"):
            flags = fake.backends.cuda.matmul, fake.backends.cudnn
            outcome[name] = gpu.select(name) or [flag.allow_tf32 for flag in flags]
        return outcome


def check_a_gpu_is_probed_and_uses_tf32_only_when_asked():
    on, off = [True, True], [False, False]
    assert mock_gpu("cuda") == {"tf32": on, "fp32": off, "fp16": off, "bf16": off}
    old = mock_gpu("cuda", capability=(7, 5))
    assert old["fp16"] == off and "Toy has 7.5" in old["tf32"] and "Toy has 7.5" in old["bf16"]
    assert mock_gpu("hip") == {
        "tf32": "tf32 needs NVIDIA's tensor cores",
        "fp32": off,
        "fp16": off,
        "bf16": off,
    }
    try:
        mock_gpu("hip", present=False)
    except Unusable as error:
        assert "no usable ROCm device" in str(error)
    else:
        raise AssertionError("an absent GPU was opened")


if __name__ == "__main__":
    for name, scenario in list(globals().items()):
        if name.startswith("check_"):
            scenario()
            print("passed:", name)
