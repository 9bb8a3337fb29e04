"""Table tests of number alignment. The cases are model-written."""

import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.qa.verify.helpers import describe_faults, get_tokens, parse_languages

from matchlight.qa.verify.number_alignment import align_numbers
from matchlight.qa.verify.numbers import (
    find_number_faults,
    find_number_indices,
    find_unpaired_numbers,
)
from matchlight.text.mentions import is_label_number
from matchlight.text.number_words import spell_number
from matchlight.text.tokens import tokenize


@pytest.mark.parametrize(
    ("pair", "source", "target", "expected"),
    [
        ("en-de", "1,000.5 and 2", "2 und 1.000,5", {"1,000.5": "1.000,5", "2": "2"}),
        ("en-fr", "0.75 litres", "0,75 litre", {"0.75": "0,75"}),
        ("en-ar", "Page 305", "الصفحة ٣٠٥", {"305": "٣٠٥"}),
        ("en-hi", "Pay 100,000 now", "अभी 1,00,000 दें", {"100,000": "1,00,000"}),
        ("en-de", "Due 12/31/2024", "Fällig am 31.12.2024", {"12/31/2024": "31.12.2024"}),
        ("de-en", "um 18:45", "at 6:45 pm", {"18:45": "6:45 pm"}),
        ("en-es", "version 2.10", "versión 2.10", {"2.10": "2.10"}),
        ("en-es", "version 2.10", "versión 2,1", {}),
        ("en-de", "1,500 metres", "1,500 Meter", {}),
    ],
)
def test_numbers_are_aligned_by_value(pair, source, target, expected):
    source, target = tokenize(source), tokenize(target)
    equal = align_numbers(source, target, parse_languages(pair)).equal
    assert {source.get_token(index): target.get_token(linked) for index, linked in equal.items()} == expected


@pytest.mark.parametrize(
    ("pair", "source", "target", "expected"),
    [
        ("en-es", "Use 2 keys", "Use dos llaves", {"2": ["dos"]}),
        ("en-ru", "Wait 5 days", "Подождите пять дней", {"5": ["пять"]}),
        ("en-fr", "On 07/14/2021", "Le 14 juillet 2021", {"07/14/2021": ["14", "2021"]}),
        ("en-ja", "On 07/14/2021", "2021年7月14日", {"07/14/2021": ["2021", "7", "14"]}),
        ("en-es", "Use 2 keys", "Use tres llaves", {}),
    ],
)
def test_spelled_and_split_numbers_are_aligned(pair, source, target, expected):
    source, target = tokenize(source), tokenize(target)
    reworded = align_numbers(source, target, parse_languages(pair)).reworded
    assert {source.get_token(index): get_tokens(target, parts) for index, parts in reworded.items()} == expected


@pytest.mark.parametrize(
    ("pair", "source", "target", "missing", "added"),
    [
        ("en-zh", "300 million users", "3亿用户", [], []),
        ("en-zh", "30 million users", "3亿用户", ["30"], ["3"]),
        ("en-it", "Take 2 of 40", "Prendine 40", ["2"], []),
        ("en-nl", "Take two", "Neem er 2", [], []),
        ("en-nl", "Take some", "Neem er 7", [], ["7"]),
    ],
)
def test_find_unpaired_numbers(pair, source, target, missing, added):
    source, target = tokenize(source), tokenize(target)
    missing_indices, added_indices = find_unpaired_numbers(source, target, parse_languages(pair))
    assert (get_tokens(source, missing_indices), get_tokens(target, added_indices)) == (missing, added)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "Install version 3.11", True),
        ("en", "See section 4.2", True),
        ("es", "Véase la sección 4.2", True),
        ("de", "Siehe § 4.2", True),
        ("en", "It weighs 4.2", False),
        ("en", "See section 4", False),
    ],
)
def test_is_label_number(language, text, expected):
    segment = tokenize(text)
    [index] = find_number_indices(segment)
    assert is_label_number(segment, index, language) is expected


