"""What top-kernels makes of one trace."""

import csv
import gzip
import io
import json
import random
import statistics
from html.parser import HTMLParser

import pytest
from trace_samples import calls, event, kernel, launched, mm, operator, trace

FORMATS = ["text", "json", "markdown", "csv", "rows", "html"]


def analyse(work, events, *options):
    work.write("trace.json", events if isinstance(events, str) else trace(events))
    return json.loads(work.tool("top-kernels", "trace.json", "--format", "json", *options).out)["traces"][0]


def test_calls_are_grouped_by_shape_and_ranked_by_range_or_total(work):
    events = calls(5, 9, 6, m=16) + calls(50, 51, m=32, start=10_000) + calls(1, 3, m=64, start=20_000)
    random.Random(1).shuffle(events)
    found = analyse(work, events)["kernels"]
    assert [(k["m"], k["n"], k["k"], k["count"], k["min_us"], k["max_us"], k["total_us"]) for k in found] == [
        (16, 4, 2, 3, 5, 9, 20),
        (64, 4, 2, 2, 1, 3, 4),
        (32, 4, 2, 2, 50, 51, 101),
    ]
    assert [k["m"] for k in analyse(work, events, "--by", "total", "--top", 2)["kernels"]] == [32, 16]


def test_quantiles_agree_with_pythons(work):
    durations = random.Random(2).sample(range(1, 900), 38)
    (found,) = analyse(work, calls(*durations))["kernels"]
    assert found["median_us"] == statistics.median(durations)
    assert found["p95_us"] == pytest.approx(statistics.quantiles(durations, n=20, method="inclusive")[-1])


@pytest.mark.parametrize(
    ("name", "dims", "shape"),
    [
        ("aten::addmm", [[7], [3, 5], [5, 7], [], []], [1, 3, 7, 5]),
        ("aten::bmm", [[2, 3, 5], [2, 5, 7]], [2, 3, 7, 5]),
        ("aten::baddbmm", [[2, 3, 7], [2, 3, 5], [2, 5, 7]], [2, 3, 7, 5]),
        ("aten::_scaled_mm", [[3, 5], [5, 7], [], []], [1, 3, 7, 5]),
        ("aten::mm", None, [None] * 4),
        ("aten::mm", [[], []], [None] * 4),
        ("aten::mm", [[[3, 5]], "x"], [None] * 4),
    ],
)
def test_each_operator_gives_its_shape(work, name, dims, shape):
    (found,) = analyse(work, [operator(name, 0, dims=dims), *launched(2, "k", 20, 3)])["kernels"]
    assert [found[size] for size in ("batch", "m", "n", "k")] == shape


def test_another_type_or_layout_is_another_matmul(work):
    events = []
    for i, (dtype, strides) in enumerate([("float", [4, 1]), ("float", [1, 2]), ("c10::Half", [4, 1])]):
        inputs = {"Input type": [dtype] * 2, "Input Strides": [[2, 1], strides]}
        events += [operator("aten::mm", 100 * i, dims=[[8, 2], [2, 4]], **inputs)]
        events += launched(100 * i + 2, "k", 100 * i + 20, 3)
    labels = {k["label"] for k in analyse(work, events)["kernels"]}
    assert labels == {"mm 8x4x2 float NN", "mm 8x4x2 float NT", "mm 8x4x2 Half NN"}


def test_a_calls_time_is_the_sum_of_its_kernels(work):
    (found,) = analyse(work, mm(0, 7) + launched(5, "splitk_reduce", 30, 2))["kernels"]
    assert (found["name"], found["count"], found["max_us"]) == ("gemm", 1, 9)


