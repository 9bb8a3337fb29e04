"""Tests that a changed value is repaired in the notation of the match. The cases are model-written."""

import pytest

from matchlight import Advisor, Match
from matchlight.engine.context import RequestMatch
from matchlight.engine.hints.comparison import Comparison
from matchlight.memory.memory import Memory
from matchlight.text.languages import LanguagePair
from matchlight.text.tokens import tokenize


@pytest.mark.parametrize(
    ("languages", "old", "target", "new", "expected"),
    [
        (("en", "zh"), "Meeting on 9 July", "7月9日的會議", "Meeting on 12 Feb", "2月12日的會議"),
        (("en", "ko"), "Closed in May this year", "올해 5월 휴무", "Closed in June this year", "올해 6월 휴무"),
        (("zh", "en"), "會議於12月14日", "Meeting on 14 Dec", "會議於10月14日", "Meeting on 14 Oct"),
        (("zh", "en"), "會議於3月舉行", "MEETING IN MARCH", "會議於4月舉行", "MEETING IN APRIL"),
        (("en", "zh"), "See the report for 2019", "見二零一九年報告", "See the report for 2020", "見二零二零年報告"),
        (("zh", "en"), "見二零一九年報告", "See the report for 2019", "見二零二四年報告", "See the report for 2024"),
    ],
)
def test_a_month_or_a_year_is_written_as_the_match_writes_it(languages, old, target, new, expected):
    advisor, match = Advisor(Memory(), languages=LanguagePair(*languages)), Match(old, target)
    advice = advisor.advise(new, [match])
    suggestion = advice.suggestion
    assert (suggestion.text, suggestion.match, advice.matches[0].target) == (expected, 0, target)
    assert suggestion.new
    assert {fragment.example for fragment in suggestion.fragments} <= {match, None}
    assert advisor.advise(new, [match], typed=expected[0]).suggestion.text == expected


def test_a_month_that_the_translation_has_once_for_two_is_not_rewritten():
    match = Match("From 3 May to 9 May", "5月3日至9日")
    suggestion = (
        Advisor(Memory(), languages=LanguagePair("en", "zh")).advise("From 3 May to 9 June", [match]).suggestion
    )
    assert suggestion.text.startswith("5月3日至")
    assert [suggestion.text[start:end] for start, end in suggestion.untranslated] == ["June"]


def test_matches_that_update_to_the_same_text_keep_their_identity():
    matches = [Match("Meeting on 9 July", "7月9日的會議"), Match("Meeting on 9 March", "3月9日的會議")]
    suggestion = Advisor(Memory(), languages=LanguagePair("en", "zh")).advise("Meeting on 9 June", matches).suggestion
    assert (suggestion.text, suggestion.match) == ("6月9日的會議", 0)
    assert {fragment.example for fragment in suggestion.fragments} - {None} == {matches[0]}


def suggest(pair, old, target, new):
    advisor = Advisor(Memory(), languages=LanguagePair(*pair.split("-")))
    return advisor.advise(new, [Match(old, target)]).suggestion


@pytest.mark.parametrize(
    "row",
    [
        "fr-en|Arrosez la plante 2 fois par mois.|Water the plant twice a month.|2>3|Water the plant 3 times a month.",
        "fr-en|Arrosez la plante 1 fois par mois.|Water the plant once a month.|1>2|Water the plant twice a month.",
        "en-de|Knock twice on the door.|Klopfen Sie zweimal an die Tür.|twice>4 times|Klopfen Sie viermal an die Tür.",
        "en-es|Press the key twice.|Pulse la tecla dos veces.|twice>three times|Pulse la tecla tres veces.",
        "en-ru|Press the key 2 times.|Нажмите клавишу дважды.|2>5|Нажмите клавишу 5 раз.",
        "en-ar|The trip takes 2 days.|تستغرق الرحلة يومين.|2>5|تستغرق الرحلة 5 أيام.",
        "en-nl|Remove the four screws.|Verwijder de vier schroeven.|four>six|Verwijder de zes schroeven.",
        "en-it|Remove the 4 screws.|Rimuovere le quattro viti.|4>36|Rimuovere le 36 viti.",
        "en-de|Read the fourth line.|Lesen Sie die vierte Zeile.|fourth>seventh|Lesen Sie die siebte Zeile.",
        "de-en|Sie wohnt im 2. Stock.|She lives on the 2nd floor.|2>23|She lives on the 23rd floor.",
        "en-pl|Read the 4th line.|Przeczytaj 4. wiersz.|4th>9th|Przeczytaj 9. wiersz.",
        "en-fr|A church of the 12th century.|Une église du XIIe siècle.|12th>14th|Une église du XIVe siècle.",
        "en-sv|A church of the 12th century.|En kyrka från 1100-talet.|12th>14th|En kyrka från 1300-talet.",
        "en-de|Music of the 1970s is here.|Hier ist Musik der 70er.|1970>1990|Hier ist Musik der 90er.",
        "en-pl|We open on 4 April.|Otwieramy 4 kwietnia.|4 April>21 October|Otwieramy 21 października.",
        "en-it|We are closed on Monday.|Siamo chiusi il lunedì.|Monday>Friday|Siamo chiusi il venerdì.",
        "en-ja|We are closed on Monday.|月曜日は休みです。|Monday>Friday|金曜日は休みです。",
        "en-th|We opened in 2001.|เราเปิดในปี 2544|2001>2010|เราเปิดในปี 2553",
        "en-ja|The fee is 25,000 yen.|料金は2万5000円です。|25,000>138,500|料金は13万8500円です。",
        "en-zh|We have 2 million users.|我们有200万用户。|2 million>300 million|我们有3亿用户。",
        "en-ru|We have 12,000 users.|У нас 12 тыс. пользователей.|12,000>45,000|У нас 45 тыс. пользователей.",
        "ko-en|요금은 2만 5천 원입니다.|The fee is 25,000 won.|2만 5천>7만 3천|The fee is 73,000 won.",
        "en-de|Saved on 3 May 2026.|Am 03.05.2026 gespeichert.|3 May>12 June|Am 12.06.2026 gespeichert.",
        "de-en|Am 03.05.2026 gespeichert.|Saved on May 3, 2026.|03.05>12.02|Saved on February 12, 2026.",
        "en-fr|It ends on 1 May.|Il prend fin le 1er mai.|1 May>12 April|Il prend fin le 12 avril.",
        "en-fr|In the month of May.|Au mois de mai.|May>April|Au mois d'avril.",
        "en-fi|The offer ends in May.|Tarjous päättyy toukokuussa.|May>June|Tarjous päättyy kesäkuussa.",
        "en-ru|Open the 4th page.|Откройте четвёртую страницу.|4th>7th|Откройте седьмую страницу.",
        "en-cs|Call us after 5 days.|Zavolejte nám po pěti dnech.|5>8|Zavolejte nám po 8 dnech.",
        "en-de|It costs 2 million now.|Es kostet jetzt 2 Millionen.|2>1|Es kostet jetzt 1 Million.",
        "zh-en|資產共4,321.5億元。|Assets were $432,150 million.|4,321.5>5,008.25|Assets were $500,825 million.",
        "en-de|Add 1 1/2 cups of milk.|1,5 Tassen Milch zugeben.|1 1/2>2 1/4|2,25 Tassen Milch zugeben.",
    ],
)
def test_a_changed_value_is_written_in_the_notation_of_the_match(row):
    pair, old, target, change, expected = row.split("|")
    suggestion = suggest(pair, old, target, old.replace(*change.split(">")))
    assert (suggestion.text, suggestion.untranslated) == (expected, [])