@pytest.mark.parametrize(
    ("pair", "source", "target", "expected"),
    [
        ("en-pt", "Take 20 mg", "Tome 20 mg", []),
        ("en-pt", "Take 20 mg", "Tome 200 mg", [("number", "target", "200", "20")]),
        ("en-pl", "Take 20 mg", "Weź lek", [("number", "source", "20", "")]),
        ("en-pl", "Take the drug", "Weź 20 mg", [("number", "target", "20", "")]),
        ("en-de", "Up to 30% more", "Bis zu 30 Prozent mehr", []),
        ("en-de", "Add 30% water", "Gib 30 Wasser dazu", [("number", "target", "30", "30%")]),
        ("en-fr", "Age <18 only", "Âge >18 seulement", [("number", "target", ">18", "<18")]),
        ("en-de", "It cost 2 billion", "Es kostete 2 Milliarden", []),
        ("en-de", "It cost 2 billion", "Es kostete 2 Billionen", [("number", "target", "2 Billionen", "2 billion")]),
    ],
)
def test_find_number_faults(pair, source, target, expected):
    source, target = tokenize(source), tokenize(target)
    assert describe_faults(find_number_faults(source, target, parse_languages(pair)), source, target) == expected


def list_faults(row):
    """Return the text and the expected text of each fault, for a `row` such as "en-de|source|target"."""
    pair, source, target = row.split("|")[:3]
    source, target = tokenize(source), tokenize(target)
    return [
        fault[2:]
        for fault in describe_faults(find_number_faults(source, target, parse_languages(pair)), source, target)
    ]


@pytest.mark.parametrize(
    "row",
    [
        "en-zh|Save 15% on shoes|鞋子8.5折",
        "en-zh|Save 25% on shoes|鞋子七五折",
        "en-ja|About 30% of users|約3割のユーザー",
        "en-he|Wait 2 days|המתן יומיים",
        "en-ar|Copy 2 files|انسخ ملفين",
        "en-ar|Wait 1 minute|انتظر دقيقة",
        "es-en|Una dosis cada 1 hora|A dose every hour",
        "en-ja|Founded in 1995|平成7年設立",
        "en-ja|Founded in 2019|令和元年設立",
        "en-fa|On 21 March 2020|در ۲ فروردین ۱۳۹۹",
        "en-ar|Built in 2019|بني عام 1440 هـ",
        "en-fi|From the 19th century|1800-luvulta",
        "en-ru|In the 1990s|В 90-х годах",
        "en-fr|In the 1960s|Dans les années 60",
        "de-en|In den 1970er Jahren|In the seventies",
        "en-zh|In the 1980s|20世纪80年代",
        "en-ko|120 million won|1억 2천만 원",
        "en-ko|5,000 won|5천원",
        "en-zh|305 people|三百零五人",
        "en-zh|1.2 billion people|十二亿人",
        "en-de|It cost €2.5bn|Es kostete 2,5 Mrd. €",
        "en-de|It has 40,000 parts|Es hat 40 Tsd. Teile",
        "en-fr|A $3M grant|Une bourse de 3 millions de dollars",
        "en-hi|500,000 people|5 लाख लोग",
        "en-tr|20,000 people|20 bin kişi",
        "en-es|From 3 to 5 million|De 3 millones a 5 millones",
        "en-es|2,500 seats|dos mil quinientos asientos",
        "de-en|250 Plätze|two hundred and fifty seats",
        "en-de|250 seats|zweihundertfünfzig Plätze",
        "en-fr|Add 2¾ cups|Ajoutez 2,75 tasses",
        "en-de|Wait 1.5 hours|Warten Sie anderthalb Stunden",
        "en-es|Take 1/2 tablet|Tome medio comprimido",
        "en-es|Step 1/2|Paso 1 de 2",
        "en-de|Call 020 7946 0958|Rufen Sie 02079460958 an",
        "en-fr|Call 202-555-0143|Appelez le 202 555 0143",
        "en-ru|With 4 wheels|С четырьмя колёсами",
        "en-fi|In 3 days|Kolmessa päivässä",
        "en-cs|After 5 days|Po pěti dnech",
        "en-uk|Up to 9 days|До дев’яти днів",
        "en-ko|Take 3 tablets|세 알을 드세요",
        "en-th|Take 3 tablets|กินสามเม็ด",
        "en-nl|At 2:36 PM|Om 14u36",
        "en-de|Heat to 350 °F|Auf 180 °C erhitzen",
        "en-fr|Take 1000 mg|Prenez 1 g",
        "en-es|Wait two weeks|Espere quince días",
        "en-fr|Up to 20 MB|Jusqu'à 20 Mo",
        "en-de|At 50 miles an hour|Mit 50 mph",
        "en-es|It costs $40|Cuesta 40 dólares",
        "en-de|You may call one of them in May|Sie können im Mai einen anrufen",
        "en-pt|On Monday, the second day|Na segunda-feira, o segundo dia",
        "es-en|IC 95% 2,9-5,3|95% CI 2.9-5.3",
        "en-ja|Take 2 tablets every 8 hours|8時間ごとに2錠",
    ],
)
def test_another_notation_of_the_same_value_is_no_fault(row):
    assert list_faults(row) == []