def test_names_count_only_for_kernels_without_an_operator(work):
    events = mm(0, 1, name="unremarkable")
    events += [operator("aten::convolution", 100), *launched(102, "sgemm_in_disguise", 110, 2)]
    events += [operator("Replay", 200), *launched(202, "Cijk_Ailk", 210, 4, call="hipGraphLaunch")]
    events += launched(3, "elementwise", 300, 8, thread=2)  # during the matmul, but on another thread
    events += [kernel("fbgemm_gpu::lookup", 400, 16), kernel("xmma_fprop_implicit_gemm", 500, 32)]
    found = analyse(work, events)
    assert {k["name"]: k["found_by"] for k in found["kernels"]} == {
        "unremarkable": "operator",
        "Cijk_Ailk": "name",
    }
    assert found["method"] == "mixed"
    assert found["kernel_time_us"] == {
        "matmul": 1,
        "other_operator": 2,
        "matmul_by_name": 4,
        "unclassified": 56,
        "collective": 0,
    }


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("void deep_ep::intranode::notify_dispatch<8>(int const*)", "collective"),
        ("void deep_ep::internode_ll::combine<false, 7168>(void*)", "collective"),
        ("_ZN7deep_ep9internode8dispatchILb0EEEvP4int4", "collective"),
        ("void dpsk::ep::internode::cached_notify<false>(int)", "collective"),
        ("void mori::moe::EpCombineIntraNodeKernel<hip_bfloat16>()", "collective"),
        ("void (anonymous namespace)::dispatchKernel<10u, true, true>(int*)", "collective"),
        ("tensorrt_llm::kernels::moeAllToAllKernel", "collective"),
        ("multimem_all_reduce_kernel<c10::BFloat16, 16>", "collective"),
        ("void deep_ep::layout::get_dispatch_layout<256>(long const*)", "unclassified"),
        ("triton_poi_fused_add_all_reduce_3", "unclassified"),
        ("smallreduce", "unclassified"),
        ("cub::DeviceReduceByKeyKernel<cub::DispatchReduceByKey>", "unclassified"),
        ("gemm_allreduce_sm90", "matmul_by_name"),
        ("void deep_gemm::sm90_fp8_gemm_1d2d_impl<128>()", "matmul_by_name"),
        ("void deep_gemm::transpose_fp32<512>()", "unclassified"),
        ("triton_tem_fused_addmm_relu_2", "matmul_by_name"),
        ("triton_poi_fused_addmm_gelu_2", "unclassified"),
        ("triton_tem_fused_flex_attention_mm_0", "unclassified"),
        ("fused_moe_kernel", "matmul_by_name"),
        ("gptq_marlin_repack_kernel", "unclassified"),
        ("summary_commit", "unclassified"),
    ],
)
def test_what_a_kernels_name_says(work, name, kind):
    found = analyse(work, [kernel(name, 5, 7)])
    assert found["kernel_time_us"][kind] == 7
    assert found["timeline_us"]["exposed_comm" if kind == "collective" else "compute"] == 7


def test_an_operator_that_is_named_as_a_matmul_is_one(work):
    events = []
    for at, m, name in [(100, 8, "tile_a"), (200, 8, "tile_b"), (300, 16, "tile_a")]:
        events += [operator("_C::cutlass_scaled_mm", at, 20, [[m, 2], [2, 4], []])]
        events += launched(at + 1, name, at + 30, 5) + launched(at + 3, "split_k", at + 40, 1)
        events += [operator("aten::fill_", at + 10, 5), *launched(at + 11, "fill", at + 50, 9)]
    found = analyse(work, events, "--by", "total")["kernels"]
    assert [(k["label"], k["count"], k["total_us"], k["found_by"]) for k in found] == [
        ("_C::cutlass_scaled_mm [8x2,2x4]", 2, 12, "operator"),
        ("_C::cutlass_scaled_mm [16x2,2x4]", 1, 6, "operator"),
    ]


def test_a_gemm_under_any_operator_but_a_convolution_or_attention_is_listed(work):
    events = [operator("Experts", 100, 30, [[8, 2]]), *launched(101, "fp8_gemm", 140, 5)]
    events += launched(103, "swiglu", 150, 70) + launched(105, "fp8_gemm", 230, 6)
    events += [operator("aten::_efficient_attention_forward", 300), *launched(301, "sgemm", 320, 9)]
    (found,) = analyse(work, events)["kernels"]
    assert (found["label"], found["count"], found["total_us"]) == ("Experts [8x2] fp8_gemm", 2, 11)
    assert (found["operator"], found["found_by"]) == ("Experts", "name")


@pytest.mark.parametrize("wrapper", [("aten::matmul", 100, 10), ("MatmulToFP32", 90, 50)])
def test_an_operator_that_wraps_a_matmul_is_none_itself(work, wrapper):
    events = [*mm(100, 7), operator(*wrapper), *launched(92, "quantise", 95, 3)]
    assert [(k["label"], k["total_us"]) for k in analyse(work, events)["kernels"]] == [("mm 8x4x2", 7)]


