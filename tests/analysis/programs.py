"""Random programs, in which each `mark(n)` may or may not be reached. A rule's `<name>` is filled from that rule."""

import re
from itertools import count
from random import Random


def _forms(text):
    return [each.strip() for each in text.replace("\n", "¦").split("¦") if each.strip()]


_RULES = {
    "name": _forms("a ¦ b"),
    "key": _forms("x ¦ y"),
    "constant": _forms("0 ¦ 1 ¦ 2 ¦ '' ¦ 'x' ¦ 'y' ¦ true ¦ false ¦ null ¦ undefined"),
    "place": _forms("<name> ¦ <name> ¦ o.<key> ¦ o[<text>] ¦ l[0] ¦ o.inner.<key> ¦ box.value"),
    "text": _forms("'x' ¦ 'y' ¦ text ¦ text.trim() ¦ text.slice(0, 1) ¦ String(<name>) ¦ `${<place>}`"),
    "list": _forms("""
        l ¦ l ¦ [] ¦ [<value>] ¦ [<value>, <value>] ¦ [...<list>] ¦ text.split(' ') ¦ <list>.slice(1)
        <list>.map((e) => <value>) ¦ <list>.filter((e) => <test>) ¦ <list>.filter(Boolean) ¦ <list>.concat(<list>)
        Object.keys(<object>) ¦ Object.values(<object>) ¦ [...m.keys()] ¦ [...m.values()]
        <list>.flatMap((e) => <list>)
    """),
    "object": _forms("o ¦ o ¦ o.inner ¦ {} ¦ { <key>: <value> } ¦ { ...<object> } ¦ { ...<object>, <key>: <value> }"),
    "value": _forms("""
        <constant> ¦ <constant> ¦ <place> ¦ <place> ¦ <text> ¦ <test> ¦ <list> ¦ (<object>) ¦ e
        (<object>).<key> ¦ (<value>)?.<key> ¦ (<value>)?.length ¦ <list>[0] ¦ <list>[1] ¦ <list>.length ¦ <list>.at(-1)
        <list>.find((e) => <test>) ¦ <list>.pop() ¦ <list>.shift() ¦ <list>.join('') ¦ <list>.indexOf(<value>)
        <list>.reduce((sum, e) => <value>, <value>) ¦ m.get(<text>) ¦ m.size ¦ text.match(/y/g)?.map(String)
        (<test> ? <value> : <value>) ¦ (<value> || <value>) ¦ (<value> && <value>) ¦ (<value> ?? <value>)
        (<value> + <value>) ¦ (typeof <value>) ¦ (<place> = <value>) ¦ (<place> ??= <value>) ¦ (<place>++)
        pick(<value>, <value>) ¦ pick(<value>) ¦ (() => <value>)() ¦ box.get() ¦ Boolean(<value>) ¦ Number(<value>)
    """),
    "test": _forms("""
        <value> ¦ <value> ¦ !<value> ¦ !<value> ¦ (<value> === <constant>) ¦ (<value> !== <constant>)
        (<value> == null) ¦ (<value> === <value>) ¦ (<value> > 0) ¦ <list>.includes(<value>) ¦ m.has(<text>)
        <list>.some((e) => <test>) ¦ <list>.every((e) => <test>) ¦ (<text> in <object>) ¦ Array.isArray(<value>)
    """),
    "block": _forms("<statement> ¦ <statement> <statement> ¦ MARK ¦ <statement> MARK"),
    "jump": _forms("break; ¦ continue; ¦ if (<test>) break; ¦ if (<test>) continue; ¦ if (<test>) return <value>; ¦ ;"),
    "end": _forms("break; ¦ return; ¦ if (<test>) break; ¦ if (<test>) break; return; ¦ ;"),
    "statement": _forms("""
        <place> = <value>; ¦ <place> = <constant>; ¦ <place> ||= <value>; ¦ <place> += <value>; ¦ delete o.<key>;
        l.push(<value>); ¦ l.unshift(<value>); ¦ l.length = 0; ¦ l.reverse(); ¦ m.set(<text>, <value>);
        m.delete(<text>);
        Object.assign(o, <object>); ¦ [a, b = <value>] = <list>; ¦ ({ x: a = <value>, y: b } = <object>);
        put(<object>, <value>); ¦ add(<list>, <value>); ¦ box.set(<value>); ¦ if (<test>) return <value>;
        if (<test>) throw new Error(); ¦ <test> && MARK ¦ if (<test>) { MARK } else { MARK }
        if (<test>) { <block> } ¦ if (<test>) { <block> } else { <block> }
        switch (<value>) { case <constant>: <block> <end> case <constant>: <block> <end> default: <block> <end> }
        for (const e of [...<list>]) { <block> <jump> <block> } ¦ for (const e in <object>) { <block> <jump> }
        for (let e = 0; e < 3; e++) { <block> <jump> <block> } ¦ do { <block> <jump> } while (false);
        for (const e of [1, 2]) { switch (<value>) { case <constant>: <jump> default: <jump> } MARK }
        <list>.forEach((e) => { <block> }); ¦ twice(() => { <block> }); ¦ { const e = <value>; <block> }
        try { <block> } catch { <block> } ¦ try { <block> } finally { <block> }
        { const later = () => { <block> }; <statement> later(); } ¦ ((e = <value>) => { <block> })(<value>);
    """),
}
_SIMPLEST = {
    "value": _forms("<constant> ¦ <constant> ¦ <name> ¦ e ¦ o.<key>"),
    "test": _forms("<value> ¦ !<value> ¦ text"),
    "text": _forms("'x' ¦ text"),
    "list": _forms("l ¦ [] ¦ [<constant>]"),
    "object": _forms("o ¦ {}"),
    "statement": _forms("<name> = <constant>; ¦ MARK"),
}
_DEEPEST = 4
_START = """
let a = <constant>, b = <constant>, e;
const o = { x: <constant>, inner: { y: <constant> } }, l = [<constant>], m = new Map([['x', <constant>]]);
const box = new Box();
"""
HELPERS = """
function pick(one, other = 'y') { return one ? other : one; }
function put(target, value) { target.x = value; }
function add(list, value) { list.push(value); }
function twice(work) { work(); work(); }
class Box { value = false; get() { return this.value; } set(value) { this.value = value; } }
"""


def program(seed):
    """Each uses only some of the forms, since most of them make a value unknown, and then no branch is ruled out."""
    random, numbers = Random(seed), count()
    rules = {name: random.sample(forms, min(len(forms), random.randint(2, 7))) for name, forms in _RULES.items()}

    def filled(form, depth):
        def choose(found):
            forms = rules[found[1]] if depth < random.randint(2, _DEEPEST) else _SIMPLEST.get(found[1], rules[found[1]])
            return filled(random.choice(forms), depth + 1)

        return re.sub(r"<(\w+)>", choose, form)

    tests = "if (<test>) { MARK } else { MARK }"
    form = f"{_START} <statement> <statement> {tests} <statement> {tests}"
    return re.sub("MARK", lambda _: f"mark({next(numbers)});", filled(form, 0))
