import pytest

from jaxwm.text.documents import read_document, text_document
from jaxwm.text.prose import Edit

MARKDOWN = """\
---
title: A big day
---
# A big title

A *big* dog with `big code`, a [big link](big.html "big") and ![a big cat](big.png).[^1]
<!-- big -->

> A big quotation.

```
big = 1
```

| Head. | Row. |
|---|---|
| big, | big, big. |
| a \\| big. | big. |

Maths $x + big$ and \\(big\\) with <kbd>big</kbd> &amp; <b>big</b>.

<div>A big block.</div>

[^1]: A big note.
"""

HTML = """\
<!DOCTYPE html><html><head><title>big</title><style>big {}</style></head>
<body class="title"><h1>A big title</h1><script>if (a<b) big()</script>
<p title="big">A <em>big</em>
   dog&rsquo;s <code>big</code> bone, <a href="big">big link</a>,<!-- big --> 1 < 2.
<p>She said <q>big</q> in <cite>Big</cite>, of <math><mi>big</mi></math>.<br>A big line.
<blockquote><p>A big quotation.</blockquote><p hidden>big</p>
<ul><li>A big item.<li>Another.</ul><pre>big  =
 1</pre><p class="pull-quote">Big words.</p>The big end &amp"""


def edit_every(document, old, new):
    text = document.prose.text
    edits = [Edit(i, i + len(old), new) for i in range(len(text)) if text.startswith(old, i)]
    return document.edited([edit for edit in edits if document.can_edit(edit)]).decode()


def test_markdown_reads_as_rendered(protected):
    document = text_document(MARKDOWN, "markdown")
    assert document.prose.text.split("\n\n") == [
        "A big title",
        "A big dog with big code, a big link and .",
        "A big quotation.",
        "big = 1",
        *["Head.", "Row.", "big,", "big, big.", "a | big.", "big."],
        "Maths $x + big$ and (big) with big & big.",
        "A big block.",
        "A big note.",
    ]
    assert protected(document) == [
        *["A big title", "big code", "big link", "A big quotation.", "big = 1", "Head.", "Row."],
        *["$x + big$", "(big)", "big"],
    ]


def test_markdown_changes_only_prose():
    expected = MARKDOWN
    for place in ["*big*", "| big, | big, big.", "<b>big", "big block", "big note"]:
        expected = expected.replace(place, place.replace("big", "large"))
    assert edit_every(text_document(MARKDOWN, "markdown"), "big", "large") == expected


def test_html_reads_as_rendered(protected):
    document = text_document(HTML, "html")
    assert document.prose.text.split("\n\n") == [
        "A big title",
        "A big dog’s big bone, big link, 1 < 2.",
        "She said big in Big, of big.\nA big line.",
        *["A big quotation.", "A big item.", "Another.", "big  =\n 1", "Big words."],
        "The big end &",
    ]
    assert protected(document) == [
        *["A big title", "big", "big link", "big", "Big", "big", "A big quotation."],
        *["big  =\n 1", "Big words."],
    ]


def test_html_changes_only_prose():
    expected = HTML
    for place in ["<em>big", "big line", "big item", "big end"]:
        expected = expected.replace(place, place.replace("big", "large"))
    assert edit_every(text_document(HTML, "html"), "big", "large") == expected


@pytest.mark.parametrize(
    ("format", "source", "old", "new", "expected"),
    [
        ("markdown", "1. It is a\r\n   big one.", "a big", "an odd", "1. It is an\r\n   odd one."),
        ("markdown", "- Run in order\n  to win.", "in order to", "to", "- Run\n  to win."),
        ("markdown", "-\tIt is a \n\tbig one.", "a big", "an odd", "-\tIt is an \n\todd one."),
        ("markdown", "It&rsquo;s on.", "It’s", "That’s", "That&rsquo;s on."),
        ("html", "<p>It is a\n\t big one.", "a big", "an odd", "<p>It is an\n\t odd one."),
        ("html", "<p>It&rsquo;s on.", "It’s", "It is", "<p>It is on."),
        ("html", "<p>It is on.", "It is", "It’s", "<p>It&#8217;s on."),
        ("html", "<p>It is on.", "on", "<b>", "<p>It is &lt;b&gt;."),
        ("html", "<i>bi</i><i>g</i>.", "big", "vast", "<i>vast</i><i></i>."),
    ],
)
def test_edits_across_wraps_and_entities(format, source, old, new, expected, edit):
    document = text_document(source, format)
    assert document.edited([edit(document, old, new)]).decode() == expected


@pytest.mark.parametrize(
    ("format", "source", "old", "new"),
    [
        ("markdown", "It is a *big* one.", "a big", "an odd"),
        ("markdown", "It is a  \nbig one.", "a\nbig", "an odd"),
        ("markdown", "It is a[^1] big one.\n\n[^1]: So.", "a big", "an odd"),
        ("markdown", "It is a *big* one.", "big", ""),
        ("markdown", "Big is good.", "Big", "# Large"),
        ("markdown", "Big is good.", "Big", "a *large* b"),
        ("html", "It is a <b>big</b> one.", "a big", "an odd"),
        ("html", "It is a <img src=x> big one.", "a big", "an odd"),
        ("html", "It is un&shy;usual.", "unusual", "odd"),
    ],
)
def test_edits_that_would_harm_markup_are_refused(format, source, old, new, edit):
    document = text_document(source, format)
    assert not document.can_edit(edit(document, old, new))


def test_signs_in_code_do_not_pair_up(protected):
    assert protected(text_document("Use `$a` or else `b$`.", "markdown")) == ["$a", "b$"]


def test_end_tags_may_be_left_out():
    page = "<table>" + "<tr><td><p><b>One.<td>Two." * 200 + "</table><ul>" + "<li>Three." * 200
    assert len(read_document(page.encode(), "a.htm").prose.text.split()) == 600
