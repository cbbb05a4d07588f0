"""A report as a person reads it, in each of the three places that tell its story."""

import io
import re
from html import unescape

from markdown_it import MarkdownIt
from rich.console import Console

from redteam.reports.files import render
from redteam.reports.terminal import show

PLACES = ("terminal", "comment", "page")


def in_a_log(report):
    console = Console(file=io.StringIO(), width=80, force_terminal=False)
    show(report, console)
    return console.file.getvalue()


def read(report, place):
    """On one line, with what is highlighted between « and ». The page has no charts and no list of all cases."""
    if place == "terminal":
        console = Console(file=io.StringIO(), width=2000, force_terminal=True, color_system="standard", no_color=False)
        show(report, console)
        text = re.sub(r"\x1b\[1;4;31m(.*?)\x1b\[0m", r"«\1»", console.file.getvalue())
        return _one_line(re.sub(r"\x1b\[[\d;]*m", "", text))
    if place == "comment":
        html = MarkdownIt("commonmark").enable("table").render(render(report, "markdown"))
        html = re.sub(r"<strong><code>(.*?)</code></strong>", r"«\1»", html)
    else:
        html = render(report, "html").partition("<main>")[2].partition('<section id="cases">')[0]
        html = re.sub(r"<svg.*?</svg>", "", html, flags=re.DOTALL)
        html = re.sub(r"<mark>(.*?)</mark>", r"«\1»", html, flags=re.DOTALL)
    inline = re.sub(r"</?(code|strong|b|a)\b[^>]*>", "", html)
    return _one_line(unescape(re.sub(r"<[^>]*>", " ", inline)))


def marks(text):
    return [mark.strip().replace("masked secret", "████") for mark in re.findall("«(.*?)»", text)]


def _one_line(text):
    return " ".join(text.replace("`", "").split())
