from lxml import html

from matchlight import Finding
from matchlight.text.languages import LanguagePair
from matchlight.workflows.review.page import render_review
from matchlight.workflows.review.reviewing import EntryLocation, Review, ReviewedUnit


def parse_page(source, target, findings, languages=("en", "ar"), file="a.tmx", verdict="wrong"):
    unit = ReviewedUnit(source, target, [EntryLocation(file, 1)], verdict, findings)
    return html.fromstring(render_review(Review([file], 1, 0, [file], [unit]), LanguagePair(*languages)))


def test_user_text_is_escaped_and_no_resource_is_loaded():
    text = '"><img src=x onerror=f()>&amp;'
    finding = Finding("added", "target", 3, 9, f"{text} “{text}”", [text])
    root = parse_page(text, text, [finding], (text, text), text)
    assert not root.xpath("//img | //script | //link | //*[@src or @onerror] | //a[not(starts-with(@href, '#'))]")
    assert [side.text_content() for side in root.xpath("//article/p")] == [text, text]
    assert root.xpath("//li")[0].text_content() == f"{text} “{text}” {text}"


def test_overlapping_findings_mark_each_word_once_on_its_own_side():
    spans = [("target", 2, 7), ("target", 5, 11), ("source", 0, 3)]
    root = parse_page("one two", "😀 ab cd efg h", [Finding("added", *span, "") for span in spans])
    assert [(mark.get("class"), mark.text) for mark in root.iter("mark")][2:] == [
        ("source", "one"),
        ("target", "ab cd efg"),
    ]


def test_right_to_left_text_has_its_direction_and_isolates_tags_and_quotes():
    root = parse_page(
        "<b0>Open</b0> %s", "<b0>أغلق</b0> %s", [Finding("wrong_word", "target", 4, 8, "“أغلق” is “close”.")]
    )
    source, target = root.xpath("//article/p")
    assert (source.get("dir"), target.get("dir"), target.get("lang")) == ("ltr", "rtl", "ar")
    assert [code.text for code in target.xpath("bdi[@dir='ltr']")] == ["<b0>", "</b0>", "%s"]
    assert [quoted.text for quoted in root.xpath("//li/bdi")] == ["أغلق", "close"]


def test_an_untranslated_target_has_the_sources_direction():
    root = parse_page("Open it.", "Open it.", [Finding("untranslated", "target", 0, 8, "")], verdict="untranslated")
    assert [side.get("dir") for side in root.xpath("//article/p")] == ["ltr", "ltr"]


def test_a_unit_lists_five_locations_and_counts_the_rest():
    locations = [EntryLocation("tm/a.tmx", entry) for entry in range(1, 8)]
    unit = ReviewedUnit("a", "b", locations, "wrong", [Finding("added", "target", 0, 1, "")])
    root = html.fromstring(render_review(Review(["a.tmx", "b.tmx"], 1, 0, [], [unit]), LanguagePair("en", "de")))
    assert root.xpath("//h1")[0].text_content() == "Check of 2 files"
    expected = "; ".join(f"a.tmx, entry {entry}" for entry in range(1, 6)) + "; and 2 more"
    assert root.xpath("//small")[0].text_content() == expected
