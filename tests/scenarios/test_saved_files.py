"""Files as editors, spreadsheets and archivers leave them give the rows of a clean one, or a reason."""

import gzip
import json
import subprocess

import pytest
from result_samples import SAMPLES, convert, pick

CSV, TRITON = SAMPLES["csv"], SAMPLES["triton"]


@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_reads_the_same_however_it_is_saved(work, name):
    text = SAMPLES[name]
    clean = convert(work, text.encode(), "--from", name).rows
    windows = ("\n" + text.replace("\n", "\n\n")).replace("\n", "\r\n")
    saved = [
        windows.encode("utf-8-sig"),
        gzip.compress(windows.encode("utf-16")),
        ("\ufeff" + text).encode("utf-16-be"),
    ]
    for i, content in enumerate(saved):
        (work / str(i)).mkdir()
        (work / f"{i}/file").write_bytes(content)
    assert clean and work.rows("0/file", "1/file", "2/file") == clean * 3


@pytest.mark.parametrize("name", SAMPLES)
def test_a_file_that_is_cut_short_is_refused(work, name):
    convert(work, SAMPLES[name].rstrip()[:-2].encode(), status=2)


def european(text):
    return text.replace(",", ";").replace(".", ",")


@pytest.mark.parametrize("clean", [CSV, TRITON], ids=["csv", "triton"])
@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "sep=;\n" + european(text),
        lambda text: european(text).replace("1234,", "1.234,").replace("1261,", "1 261,"),
        lambda text: text.replace(",", "\t").replace("\n", "\r"),
        lambda text: '[Nightly] "results, March; 5" runs\nGPU,H100\n,,\n' + text + ",,\n",
        lambda text: "".join(
            f' "{line}",\n'.replace(",", '" , "', line.count(",")) for line in text.splitlines()
        ),
        lambda text: "".join(f"{i - 1 if i else ''},{line}\n" for i, line in enumerate(text.splitlines())),
    ],
    ids=["semicolons", "thousands", "tabs", "title", "quotes", "index"],
)
def test_a_table_reads_the_same_from_a_spreadsheet(work, clean, resave):
    assert convert(work, resave(clean).encode()).rows == convert(work, clean.encode()).rows


@pytest.mark.parametrize(("cell", "point", "comma"), [("1,234", 1234, 1.234), ("1.234", 1.234, 1234)])
def test_a_mark_that_could_be_either_needs_the_option_or_another_cell(work, cell, point, comma):
    table = f"row;value\na;{cell}\n"
    message = convert(work, table, status=2).err
    assert f'file:2: the mark in "{cell}"' in message and "--decimal" in message
    assert convert(work, table, "--decimal", "point").rows[0]["value"] == point
    assert convert(work, table + "b;0,5\n").rows[0]["value"] == comma


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (b"row;value\na;1.5\nb;2,5\n", 'file:3: "2,5" has a decimal comma, but "1.5" on line 2'),
        (b"row,value\na,1,5\n", 'file:2: "5" is in column 3, which has no header'),
        (b"N,Ours (ms)\n1,2,5\n2,3,5\n", "file"),
        (b"row,value,unit\na,1\nb,2,ms\n", "file:2: has 2 of the header's 3 cells"),
        (b"row,value\na,5 ms\n", 'file:2: "value": "5 ms" is not a number'),
        (b"row,value,Value\na,1,2\n", "is there twice"),
        (b"row,value,date\na,1,01/02/2026\n", 'file:2: "date"'),
        (b"row,value,unit\na,1,\xb5s\n", "file:2: is not UTF-8"),
        (b'row,value\n"a,1\n', "quote is not closed"),
    ],
)
def test_a_bad_table_is_refused_at_its_line(work, table, message):
    assert message in convert(work, table, status=2).err


def test_columns_of_ones_own_become_params(work):
    ran = convert(work, "Name,Shape,Value,Unit\na,B2,1,ms\na,B4,2,ms\n")
    assert pick(ran.rows, "row", "params", "value") == [("a", {"Shape": "B2"}, 1), ("a", {"Shape": "B4"}, 2)]
    assert "read as params: Shape" in ran.err


def test_a_value_with_no_unit_is_a_time_unless_an_option_says_otherwise(work):
    assert "taken for a time" in convert(work, "row,value\na,1\n").err
    for options in (["--unit", "GB/s"], ["--better", "higher"]):
        ran = convert(work, "row,value\na,1\n", *options)
        assert ran.rows[0]["better"] == "higher" and not ran.err


def test_rows_may_be_an_indented_array_or_come_from_a_pipe(work):
    clean = convert(work, SAMPLES["rows"].encode()).rows
    assert convert(work, clean).rows == clean
    with open(work / "file") as piped:
        assert [
            json.loads(line) for line in work.tool("convert-results", "-", stdin=piped).out.splitlines()
        ] == clean


def test_gzip_is_refused_if_cut_damaged_or_a_bomb(work):
    packed = gzip.compress(SAMPLES["rows"].encode())
    assert len(convert(work, packed + packed).rows) == 4
    assert "cut short" in convert(work, packed[:-3], status=2).err
    assert "damaged" in convert(work, packed[:-8] + bytes(8), status=2).err
    assert "something else follows it" in convert(work, packed + SAMPLES["rows"].encode(), status=2).err
    bomb = packed + gzip.compress(b" " * (1 << 20) + b"\n") * 2000
    assert "300 times its size" in convert(work, bomb, status=2).err


def test_gzip_may_come_from_a_pipe_but_not_as_a_bomb(work):
    def piped(content, status):
        (work / "piped").write_bytes(content)
        with subprocess.Popen(["cat", work / "piped"], stdout=subprocess.PIPE) as cat:
            return work.tool("convert-results", "-", stdin=cat.stdout, status=status)

    packed = gzip.compress(SAMPLES["rows"].encode())
    assert len(piped(packed, 0).out.splitlines()) == 2
    assert "gunzip it first" in piped(packed + gzip.compress(b" " * (1 << 20) + b"\n") * 40, 2).err


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_without_a_mark_is_refused_by_that_name(work, encoding):
    assert "UTF-16 without a byte-order mark" in convert(work, CSV.encode(encoding), status=2).err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["rows", "hyperfine"])
def test_files_with_marks_may_be_joined(work, name, encoding):
    text = SAMPLES[name] if name == "rows" else SAMPLES[name].strip()
    assert convert(work, text.encode(encoding) * 2).rows == convert(work, text.encode() * 2).rows


def test_a_suite_may_be_gzipped_utf16(work):
    (work / "s.yml").write_bytes(gzip.compress("command: x\r\nvariants: [µ]\r\n".encode("utf-16")))
    rows = json.loads(work.tool("expand-expected", "s.yml", "--format", "json").out)["rows"]
    assert pick(rows, "row") == [("µ",)]