DATE = 1_700_000_000_000_000


@pytest.mark.parametrize("duration", [0, 4, 9e9])
def test_a_kernel_at_time_zero_is_left_out_with_its_call(work, duration):
    events = calls(5, 5, 5, start=DATE) + launched(DATE + 2005, "split_k", 0, duration)
    found = analyse(work, [*events, event("gpu_memcpy", "Memcpy", 0, 0)])
    assert (found["timeline_us"]["total"], found["kernels"][0]["count"]) == (2005, 2)
    (note,) = found["notes"]
    assert "2 device events at time zero" in note


def test_launches_without_kernels_are_counted_and_their_calls_are_not(work):
    lost = [item for item in calls(1, 1, start=5000) if item["cat"] != "kernel"]
    half_lost = mm(9000, 2) + launched(9005, "split_k", 0, 0)[:1]
    first = mm(0, 7)
    fine = [
        event("cuda_driver", "cuLaunchKernel", 2, 1, **first[1]["args"]),
        *launched(100, "ncclDevKernel", 110, 5),
        event("cuda_runtime", "cudaStreamSynchronize", 200, 1, correlation=10**9),
        event("cuda_runtime", "cudaLaunchHostFunc", 210, 1, correlation=10**9 + 1),
    ]
    found = analyse(work, first + lost + half_lost + fine)
    assert [(k["count"], k["min_us"]) for k in found["kernels"]] == [(1, 7)]
    (note,) = found["notes"]
    assert note.startswith("3 of 6 launches have no kernel")


def xla_trace(device, threads):
    events = [{"ph": "M", "pid": 1, "name": "process_name", "args": {"name": device}}]
    for tid, (thread, work) in enumerate(threads.items()):
        place = {"pid": 1, "tid": tid}
        events += [{"ph": "M", "name": "thread_name", "args": {"name": thread}} | place]
        events += [{"ph": "X", "name": name, "ts": start, "dur": 10} | place for name, start in work]
    return [*events, {}]


def test_an_xla_trace_is_read_from_its_streams(work):
    threads = {
        "Stream #13(Compute)": [("gemm_fusion_dot_1", 100), ("loop_add_fusion", 110)],
        "Stream #14(MemcpyH2D)": [("MemcpyH2D", 90)],
        "Stream #15(Compute)": [("ncclDevKernel_AllReduce", 115)],
        "XLA Ops": [("gemm_fusion_dot.1", 100), ("while", 500)],
    }
    found = analyse(work, xla_trace("/device:GPU:0", threads))
    assert [(k["name"], k["total_us"]) for k in found["kernels"]] == [("gemm_fusion_dot_1", 10)]
    parts = ("compute", "exposed_comm", "exposed_memcpy", "total")
    assert [found["timeline_us"][part] for part in parts] == [20, 5, 10, 35]


@pytest.mark.parametrize("device", ["/device:TPU:0", "/host:CPU"])
def test_an_xla_trace_without_streams_is_refused_by_name(work, device):
    work.write("trace.json", trace(xla_trace(device, {"XLA Ops": [("dot.1", 100)]})))
    assert "trace.json: it is an XLA trace" in work.tool("top-kernels", "trace.json", "--cpu", status=2).err


def test_autocasts_conversions_are_not_matmul_time(work):
    outer = operator("aten::mm", 0, 100, dims=[[8, 2], [2, 4]])
    found = analyse(work, [outer, *launched(5, "cast", 10, 3), *mm(50, 7), *launched(90, "cast", 95, 3)])
    assert [(k["count"], k["total_us"]) for k in found["kernels"]] == [(1, 7)]


def test_operators_that_touch_keep_their_own_launches(work):
    events = [*mm(0, 3), operator("aten::relu", 10), *launched(10, "relu", 30, 100), *mm(20, 5)]
    assert [(k["count"], k["total_us"]) for k in analyse(work, events)["kernels"]] == [(2, 8)]


