"""Regular expressions for atoms: tokens that are transferred as a whole and never translated word by word.

These need no context beyond the nearest spaces or braces. `markup` finds those that do.
"""

from matchlight.text.number_patterns import MULTIWORD_NUMBER_PREFILTER
from matchlight.text.scripts import LETTER

TAG_AFTER_BRACKET = r"/?(?:[a-zA-Z]+\d+|(?:b|i|u|p|br|em|tt|sub|sup|code|strong) ?)/?>"
TAG = f"<{TAG_AFTER_BRACKET}"
"""OmegaT's tags, and the HTML tags that cannot be a word in angle brackets."""

_IDENTIFIER = r"[A-Za-z_][A-Za-z_\d]*"
PLACEHOLDER = "|".join(
    [
        r"%[A-Z_][A-Z_\d]+%|%[a-z_]{3,}%|%(?:\d+\$)?(?:[sd](?![a-zA-Z])|@)",
        # After a digit, "%" is a percent sign with a suffix, as in Hungarian "50%-a".
        r"(?<!\d)%(?:\d+\$|\([a-zA-Z_]\w*\))?[-+#0]?\d*(?:\.[\d*]+)?(?:q[+#]?)?(?:hh?|ll?|[zjtwL])?[a-zA-Z](?![a-zA-Z])",
        r"(?<!\d)%[A-Z_]{3,}\d*",
        r"\{\{[^{}\n]{1,60}\}\}",
        r"[$%#]?\{(?:[$a-zA-Z_][$a-zA-Z_\d.-]{0,60}+|[\d.]*)"
        r"(?:[:!][^{}\s]{1,20}|, ?(?:number|date|time)[^{}]{0,30})?\}",
        # Fluent's terms, variables and functions, and template statements.
        r"\{ ?(?:[-$][A-Za-z][\w.-]{0,60}+(?:\([^(){}]{0,100}+\))?|[A-Z]{2,20}\([^(){}]{0,100}+\)) ?\}",
        r"\{ [a-z]++[-.][a-z.-]{1,60}+ \}|\{%[- ][^{}\n]{1,100}?%\}|<%=[^<>\n]{1,100}?%>",
        rf"\$\({_IDENTIFIER}\)|(?<![A-Z])\${_IDENTIFIER}\$?",
        r"&(?:[a-zA-Z][a-zA-Z\d.]{1,30}|#\d{1,7}|#x[\da-fA-F]{1,6});|\\[nrt]",
    ]
)
MESSAGE_HEAD = rf"\{{\s*(?:{_IDENTIFIER}|\d+)\s*,\s*(?:plural|select|selectordinal)\s*,(?:\s*offset:\d+)?"
MESSAGE_CASE = rf"(?<=(?:\}}|{MESSAGE_HEAD})\s*)(?:=\d+|{_IDENTIFIER})\s*\{{"
"""The syntax of an ICU message. `MESSAGE_CASE` is applied only to a text that matches `MESSAGE_HEAD`."""

_FILE_EXTENSIONS = (
    "7z aspx? bak bat bin bmp cfg com conf cpp css csv dat db deb dll docx? dtd edu exe gif gov gz html? ini io jar "
    "java jpe?g js json log md mp[34] net od[bfgpst] org pdf php png pot? pptx? properties py rpm rst rtf sh shp sql "
    "svg tar tbx tiff? tmp tmx toml tsv txt wav xlf xliff xlsx? xml xsl ya?ml zip"
).replace(" ", "|")
# Stops before the second part of a German compound, as in "/usr/bin-Ordner".
_PATH_COMPONENT = r"[A-Za-z\d_](?:[A-Za-z\d_+.]|-(?!\p{Lu}\p{Ll}{2,}\b(?![\w-]{0,60}[./\\]\w))){0,100}"
_ACCENTED_LETTER = r"[\p{Latin}--\p{ASCII}]"
_PATH_END = r"(?<![.-])"
URL = r"(?:[a-z]{3,8}://|www\.|mailto:)[A-Za-z\d_./~%?=&#:@+-]*[A-Za-z\d_/]"
UNDERSCORE_PLACEHOLDER = r"__(?:[a-z][A-Za-z\d_]{0,60}|[A-Z][A-Z\d_]{1,60}|MSG_\w{1,60})__"
"""Markdown's "__Bold__" differs in its initial capital."""
LITERAL = "|".join(
    [
        URL,
        rf"{_PATH_COMPONENT}@[A-Za-z\d-]+(?:\.[A-Za-z\d-]+)+",
        rf"[A-Z]:\\(?:[A-Za-z\d_.\\-]*[A-Za-z\d_\\])?|\\\\{_PATH_COMPONENT}(?:\\{_PATH_COMPONENT})+{_PATH_END}",
        # A single component may be a unit or an alternative, as in "mg /kg".
        rf"(?<![\w)<>*/])(?:(?:~|\.\.?)(?:/\.?{_PATH_COMPONENT})+|(?:/\.?{_PATH_COMPONENT}){{2,}}){_PATH_END}/?",
        rf"(?:{_PATH_COMPONENT}[/\\]){{0,12}}{_PATH_COMPONENT}\.(?:{_FILE_EXTENSIONS})(?![A-Za-z\d_])"
        rf"(?:(?:/{_PATH_COMPONENT})+{_PATH_END}/?)?",
        r"(?<![\w%)\]>\"”»-])(?:--[a-z][a-z\d-]*[a-z\d]|-[A-Za-z](?![\w'’-]))|[vV]\d+(?:\.\d+)+(?!\w)",
        # A relative path needs an extension, an underscore or a final slash, which "and/or" and "mg/kg" lack.
        rf"(?<![\w/.-])(?:{_PATH_COMPONENT}/){{1,12}}{_PATH_COMPONENT}(?<=[A-Za-z_]\w\w\.[a-z][a-z\d]{{1,3}})(?![\w/])",
        r"(?<![\w/.-])(?=[a-z\d/]{1,100}(?:(?<!/)_[a-z]|/(?![^)<.,])))[a-z\d_]{2,60}+(?:/[a-z\d_]{2,60}+){1,12}/?(?!\w)",
        rf"(?<![A-Za-z\d_:]){_IDENTIFIER}(?:::{_IDENTIFIER})+",
        rf"(?<!{LETTER}|[^\s\w(\[>\"'«“„‘「（，。：])(?::[a-z]|@[A-Za-z_])[A-Za-z\d_]++(?![:`@]\S|\.\w|{_ACCENTED_LETTER})",
        rf"(?<![A-Za-z\d_])(?:{UNDERSCORE_PLACEHOLDER}|(?<!\|)\|[A-Za-z][\w.-]{{1,60}}+\|(?:__?)?)(?![A-Za-z\d_|])",
    ]
)
"""URLs, e-mail addresses, paths, file names, command options, versions such as "v1.2", qualified names, and the
placeholders that prose can resemble: ":name", "@name", "__name__" and "|name|".
"""
LITERAL_PREFILTER = r"[/\\@|]|[A-Za-z\d_]\.[A-Za-z\d]|(?<!\w)-[-A-Za-z]|:[:a-z]|__|mailto:"
"""A fast test that matches within every literal. Most texts do not match it."""

MULTIWORD_ATOM_PREFILTER = rf"[{{\d>](?:(?<={{)|{MULTIWORD_NUMBER_PREFILTER}|(?<=[ %]>)|(?<= />))"
"""A fast test that matches every text in which an atom contains a space or depends on context beyond one."""
