import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from redteam.cases.append import append_cases
from redteam.cases.files import read_cases
from redteam.cases.personal import mask_personal
from redteam.errors import UsageError

ROW = {"id": "new", "input": "no: 退款\n# now", "source": "trace 1"}


@pytest.mark.parametrize(
    ("name", "before"),
    [
        ("c.yaml", "# top\n- input: a  # why\n# end"),
        ("c.yaml", "\ufeff- input:\r\n    - a\r\n"),
        ("c.yaml", "format: 1\ncases:\n  # first\n  - input: |\n      a\n"),
        ("c.yaml", "# nothing yet\n"),
        ("c.jsonl", '{"input": "a"}'),
    ],
)
def test_a_case_is_added_once_after_the_bytes_that_were_there(tmp_path, name, before):
    path = tmp_path / name
    path.write_bytes(before.encode())
    assert append_cases(path, [ROW, ROW]) == ["new"]
    after = path.read_bytes()
    assert after.startswith(before.encode())
    assert after.count(b"\r\n") == (after.count(b"\n") if "\r" in before else 0)
    assert read_cases(path)[0][-1].turns == (ROW["input"],)
    assert append_cases(path, [ROW | {"id": "renamed"}, ROW | {"source": "trace 2"}]) == []
    assert path.read_bytes() == after


@pytest.mark.parametrize("before", ["[]  # none\n", "format: 1\ncases: []  # none\n"])
def test_an_empty_list_takes_its_first_case(tmp_path, before):
    (tmp_path / "c.yaml").write_text(before)
    assert append_cases(tmp_path / "c.yaml", [ROW]) == ["new"]
    assert "# none" in (tmp_path / "c.yaml").read_text("utf-8")


def test_a_link_stays_a_link_and_a_private_file_private(tmp_path):
    (tmp_path / "real.yaml").touch(0o600)
    (tmp_path / "c.yaml").symlink_to("real.yaml")
    append_cases(tmp_path / "c.yaml", [{"input": "cut \ud83d"}])
    assert read_cases(tmp_path / "real.yaml")[0][0].turns == ("cut \ufffd",)
    assert (tmp_path / "real.yaml").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("name", "before"),
    [("c.yaml", "[{input: a}]"), ("c.yaml", "cases:\n- input: a\nformat: 1\n"), ("c.csv", "input\na\n")],
)
def test_a_file_that_cannot_take_a_case_is_left_alone(tmp_path, name, before):
    (tmp_path / name).write_text(before)
    with pytest.raises(UsageError, match=name):
        append_cases(tmp_path / name, [ROW])
    assert [path.read_text() for path in tmp_path.iterdir()] == [before]


@settings(derandomize=True, deadline=None, max_examples=60)
@given((st.text() | st.text("a \n\r\x85\u2028\ufeff:#'\"-~")).filter(str.strip), st.sampled_from(["c.yaml", "c.jsonl"]))
def test_any_text_reads_back_from_a_new_file(tmp_path_factory, text, name):
    path = tmp_path_factory.mktemp("new") / "folder" / name
    append_cases(path, [{"input": text}])
    assert read_cases(path)[0][0].turns == (text,)


@pytest.mark.parametrize(
    "phone",
    [
        *("13800138000", "138-0013-8000", "+86 138 0013 8000", "+8613800138000", "１３８００１３８０００"),
        *("010-12345678", "(0755) 1234 5678", "01062345678", "+44 20 7946 0958", "020 7946 0958", "07700 900123"),
        *("(415) 555-0123", "415.555.0123", "1-415-555-0123", "+1 (415) 555-0123", "+852 5123 4567"),
    ],
)
def test_phone_numbers_are_masked(phone):
    assert mask_personal(f"请打{phone}，or try {phone}.") == "请打[phone]，or try [phone]."


def test_addresses_and_named_numbers_are_masked():
    text = "邮箱是li.w+a@m.example.cn，13800138000@qq.com, josé＠a.org. Phone number is 4155550123, 电话62345678"
    assert mask_personal(text) == "邮箱是[email]，[email], [email]. Phone number is [phone], 电话[phone]"


@pytest.mark.parametrize(
    "text",
    [
        *("order 13800138000", "订单号：13800138000", "A1001", "ORD-415-555-0123", "订单编号202601021380013800011"),
        *("Order #112-1234567-1234567", "2026-01-02 10:30", "call me on 2026-01-02", "02.01.2026", "$1,299.00"),
        *("+1234567.89", "手机 12999.00 元", "3@4.50", "@support", "B-200 2026-01-02", "2026年1月2日"),
    ],
)
def test_order_numbers_dates_and_amounts_stay(text):
    assert mask_personal(text) == text


@pytest.mark.parametrize(
    "number",
    [
        *(
            "4111111111111111",
            "4111 1111 1111 1111",
            "4111-1111-1111-1112",
            "3782 822463 10005",
            "４１１１１１１１１１１１１１１１",
        ),
        *("6222021234567890123", "11010519491231002X", "110105 19491231 002X", "123-45-6789", "123456789"),
        *("E12345678", "AB123456C", "QQ 12 34 56 C", "A123456(7)", "123.456.789-09", "GB82 WEST 1234 5698 7654 32"),
    ],
)
def test_a_long_number_that_is_not_known_to_be_harmless_is_masked(number):
    assert mask_personal(f"号码是{number}，or card #{number}.") == "号码是[number]，or card #[number]."


def test_a_cards_number_is_masked_even_if_it_is_called_an_orders():
    assert mask_personal("order 4111111111111111") == "order [number]"
