"""Tables as people have them, seen through `mere table`."""

import datetime as dt
import io
import math
import random
from pathlib import Path

import numpy as np
import pytest

ROWS = [[1.5, -20], [2.25, 10], [0.5, 30]]


def saved(content):
    Path("table").write_bytes(content.encode() if isinstance(content, str) else content)
    return "table"


SAME_TABLE = {
    "commas": "a,b\n1.5,-20\n2.25,10\n0.5,30",
    "semicolons and decimal commas": "a;b\n1,5;-20\n2,25;10\n0,5;30\n",
    "quoted decimal commas": 'a,b\n"1,5",-20\n"2,25",10\n"0,5",30\n',
    "tabs": "a\tb\n1,5\t-20\n2,25\t10\n0,5\t30\n",
    "aligned": "   a    b\n 1.5  -20\n2.25\t  10 \n 0.5   30\n",
    "spaces and decimal commas": "a b\n1,5 -20\n2,25 10\n0,5 30\n",
    "bars": "a|b\n1.5|-20\n2.25|10\n.5|+30\n",
    "windows": '\ufeff"a","b"\r\n"1.5", -20\r\n2.25 ,1e1\r\n5E-1,30.\r\n\r\n',
    "old mac": "a,b\r1.5,\u221220\r2.25,10\r0.5,30\r",
    "titles": "Report, final\nStation,12\n\na,b\n1.5,-20\n2.25,10\n0.5,30\n",
    "padded titles": "Report;;;\n;;;\na;b;;\n1,5;-20;;\n;;;\n2,25;10;;\n0,5;30;;\n;;;\n;;;\n",
    "a dated title": "Report,\n2024-05-01,\na,b\n1.5,-20\n2.25,10\n0.5,30\n",
    "excel's hint": "sep=;\na;b\n1.5;-20\n2.25;10\n0.5;30\n",
    "units": "a,b\nkg,[m/s]\n1.5,-20\n2.25,10\n0.5,30\n",
    "dashes for units": "t,a,b\n,-,-\n2024-01,1.5,-20\n2024-02,2.25,10\n2024-03,0.5,30\n",
    "groups": "Values,\na,b\n1.5,-20\n2.25,10\n0.5,30\n",
    "numpy's header": "# run 7 of 9\n# a b\n1.5 -20\n2.25 10\n# a remark\n0.5 30\n",
    "text": 'a,note,b\n1.5,"x, ""y""\n3,z,4",-20\n2.25,5" disk,10\n0.5,,30\n',
    "pandas's index": ",a,b\n0,1.5,-20\n1,2.25,10\n2,0.5,30\n",
    "r's row names": '"a" "b"\n"1" 1.5 -20\n"2" 2.25 10\n"3" 0.5 30\n',
    "numeric time, newest first": "time (s),a,b\n0.7,0.5,30\n0.2,2.25,10\n0.1,1.5,-20\n",
    "calendar columns": "Year,Month,a,b\n1999,11,1.5,-20\n1999,12,2.25,10\n2000,1,0.5,30\n",
    "calendar columns, newest first": "Year,Month,a,b\n9,3,0.5,30\n9,2,2.25,10\n9,1,1.5,-20\n",
    "shuffled": "d,a,b\n2024-01-02,2.25,10\n2024-01-03,0.5,30\n2024-01-01,1.5,-20\n",
    "shuffled stamps": "Date,a,b\n20240102,2.25,10\n20240103,0.5,30\n20240101,1.5,-20\n",
    "date and time apart": (
        "Date;Time;a;b\n10/03/2004;12.00.00;0,5;30\n10/03/2004;11.11.11;2,25;10\n"
        "10/03/2004;00.00.00;1,5;-20\n"
    ),
    "one name for date and time": (
        "when a b\n2024-01-01 01:00 1.5 -20\n2024-01-01 02:00 2.25 10\n2024-01-01 03:00 0.5 30\n"
    ),
    "summer time ends": (
        "d,a,b\n2024-10-27 02:30,1.5,-20\n2024-10-27 02:00,2.25,10\n2024-10-27 02:30,0.5,30\n"
    ),
    "offsets": (
        "d,a,b\n2024-10-27T02:30+02:00,1.5,-20\n2024-10-27T02:00+01:00,2.25,10\n"
        "2024-10-27T01:10Z,0.5,30\n"
    ),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_every_form_gives_the_same_table(mere, form):
    assert mere.csv("table", saved(SAME_TABLE[form])) == ("a,b", ROWS)


@pytest.mark.parametrize(
    ("text", "header", "rows"),
    [
        ("1.5,-20\n2.25,10\n0.5,30\n", "1,2", ROWS),
        ("1.5,-20,first\n2.25,10,\n0.5,30,\n", "1,2", ROWS),
        ("My title here\n1.5 -20\n2.25 10\n0.5 30\n", "1,2", ROWS),
        ("0.1 1.5 -20\n0.2 2.25 10\n0.3 0.5 30\n", "2,3", ROWS),
        (",0,1\n0,1.5,-20\n1,2.25,10\n2,0.5,30\n", "'0','1'", ROWS),
        ("0,1\n1.5,-20.0\n2.25,10.0\n0.5,30.0\n", "'0','1'", ROWS),
        ("86 \n 141 \n\n  95\n", "1", [[86], [141], [95]]),
        ("Laser power\n1,5\n2,25\n", "Laser power", [[1.5], [2.25]]),
        ("1,5\n3\n2,25\n7,5\n", "1", [[1.5], [3], [2.25], [7.5]]),
        ("a,b\n1,5\n2,25\n", "a,b", [[1, 5], [2, 25]]),
        ('a\n1\n""\nNA\n4\n', "a", [[1], [None], [None], [4]]),
        ("a,b\nNaN,n/a\n,2\n3,#N/A\n", "a,b", [[None, None], [None, 2], [3, None]]),
        ('a,b\n"1,234.5","1,234"\n2,"12,345"\n', "a,b", [[1234.5, 1234], [2, 12345]]),
        ("a;b\n1.234,5;1.234\n1 000;7\n", "a,b", [[1234.5, 1234], [1000, 7]]),
        ("a;b\n1,5;1,234\n2;7\n", "a,b", [[1.5, 1.234], [2, 7]]),
        ("T,time_left\n3,9\n2,8\n1,7\n", "T,time_left", [[3, 9], [2, 8], [1, 7]]),
    ],
)
def test_reads(mere, text, header, rows):
    assert mere.csv("table", saved(text)) == (header, rows)


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%y", "%m/%d/%y"),
        *("%d %B %Y", "%b %d, %Y", "%a, %d %b %Y %H:%M:%S GMT", "%Y-%m-%dT%H:%M:%S.250Z"),
        *("%m/%d/%Y %I:%M %p", "%Y-%m", "%b-%y", "%B %Y", "%m/%Y", "%YM%m", "%Y%m%d"),
    ],
)
@pytest.mark.parametrize("days", [(1, 1), (13, 28)])
def test_dates_newest_first_are_read_in_time_order(mere, spelling, days):
    dates = [dt.date(1998 + i // 12, i % 12 + 1, days[i % 2]) for i in range(30)]
    lines = [f'"{date.strftime(spelling)}",{i * i}' for i, date in enumerate(dates)]
    done = mere.run("table", saved("\n".join(["date,x", *reversed(lines)])))
    assert done.stdout.split() == ["x", *(str(i * i) for i in range(30))]
    assert "newest row first" in done.stderr


def test_month_first_is_found_from_the_order(mere):
    text = "d,x\n01/11/2024,1\n01/12/2024,5\n02/01/2024,3\n"
    assert mere.csv("table", saved(text)) == ("x", [[1], [5], [3]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "it is empty"),
        ("@problemName x\n@data\n1,2:a\n", "sequences in the .ts format"),
        ("a,b\n", "no rows of data"),
        ("a,b\nx,y\nz,w\n", 'line 2, column 2 (b): "y" is not a number'),
        ("a,b\n1,2\n\n3,oops\n5,6\n", 'line 4, column 2 (b): "oops" is not a number'),
        ("a,b\n1,about 2\n3,4\n5,6\n", 'line 2, column 2 (b): "about 2"'),
        ("a,b\r\n1,2\r\n3,inf\r\n5,6\r\n", 'line 3, column 2 (b): "inf"'),
        ("a,b\n1,2\n3,1e999\n5,6\n", 'line 3, column 2 (b): "1e999"'),
        ("a,b\n1,2\n#DIV/0!,4\n5,6\n", 'line 3, column 1 (a): "#DIV/0!"'),
        ("a,b\n1,2\n3,4\n5,6\n7\n", "line 5, column 2: the row has 1 cell,"),
        ("a,b\n1,2\n3,4,9\n5,6\n7,8\n", "line 3, column 3: the row has 3 cells"),
        ("1,2\n3,4,5\n6,7,8\n", "line 1, column 3: the row has 2 cells"),
        ("d,x\n2024-01-01,20,7\n2024-01-02,21,5\n", "line 2, column 3: the row has 3 cells"),
        ('a,b\n1,2\n3,"4\n5,6\n', "line 3, column 2: a quote is never closed"),
        ('a,b\n1,"1,234"\n3,"5,678"\n', 'line 2, column 2 (b): "1,234" can be read in two ways'),
        ("a;b\n1,5;1,360\n2;987\n", 'line 2, column 2 (b): "1,360" can be read in two ways'),
        ("a;b\n1;1.360\n2;987\n", 'line 2, column 2 (b): "1.360" can be read in two ways'),
        ("a;b\n1;1.5\n2;2,5\n", 'line 3, column 2 (b): "2,5" has a decimal comma'),
        ("k,x\np,1\nq,2\nTotal,3\n", 'line 4, column 1: "Total"'),
        ("d,x\n2024-01-01,1\nsoon,2\n2024-01-03,3\n", 'line 3, column 1 (d): "soon" is not a date'),
        ("d,x\n2024-01-01,1\n,2\n2024-01-03,3\n", "line 3, column 1 (d): the row has no time"),
        ("year,x\n1990,1\n,2\n1992,3\n", "line 3, column 1 (year): the row has no time"),
        ("t,x\n,-\n1,2\n2,3\n", "line 2, column 1 (t): the row has no time"),
        ("d,x\n2024-01,1\n2024-02,2\n\n2024-01,3\n2024-02,4\n", "line 5, column 1 (d): rows at"),
        ("a,b\n1,2\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_refuses_with_the_place(mere, text, message):
    assert message in mere.refusal("table", saved(text))


def test_options_settle_what_is_in_doubt(mere):
    path = saved('a\n"1,234"\n"5,678"\n')
    assert mere.csv("table", path, "--decimal", "point")[1] == [[1234], [5678]]
    assert mere.csv("table", path, "--decimal", "comma")[1] == [[1.234], [5.678]]
    path = saved("d,k,x\n2024-02,2,1\n2024-01,3,2\n2024-02,1,3\n")
    assert mere.csv("table", path, "--time", "none")[1] == [[2, 1], [3, 2], [1, 3]]
    assert mere.csv("table", path, "--time", "k")[1] == [[3], [1], [2]]
    assert mere.csv("table", saved("a;b\n-200,0;1\n2;-200\n"), "--missing", -200)[1] == [
        [None, 1],
        [2, None],
    ]
    assert mere.csv("table", saved("a\n1\nerr\n"), "--missing", "err")[1] == [[1], [None]]


def test_columns_by_name_in_any_case_or_by_number(mere):
    path = saved('Wärme,Wind speed,"x, y",bad,u,u\n1,2,3,4,5,6\n1,2,3,oops,5,6\n')
    header, rows = mere.csv("table", path, "--columns", "wind_speed,X, Y, WÄRME,6")
    assert (header, rows[0]) == ('Wind speed,"x, y",Wärme,u', [2, 3, 1, 6])
    assert "did you mean Wärme?" in mere.refusal("table", path, "--columns", "Warme")
    assert "columns 5 and 6 are both" in mere.refusal("table", path, "--columns", "u")
    assert "twice" in mere.refusal("table", path, "--columns", "1,wärme")


def test_names_stay_text(mere):
    path = saved(b'=1+1,"say ""hi""",\x1b[2Jx,\xb0C\n1,2,3,4\n')
    assert mere("table", path).splitlines()[0] == '\'=1+1,"say ""hi""",[2Jx,?C'


def test_standard_input(mere):
    assert mere.csv("table", "-", input=SAME_TABLE["commas"]) == ("a,b", ROWS)


@pytest.mark.parametrize("note", ["plain", '"one\n1,two\n2,three"'])
def test_a_table_read_in_pieces_is_exact(mere, note):
    generator = random.Random(1)
    values = [generator.gauss(0, 1) * 10 ** generator.randint(-14, 18) for _ in range(80_000)]
    lines = [f"{value!r},{note}" + "\r\n" * (1 + (i % 999 == 0)) for i, value in enumerate(values)]
    text = "x,note\n" + "".join(lines)
    assert mere.csv("table", saved(text), "--threads", 3)[1] == [[value] for value in values]
    line = text.count("\n") + 1
    assert f"line {line}, column 1 (x)" in mere.refusal("table", saved(text + "oops,z\n"))


def npy(array, **options):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, **options)
    return stream.getvalue()


@pytest.mark.parametrize("dtype", ["<f8", ">f8", "<f4", "<f2", "<i8", ">i2", "i1", "<u4", "?"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_npy(mere, dtype, order):
    array = np.array([[5, 0], [-7, 100], [3, 1]]).astype(dtype, order=order)
    assert mere.csv("table", saved(npy(array))) == ("1,2", array.astype(float).tolist())


def test_npy_vector_with_a_gap(mere):
    content = npy(np.array([1, np.nan, 0.1]), version=(2, 0))
    assert mere.csv("table", saved(content))[1] == [[1], [None], [0.1]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (npy(np.zeros((2, 2, 2))), "3 dimensions"),
        (npy(np.zeros(3, complex)), '"<c16"'),
        (npy(np.zeros(0)), "no rows"),
        (npy(np.zeros(9))[:-1], "cut short"),
        (npy(np.zeros(9))[:40], "header"),
        (npy(np.array([1, np.inf])), "row 2, column 1 is infinite"),
    ],
    ids=range(6),
)
def test_bad_npy(mere, content, message):
    assert message in mere.refusal("table", saved(content))


def test_the_limit_on_columns(mere):
    assert "the limit is 20000" in mere.refusal("table", saved("1," * 20_000 + "1\n"))
    assert "the limit is 1000000" in mere.refusal("table", saved("1," * 1_000_001 + "\n"))


def test_names_of_digits_are_never_taken_for_positions(mere):
    rows = [f"{math.sin(t / 3)},{50 + math.cos(t / 5)}" for t in range(200)]
    Path("bare.csv").write_text("\n".join(rows))
    Path("named.csv").write_text("t,2,1\n" + "\n".join(f"{t},{x}" for t, x in enumerate(rows)))
    mere("fit", "named.csv", "-o", "named.mere")
    for data in ("named.csv", "bare.csv"):
        _, (row,) = mere.csv("forecast", "named.mere", data, "--steps", 1)
        assert row[-2:] == pytest.approx([math.sin(200 / 3), 50 + math.cos(200 / 5)], abs=1e-3)
    mere("fit", "bare.csv", "-o", "bare.mere")
    assert "--inputs" in mere.refusal("predict", "bare.mere", "named.csv")


def test_interleaved_series_are_parted(mere):
    lines = [f"2024-01-0{day},{shop},{day}{k}" for day in (1, 2, 3) for k, shop in enumerate("xy")]
    text = "\n".join(["d,kind,v", *lines])
    assert mere("table", "-", input=text).split() == [
        "kind,d,v",
        *(f"{shop},2024-01-0{day},{day}{k}" for k, shop in enumerate("xy") for day in (1, 2, 3)),
    ]
    assert "with --id" in mere.refusal("table", "-", "--id", "none", input=text)


def test_ranges_of_columns(mere):
    path = saved("a,b,c,d,1-2\n5,1,7,2,9\n3,4,0,6,8\n")
    assert mere.csv("table", path, "--columns", "2-4,a")[0] == "b,c,d,a"
    assert mere.csv("table", path, "--columns", "1-2")[1] == [[9], [8]]
    assert "within the columns 1-5" in mere.refusal("table", path, "--columns", "3-6")


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,015.04", "1,011.12"], [1015.04, 1011.12]),
        (["12,005.00", "11,012.10"], [12005, 11012.1]),
        (["1.010,38", "1.011,12"], [1010.38, 1011.12]),
        (["1 010.11", "1 002.12"], [1010.11, 1002.12]),
        (["1.010.012", "2.001.011"], [1010012, 2001011]),
        (["2024.01", "2024.02"], [2024.01, 2024.02]),
    ],
)
def test_numbers_are_not_taken_for_dates(mere, cells, numbers):
    text = "".join(f'{k},"{cell}"\n' for k, cell in enumerate(cells))
    assert mere.csv("table", saved("t,p\n" + text)) == ("p", [[number] for number in numbers])
