"""Says what a fix does, and why it is likely, in plain words."""

from testhint.edits import edit_between
from testhint.findings import Edit
from testhint.flags.fixes import Fix
from testhint.index.analogy import likeness
from testhint.index.declarations import METHODS
from testhint.index.source import Source, enclosing
from testhint.index.tokens import count_variable, words


def edit_of(fix: Fix, source: Source) -> Edit:
    return edit_between(source.path, source.text, fix.applied_to(source))


def action(fix: Fix) -> str:
    if fix.kind == "swap":
        return "swap these arguments"
    if not fix.old or not fix.new:
        return f"add `{fix.new}`" if fix.new else f"remove `{fix.old}`"
    return f"replace `{fix.old}` with `{fix.new}`"


def doubt(fix: Fix) -> str:
    if fix.kind == "swap":
        return "these arguments look swapped"
    if fix.kind == "negation":
        return "this condition looks inverted"
    return f"`{fix.old}` looks like a slip for `{fix.new}`"


def reason(fix: Fix, source: Source) -> str:
    if fix.kind == "literal":
        return f"`{fix.new}` is never used"
    if not fix.site:
        return "each is named like the other's parameter"
    member = enclosing(source.node_at(fix.start, fix.end), METHODS)
    is_local = any(choice.text == fix.new and choice.declared_at >= 0 for choice in fix.site.choices)
    if is_local and member and count_variable(source.tokens(member), fix.new) == 1:
        return f"`{fix.new}` is never used"
    wanted = fix.site.expectation
    for name, phrase in ((wanted.parameter, "the parameter is called"), (wanted.partner, "it goes with")):
        if likeness(words(fix.new), words(name)) > likeness(words(fix.old), words(name)):
            return f"{phrase} `{name}`"
    return "code like this nearly always has " + (f"`{fix.new}` here" if fix.new else f"no `{fix.old}`")