@pytest.mark.parametrize(
    ("pair", "source", "target", "expected"),
    [
        ("es-en", "Infle la rueda a 3 bar.", "Inflate the tyre to 30 bar.", "Inflate the tyre to 3 bar."),
        ("en-de", "Wait 15 seconds now.", "Warten Sie jetzt 50 Sekunden.", "Warten Sie jetzt 15 Sekunden."),
        ("en-de", "Keep 12 inches clear.", "30 cm frei lassen.", "30 cm frei lassen."),
    ],
)
def test_a_wrong_number_of_an_exact_match_is_corrected_but_a_conversion_is_kept(pair, source, target, expected):
    assert suggest(pair, source, target, source).text == expected


@pytest.mark.parametrize(
    ("source", "target", "wrong"),
    [
        ("Add 5 mg of the powder.", "Geben Sie 5 g des Pulvers zu.", "5 g"),
        ("Keep it at > 5 bar now.", "Halten Sie es jetzt bei < 5 bar.", "<"),
        ("It opens on 3 March now.", "Es öffnet jetzt am 3. Mai.", "Mai"),
    ],
)
def test_a_wrong_unit_comparison_or_month_of_an_exact_match_is_not_suggested(source, target, wrong):
    suggestion = suggest("en-de", source, target, source)
    assert suggestion is None or wrong not in suggestion.text


@pytest.mark.parametrize(
    "row",
    [
        "es-en|Espere 2 semanas antes de usarlo.|Wait a fortnight before use.|2>3",
        "es-en|Tome la dosis cada 2 días.|Take the dose every other day.|2>3",
        "es-en|Compre 12 huevos hoy.|Buy a dozen eggs today.|12>18",
        "es-en|Espere 30 minutos hoy.|Wait half an hour today.|30>45",
        "en-ar|Copy 2 files now.|انسخ ملفين الآن.|2>7",
        "en-de|Use a 4-digit code.|Verwenden Sie einen vierstelligen Code.|4>6",
        "en-es|See page 5 now.|Vea ahora la página 50.|5>5",
    ],
)
def test_a_value_that_cannot_be_rewritten_gets_no_suggestion(row):
    pair, old, target, change = row.split("|")
    assert suggest(pair, old, target, old.replace(*change.split(">"))) is None


def test_a_noun_whose_plural_form_may_change_is_doubtful():
    suggestion = suggest("en-pl", "We found 5 files here.", "Znaleźliśmy tu 5 plików.", "We found 2 files here.")
    assert [suggestion.text[start:end] for start, end in suggestion.doubtful] == ["plików"]


@pytest.mark.parametrize(("hypothesis", "is_sound"), [("3月22-23日", True), ("22-23日 Mar", True), ("22-23日", False)])
def test_a_month_that_the_match_translates_may_not_be_dropped(hypothesis, is_sound):
    match, languages = RequestMatch("23 MAR", "3月23日"), LanguagePair("en", "zh")
    [revision] = Comparison("22-23 Mar", [match], Memory().snapshot, languages=languages).revisions
    assert (revision.conversions.find_faults(tokenize(hypothesis)) == []) is is_sound