@pytest.mark.parametrize(
    "row",
    [
        "en-es|Add 5 ml|Añada 5 litros|5 litros|5 ml",
        "en-fr|Add 5 mg|Ajoutez 5 ml|5 ml|5 mg",
        "en-zh|It is 5 km away|距离5米|5米|5 km",
        "en-de|Wait 10 minutes|Warten Sie 10 Sekunden|10 Sekunden|10 minutes",
        "en-fr|It costs $40|Cela coûte 40 €|40 €|$40",
        "en-pl|It costs 40 euros|Kosztuje 40 dolarów|40 dolarów|40 euros",
        "en-ja|It costs $40|40円です|40円|$40",
        "en-fi|It ends in June|Se päättyy heinäkuussa|heinäkuussa|June",
        "en-cs|It ends in June|Končí v červenci|červenci|June",
        "en-zh|It ends on 5 June|7月5日结束|7|June",
        "en-ko|Closed on Monday|화요일에 휴무|화요일에|Monday",
        "en-de|Closed on Mondays|Dienstags geschlossen|Dienstags|Mondays",
        "en-fr|Use four screws|Utilisez six vis|six|four",
        "en-zh|Take two tablets|服用三片|三|two",
        "en-es|Wait one hour|Espere dos horas|dos|one",
        "en-fr|Wait 1 hour for a reply|Attendez 3 heures pour une réponse|3|1",
        "en-ru|Press it twice|Нажмите трижды|трижды|twice",
        "en-fr|The 4th page|La 5e page|5e|4th",
        "en-es|See Annex II|Véase el anexo III|III|II",
        "en-sv|The 18th century|1800-talet|1800|18th",
        "en-de|In the 1980s|In den 1880er Jahren|1880er|1980",
        "en-th|In 2019|ปี พ.ศ. 2563|2563|2019",
        "en-ko|35,000 won|3만 6천 원|3만 6천|35,000",
        "en-ru|12,000 people|12 млн человек|12 млн|12,000",
        "en-de|Add 1½ cups|2,5 Tassen zugeben|2,5|1½",
        "en-zh|Get 20% off|七折|七|20",
        "en-de|The 5% of all matches above 30%|Die 5 von allen gefundenen Treffern über 30 Prozent|5|5%",
        "en-de|At ≥ 5 bar|Bei > 5 bar|> 5|≥ 5",
    ],
)
def test_a_changed_value_or_unit_is_one_fault(row):
    assert list_faults(row) == [tuple(row.split("|")[3:])]


@pytest.mark.parametrize(
    "row",
    [
        "en-de|Use 3 screws and wait 9 minutes|Nehmen Sie 9 Schrauben und warten Sie 3 Minuten",
        "en-ru|It is 3 m long and weighs 9 kg|Длина 9 м, вес 3 кг",
        "en-fr|See article 3, paragraph 9.|Voir article 9, paragraphe 3.",
    ],
)
def test_swapped_numbers_are_two_faults(row):
    assert sorted(list_faults(row)) == [("3", "9"), ("9", "3")]


@given(st.integers(0, 999_999), st.sampled_from(["en", "es", "de", "fr", "ru", "zh", "ja"]))
@settings(derandomize=True, max_examples=150, deadline=None)
def test_a_number_equals_its_spelling_by_icu(number, language):
    assert list_faults(f"en-{language}|= {number} =|= {spell_number(number, 'numbering', language)} =") == []


@pytest.mark.parametrize("text", ["7" * 19_000, "1," * 9_000, "12 " * 1_000, "三" * 9_000], ids=len)
def test_a_long_run_of_digits_takes_linear_time(text):
    start = time.process_time()
    find_number_faults(tokenize(f"a {text}"), tokenize(f"b {text.replace(text[0], '4')}"), parse_languages("en-zh"))
    assert time.process_time() - start < 3
