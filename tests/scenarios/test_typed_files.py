"""Slips that people make in the files that they edit."""

from result_samples import convert, google_benchmark, pick, repetition
from workspace import emit


def golden(work, value, **top):
    work.write_rows("head", [{"row": "a", "value": 1.15}])
    sets = [{"values": [{"row": "a", "value": 1, "unit": "ms"} | value]}]
    work.write("golden.json", {"format": "kernlap-golden", "version": 1, "platforms": sets} | top)
    return ["compare-results", "--head", "head", "--golden", "golden.json"]


def test_a_misspelt_key_in_a_golden_file_is_refused(work):
    assert "warning" not in work.tool(*golden(work, {"tolerance": "20%"})).err
    assert (
        'golden.json: "platforms": item 1: "values": item 1: '
        'the key "tolerence" is unknown; did you mean "tolerance"?'
    ) in work.tool(*golden(work, {"tolerence": "20%"}), status=2).err
    assert '"upper_tolerance"?' in work.tool(*golden(work, {}, uper_tolerance="5%"), status=2).err


def test_a_golden_file_of_a_later_release_still_works(work):
    ran = work.tool(*golden(work, {"tolerance": "20%", "owner": "a"}, owner="b", version=1.0))
    assert ran.err.count('the unknown key "owner"') == 1
    assert "that is a number" in work.tool(*golden(work, {}, version="1"), status=2).err


def test_a_lazy_repeat_in_a_rule_still_needs_one(work):
    work.write_rows("head", [{"row": name, "value": 1, "node": "n"} for name in ("b/x", "b/x1")])
    rule = {"function": "value", "criteria": "lambda x: x > 0", "metrics": [r"b/x\d+?$"]}
    work.write("rules", {"superbench": {"rules": {"r": rule}}})
    assert work.compare("--head", "head", "--fleet", "--rules", "rules", status=1).verdicts == {
        "b/x1": "slower"
    }


def test_a_no_break_space_after_a_key_is_named(work):
    work.write("suite.yml", "command:\u00a0x\nvariants: [a]\n")
    assert "no-break space" in work.tool("expand-expected", "suite.yml", status=2).err


def test_a_param_with_marked_thousands_gets_a_warning(work):
    ran = convert(work, 'row,value,unit,params.n\na,1.5,ms,"1,024"\n')
    assert ran.rows[0]["params"] == {"n": "1,024"} and "another series than n=1024" in ran.err
    assert not convert(work, 'row,value,unit,params.n\na,1.5,ms,"1,2"\nb,1,ms,0.125\n').err


def test_a_rate_in_capitals_is_a_rate(work):
    assert pick(convert(work, "N,OURS (GB/S)\n1,2.5\n").rows, "unit", "better") == [("GB/S", "higher")]


def test_google_benchmarks_own_numbers_may_be_text(work):
    rows = convert(work, google_benchmark(repetition("a", "2", cpu_time="1", label="7"))).rows
    assert pick(rows, "metric", "value") == [("time", 2), ("cpu_time", 1)]


def test_a_long_name_does_not_push_the_cause_out_of_a_message(work):
    ran = convert(work, google_benchmark(repetition("x" * 5000, 1, time_unit="ages")), status=2)
    assert ran.err.endswith('x: the time unit "ages" is unknown\n')


def test_a_misspelt_key_of_a_result_line_is_named_and_other_keys_are_welcome(work):
    welcome = emit(mode="fast", seed=1, units=132)
    slips = "; ".join(
        [emit(), emit(params={"n": 1}, metirc="latency"), emit(params={"n": 2}, stats={"rounds": 3})]
    )
    work.plan({"variants": [{"name": "a", "command": welcome}, {"name": "b", "command": slips}]})
    assert [line.strip() for line in work.run_shard().err.splitlines() if "unknown key" in line] == [
        'warning: result line 2: the unknown key "metirc" has no effect; did you mean "metric"?'
    ]
    assert [row["status"] for row in work.rows()] == ["ok"] * 4
