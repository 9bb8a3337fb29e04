"""Builders of small files in each format."""

from matchlight.text.languages import LanguagePair

ES_EN = LanguagePair("es", "en")


def build_tu(source, target, codes=("es", "en")):
    variants = zip(codes, (source, target), strict=True)
    return "<tu>" + "".join(f'<tuv xml:lang="{code}"><seg>{text}</seg></tuv>' for code, text in variants) + "</tu>\n"


def build_tmx(*units, tool="Other", prologue=""):
    return f'{prologue}<tmx version="1.4"><header creationtool="{tool}"/><body>\n{"".join(units)}</body></tmx>\n'


def build_tbx(source, target, prologue=""):
    sections = f'<langSet xml:lang="es"><tig><term>{source}</term></tig></langSet>'
    sections += f'<langSet xml:lang="en"><tig><term>{target}</term></tig></langSet>'
    return f"{prologue}<martif><text><body><termEntry>{sections}</termEntry></body></text></martif>"


def build_project_file(
    fields="", languages="<source_lang>ES-ES</source_lang><target_lang>EN-US</target_lang>", prologue=""
):
    return f'{prologue}<omegat><project version="1.0">{fields}{languages}</project></omegat>'


def write_file(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def build_trans_unit(source, target, unit_attributes="", target_attributes=""):
    texts = f"<source>{source}</source><target {target_attributes}>{target}</target>"
    return f"<trans-unit {unit_attributes}>{texts}</trans-unit>\n"


def build_xliff(*units, languages='source-language="es" target-language="en"', prologue=""):
    file = f"<file {languages}><body>\n{''.join(units)}</body></file>"
    return f'{prologue}<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">{file}</xliff>'


def build_po(entries, language):
    return f'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n"Language: {language}\\n"\n\n{entries}'
