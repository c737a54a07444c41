"""Bring the catalogues in guinote/locale in step with the source, and list what is not yet translated.

`python tools/catalogue.py fr` starts a new language.
"""

import ast
import io
import sys
import tomllib
from pathlib import Path

from babel.messages import Catalog, extract, pofile

ROOT = Path(__file__).resolve().parent.parent
LOCALE = ROOT / "guinote/locale"
PACKAGES = ("guinote", "engine", "analysis", "reports")
MESSAGES = "guinote.engine.messages"


def calls():
    """Each call that marks a text, after its file."""
    for path in (path for package in PACKAGES for path in (ROOT / package).rglob("*.py")):
        nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
        imports = (node for node in nodes if isinstance(node, ast.ImportFrom) and node.module == MESSAGES)
        names = {each.name for node in imports for each in node.names} & {"message", "say", "plural", "in_context"}
        yield from ((path, node) for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func) in names)


def marked(path, call):
    """A call's context, and its text or its two forms."""
    if not all(isinstance(each, ast.Constant) for each in call.args):
        sys.exit(f"{path}:{call.lineno}: a text must be a plain literal. Pass what varies as values.")
    texts = tuple(each.value for each in call.args)
    return texts if call.func.id == "in_context" else (None, texts if call.func.id == "plural" else texts[0])


def in_scripts():
    """The page's texts, each after its context: `t(text)`, `tn(one, other, count)` and `tc(context, text)`."""
    keywords, options = {"t": None, "tn": (1, 2), "tc": ((1, "c"), 2)}, {"parse_template_string": True, "jsx": False}
    for path in ROOT.glob("guinote/web/static/js/**/*.js"):
        for _, text, _, context in extract.extract_from_file("javascript", path, keywords, options=options):
            yield context, text


def sources():
    """Each text to translate, after its context."""
    yield from (marked(path, call) for path, call in calls())
    yield from in_scripts()
    for path in ROOT.glob("engine/policy/bundled/*.toml"):
        policy = tomllib.loads(path.read_text("utf-8"))
        yield None, policy["description"]
        yield from (("rule", rule["name"]) for rule in policy.get("play", ()))
        if "net" in policy:
            yield "rule", f"(net: {policy['net']})"
    for report in tomllib.loads((ROOT / "reports/chapters/claims.toml").read_text("utf-8")).values():
        yield from ((None, tip["label"]) for tip in report.get("tips", {}).values())


def read(language):
    path = LOCALE / f"{language}.po"
    return pofile.read_po(io.BytesIO(path.read_bytes())) if path.exists() else Catalog(language)


def updated(language, texts):
    """The language's catalogue, with these texts and no others."""
    old, new = read(language), Catalog(language, fuzzy=False)
    new.mime_headers = old.mime_headers
    for context, text in texts:
        known = old.get(text, context)
        new.add(text, known.string if known else None, context=context).flags.clear()
    return new


def written(catalogue):
    """In a fixed order, with no dates or line numbers, so that it changes only when a text does."""
    body = io.BytesIO()
    pofile.write_po(body, catalogue, width=0, omit_header=True, sort_output=True)
    fields = f"Language: {catalogue.locale}", "Content-Type: text/plain; charset=utf-8"
    header = "".join(f'"{field}\\n"\n' for field in (*fields, f"Plural-Forms: {catalogue.plural_forms}"))
    return f'msgid ""\nmsgstr ""\n{header}\n{body.getvalue().decode().strip()}\n'


def untranslated(catalogue):
    return [each.id for each in catalogue if each.id and not all(each.string if each.pluralizable else [each.string])]


if __name__ == "__main__":
    texts = sorted(set(sources()), key=str)
    for language in {*sys.argv[1:], *(path.stem for path in LOCALE.glob("*.po"))}:
        catalogue = updated(language, texts)
        (LOCALE / f"{language}.po").write_text(written(catalogue), "utf-8")
        for text in untranslated(catalogue):
            print(f"{language}: {text!r}")