def test_the_timeline_counts_each_moment_once(work):
    events = [kernel("a", 0, 10), kernel("b", 5, 10), event("gpu_memset", "Memset", 15, 1)]
    events += [kernel("ncclDevKernel_AllGather", 12, 8), kernel("RCCL_kernel", 18, 6)]
    events += [event("gpu_memcpy", "Memcpy", 22, 5), kernel("c", 40, 2)]
    events += [event("gpu_user_annotation", "step", 0, 1000)]
    assert analyse(work, events)["timeline_us"] == {
        "compute": 18,
        "exposed_comm": 8,
        "exposed_memcpy": 3,
        "idle": 13,
        "total": 42,
        "total_comm": 12,
        "total_memcpy": 5,
    }


def test_the_slowest_call_is_found_by_its_shape_and_not_by_its_kernels_name(work):
    events = calls(10, 40, 12) + calls(500, m=99, start=5000)
    events += [kernel("nccl", 1000, 15, **{"Collective name": "allreduce"}), kernel("nccl_b", 1012, 18)]
    events += [kernel("nccl_touches", 1050, 5), kernel("nccl_elsewhere", 1010, 40, device=1)]
    found = analyse(work, events)["kernels"][0]
    assert (found["slowest_collective"], found["slowest_collective_count"]) == ("nccl_b", 2)
    assert (found["slowest_overlap_us"], found["slowest_at_us"]) == (20, 1000)
    assert (found["overlapped_count"], found["overlapped_median_us"], found["alone_median_us"]) == (1, 40, 11)


def test_a_date_in_microseconds_keeps_its_nanoseconds(work):
    text = trace([kernel("a", "FIRST", 0.001), kernel("b", "SECOND", 0.002)])
    text = text.replace('"FIRST"', "1700000000000000.001").replace('"SECOND"', "1700000000000000.005")
    timeline = analyse(work, text)["timeline_us"]
    assert (timeline["compute"], timeline["total"]) == (0.003, 0.006)


def test_events_without_usable_times_are_owned_up_to(work):
    found = analyse(work, [*mm(0, 3), kernel("a", None, 1), kernel("b", 0, -1), kernel("c", 1e300, 1), 5, []])
    assert found["timeline_us"]["total"] == 3
    assert found["notes"] == ['3 events without a usable "ts" and "dur" did not count']


@pytest.mark.parametrize(
    "saved",
    [
        gzip.compress,
        lambda data: gzip.compress(data[:40]) + gzip.compress(data[40:]),
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.decode().encode("utf-16"),
        lambda data: data.replace(b"gemm", b"ge\xff\xfemm"),
        lambda data: json.dumps(json.loads(data)["traceEvents"]).encode(),
        lambda data: json.dumps(json.loads(data), sort_keys=True, indent=2).encode(),
        lambda data: data.replace(b'"kernel"', b'"Kernel"').replace(b"cuda_runtime", b"Runtime"),
    ],
)
def test_a_trace_is_read_however_it_was_saved(work, saved):
    (work / "saved").write_bytes(saved(trace(calls(3, 4)).encode()))
    (found,) = json.loads(work.tool("top-kernels", "saved", "--format", "json").out)["traces"][0]["kernels"]
    assert (found["m"], found["total_us"]) == (8, 7)


@pytest.mark.parametrize(
    ("damaged", "cause"),
    [
        (lambda data: data[:-1], "truncated"),
        (lambda data: data[: len(data) // 2], "truncated"),
        (lambda data: b"", "truncated"),
        (lambda data: gzip.compress(data)[:-4], "truncated"),
        (lambda data: gzip.compress(data)[:-8] + bytes(8), "damaged"),
        (lambda data: b"\n\n" + data.replace(b'"', b"'"), ":3: not valid JSON"),
        (lambda data: b'{"traceEvents": [nothing of use]}', "not valid JSON"),
        (lambda data: data.replace(b"gemm", b'"', 1)[:-9], "truncated"),
        (lambda data: data[:-40] + bytes(40), "truncated"),
        (lambda data: data + data, "not valid JSON"),
        (lambda data: b'{"loss": 1}', "no trace"),
        (lambda data: b"[" * 100_000, "nested"),
    ],
)
def test_a_bad_trace_is_refused_by_name(work, damaged, cause):
    (work / "bad.json").write_bytes(damaged(trace(calls(3, 4)).encode()))
    ran = work.tool("top-kernels", "bad.json", status=2)
    assert "bad.json" in ran.err and cause in ran.err and not ran.out


@pytest.mark.parametrize("form", FORMATS)
def test_metadata_reaches_no_report(work, form):
    secrets = {"TOKEN": "hunter2", "traceEvents": mm(0, 5, name="hunter2"), "distributedInfo": {"rank": 4242}}
    work.write("trace.json", {"metadata": secrets, "traceEvents": calls(3)})
    ran = work.tool("top-kernels", "trace.json", "--format", form)
    assert "8x4x2" in ran.out and "hunter2" not in ran.out + ran.err and "4242" not in ran.out


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= {name for name, value in attributes if not (name == "href" and value[0] == "#")}

    def handle_data(self, data):
        self.text += data


def test_names_stay_text(work):
    name = '=gemm("a,b")|<img src=x>" onclick="y'
    for file in ("<script>.json", "b.json"):
        work.write(f"in/{file}", trace([kernel(name, 0, 5), kernel(f"nccl{name}", 0, 5)]))
    shown = {form: work.tool("top-kernels", "in", "--format", form).out for form in FORMATS}
    page = Page(shown["html"])
    assert name in page.text and "<script>.json" in page.text
    assert not page.tags & {"script", "img", "link"} and not page.attributes & {"src", "href", "onclick"}
    assert "url(" not in shown["html"] and "@import" not in shown["html"]
    assert [line["name"] for line in csv.DictReader(io.StringIO(shown["csv"]))] == [f"'{name}"] * 2
    assert "`" + name.replace("|", "\\|") + "`" in shown["markdown"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "name a trace"),
        (["absent.json"], "absent.json: cannot read"),
        (["."], "holds no trace"),
        ([".", "--by", "variance"], "choose from range, total"),
        ([".", "--format", "htm"], 'did you mean "html"'),
        ([".", "--base", ".", "--format", "rows"], "leave out --base"),
    ],
)
def test_bad_usage_is_explained(work, options, message):
    assert message in work.tool("top-kernels", *options, status=2).err


def test_a_run_on_the_cpu_is_timed_by_its_operators_when_asked(work):
    events = [
        operator("aten::linear", 0, 40),
        operator("aten::mm", 5, 30, [[8, 2], [2, 4]]),
        operator("aten::mm", 100, 20, [[8, 2], [2, 4]], **{"Input type": ["float"]}),  # autocast's wrapper
        operator("aten::mm", 105, 10, [[8, 2], [2, 4]]),
        operator("autograd::engine::evaluate_function", 90, 100),
        event("user_annotation", "gloo:all_reduce", 20, 50, thread=2),
        event("user_annotation", "ProfilerStep#1", 0, 999),
    ]
    assert "give --cpu" in analyse(work, events)["notes"][0]
    found = analyse(work, events, "--cpu")
    (only,) = found["kernels"]
    assert [only[name] for name in ("m", "count", "min_us", "max_us")] == [8, 2, 10, 30]
    assert (only["slowest_collective"], only["slowest_overlap_us"]) == ("gloo:all_reduce", 15)
    assert [found["timeline_us"][name] for name in ("compute", "exposed_comm", "total")] == [60, 30, 120]
    assert found["kernel_time_us"]["other_operator"] == 20 and "on the CPU" in found["notes"][0]


def test_device_work_counts_even_with_cpu(work):
    assert analyse(work, calls(5, 70), "--cpu") == analyse(work, calls(5, 70))


def test_a_profiler_without_kineto_gives_no_categories(work):
    events = [{"name": "aten::mm", "ph": "X", "ts": 3, "dur": 7, "tid": 1, "pid": "CPU functions"}]
    (only,) = analyse(work, json.dumps(events), "--cpu")["kernels"]
    assert (only["m"], only["total_us"]) == (None, 7)


def test_an_endless_string_is_refused(work):
    (work / "trace.json.gz").write_bytes(gzip.compress(b'{"traceEvents":[{"name":"' + b"a" * 2**25, 1))
    assert "longer than 16 MiB" in work.tool("top-kernels", "trace.json.gz", status=2).err


def test_a_stalled_call_makes_its_axis_logarithmic(work):
    for slowest, logarithmic in ((60, False), (900, True)):
        work.write("trace.json", trace(calls(20, 21, 22, 23, slowest)))
        page = work.tool("top-kernels", "trace.json", "--format", "html").out
        assert (">logarithmic<" in page, ">1 ms<" in page) == (logarithmic, logarithmic)
